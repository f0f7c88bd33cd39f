"""Hosts on a private network, each a network namespace. It all ends with the test."""

import os
import subprocess
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pytest
from harness import BOWHEAD, PATIENCE_SECONDS, TETHER, background
from programs import output, require

# Holds its namespaces open until its standard input closes.
HOLD = ["sh", "-c", "echo made && exec cat"]
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


def enter(pid: int) -> list[str]:
    return ["nsenter", f"--target={pid}", "--user", "--mount", "--net", "--preserve-credentials"]


class Host:
    """Runs commands in its own directory, with `bowhead` on the PATH."""

    def __init__(self, stack: ExitStack, directory: Path, pid: int, number: int) -> None:
        self.name = directory.name
        self.directory = directory
        self.link = f"host{number}"
        self.ipv4 = f"192.0.2.{number}"
        self.ipv6 = f"2001:db8::{number}"
        self.log = directory / "log"
        self._stack = stack
        path = f"PATH={BOWHEAD.parent}:{os.environ['PATH']}"
        self._prefix = [*enter(pid), *TETHER, "env", f"--chdir={directory}", path]

    def output(self, *command: object, **options: Any) -> str:
        return output(*self._prefix, *command, **options)

    def attempt(self, *command: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [*self._prefix, *command], capture_output=True, text=True, timeout=PATIENCE_SECONDS
        )

    def start(self, *command: object) -> subprocess.Popen[bytes]:
        with self.log.open("ab") as log:
            return self._stack.enter_context(background(*self._prefix, *command, stderr=log))


class Network:
    """Two switches with no way out, and an /etc/hosts of their own."""

    def __init__(self, stack: ExitStack, directory: Path) -> None:
        self.hosts: list[Host] = []
        self._stack = stack
        self._directory = directory
        self._ip = require("ip")
        self._names = directory / "hosts"
        self._addresses = {"localhost": "127.0.0.1"}
        self._write_names()
        self._hub = enter(self._hold("unshare", "--map-root-user", "--mount", "--net"))
        output(*self._hub, "mount", "--bind", self._names, "/etc/hosts")
        self._configure(*(f"link add name {name} up type bridge" for name in ("main", "island")))

    def _hold(self, *command: str) -> int:
        holder = self._stack.enter_context(background(*command, *HOLD, **PIPES))
        assert holder.stdout and holder.stderr
        if not holder.stdout.readline():
            pytest.skip(f"cannot make a namespace: {holder.stderr.read().decode().strip()}")
        return holder.pid

    def _configure(self, *lines: str) -> None:
        output(*self._hub, self._ip, "-batch", "-", input="\n".join(lines))

    def add(self, name: str) -> Host:
        """Adds a host, which the others can reach by that name."""
        pid = self._hold(*self._hub, "unshare", "--net")
        host = Host(self._stack, self._directory / name, pid, len(self.hosts) + 1)
        host.directory.mkdir()
        self._configure(f"link add {host.link} up master main type veth peer name eth0 netns {pid}")
        setup = [
            f"address add {host.ipv4}/24 dev eth0",
            f"address add {host.ipv6}/64 dev eth0 nodad",
            "link set lo up",
            "link set eth0 up",
        ]
        host.output(self._ip, "-batch", "-", input="\n".join(setup))
        self.hosts.append(host)
        self.point(name, host)
        return host

    def point(self, name: str, host: Host) -> None:
        self._addresses[name] = host.ipv4
        self._write_names()

    def _write_names(self) -> None:
        self._names.write_text("".join(f"{ip} {name}\n" for name, ip in self._addresses.items()))

    def partition(self, island: list[Host]) -> None:
        """From now on, packets between these hosts and the others vanish."""
        sides = {host.link: "island" if host in island else "main" for host in self.hosts}
        self._configure(*(f"link set {link} master {side}" for link, side in sides.items()))

    def heal(self) -> None:
        self.partition([])

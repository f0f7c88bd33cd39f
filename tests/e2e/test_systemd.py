"""The generated units under a real systemd, installed by the deployment guide."""

import fcntl
import os
import re
import shutil
import subprocess
import uuid
from contextlib import ExitStack

import pytest
from guide import guide
from harness import BOWHEAD, PATIENCE_SECONDS, background, wait_until
from programs import output, require


class Machine:
    def __init__(self, init):
        self._shell = ["nsenter", f"--target={init}", "--all", "sh", "-ec"]

    def type(self, commands):
        return output(*self._shell, f'cd /root; sudo() {{ "$@"; }}\n{commands}')

    def wait_for(self, command):
        def succeeds():
            line = [*self._shell, command]
            done = subprocess.run(line, capture_output=True, timeout=PATIENCE_SECONDS)
            return done.returncode == 0

        wait_until(succeeds, f"this succeeds: {command}")


def init_of(boot):
    if boot.poll() is not None:
        cause = boot.stderr.read().decode().strip()
        assert re.search("not permitted|Permission denied|Read-only file system", cause), cause
        pytest.skip(f"may not boot a container here: {cause}")
    found = ["pgrep", "--exact", "--parent", str(boot.pid), "systemd"]
    return subprocess.run(found, capture_output=True, text=True).stdout.strip()


@pytest.fixture
def machine(tmp_path):
    """Boots this system's /usr, with Bowhead installed, in memory and with only a loopback."""
    nspawn = require("systemd-nspawn")
    if os.geteuid() != 0:
        pytest.skip("only root can boot a container")
    (tmp_path / "bin").mkdir()
    shutil.copy(BOWHEAD, tmp_path / "bin/bowhead")
    # With an id, the boot is not a first one, which would enable every installed service.
    identity = uuid.uuid4().hex
    (tmp_path / "machine-id").write_text(f"{identity}\n")
    options = [
        *("--directory=/", "--volatile=yes", "--private-network", f"--machine={identity}"),
        *("--quiet", "--register=no", "--keep-unit", "--console=read-only", "--link-journal=no"),
        f"--overlay-ro=/usr/bin:{tmp_path}/bin:/usr/bin",
        f"--bind-ro={tmp_path}/machine-id:/etc/machine-id",
        *("--boot", "systemd.unit=basic.target"),
    ]
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with ExitStack() as stack:
        # With --keep-unit, containers would share their control groups, so runs take turns.
        fcntl.flock(stack.enter_context(open(nspawn)), fcntl.LOCK_EX)
        boot = stack.enter_context(background(nspawn, *options, **streams))
        stack.callback(boot.wait, PATIENCE_SECONDS)
        stack.callback(boot.terminate)
        machine = Machine(wait_until(lambda: init_of(boot), "systemd runs"))
        machine.wait_for("systemctl is-active basic.target")
        machine.type("mkdir -p /etc/systemd/system")
        yield machine
        print(machine.type("journalctl --output=cat --lines=60"))


def test_units_run_hardened_take_a_new_disk_and_restart_only_when_that_helps(machine):
    [deploy, install, *_] = guide("systemd")
    machine.type(f"""
        for i in 0 1 2 3; do bowhead keygen --dir v$i --name v$i --address 127.0.0.1:76${{i}}0; done
        bowhead genesis --dir . --member v?/member.toml
        {deploy}
        for NAME in v?; do cp committee.toml $NAME; {install} done
    """)
    machine.wait_for("bowhead submit --node 127.0.0.1:7601 first")

    # RocksDB's background work passes the filter on system calls.
    load = "bowhead bench --node 127.0.0.1:7601 --tx-size 64KiB --rate 200 --duration 1s"
    machine.wait_for(f"{load} && ls /var/lib/bowhead/v0/data/*.blob")
    assert machine.type("systemctl show --value --property=NRestarts bowhead-v0") == "0\n"

    machine.type("""
        systemctl stop bowhead-v1
        mv /var/lib/bowhead/v1/data store && mkdir /var/lib/bowhead/v1/data
        mount -t tmpfs -o mode=755 disk /var/lib/bowhead/v1/data
        cp store/* /var/lib/bowhead/v1/data
        systemctl start bowhead-v1
    """)
    machine.wait_for("bowhead submit --node 127.0.0.1:7611 second")
    assert "starts empty" not in machine.type("journalctl --unit=bowhead-v1")

    machine.type("systemctl kill --signal=KILL bowhead-v2")
    machine.wait_for("systemctl show --property=NRestarts bowhead-v2 | grep =1")
    machine.wait_for("bowhead submit --node 127.0.0.1:7621 third")

    machine.type("echo 'retian = 1' >> /var/lib/bowhead/v3/node.toml; systemctl restart bowhead-v3")
    machine.wait_for("systemctl is-failed bowhead-v3")
    machine.wait_for("journalctl --unit=bowhead-v3 | grep 'did you mean retain'")

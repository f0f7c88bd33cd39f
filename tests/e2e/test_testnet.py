import json
import os
import re
import shlex
import signal
import socket
import subprocess
import termios
import time
from pathlib import Path

import pytest
from harness import BOWHEAD, PATIENCE_SECONDS, background, bowhead, reserve_ports, wait_until


@pytest.fixture
def base_port():
    base, guard = reserve_ports()
    with guard:
        yield base


@pytest.fixture
def spawn(tmp_path):
    """Starts a process whose temporary files go to tmp_path, and kills it at the end."""
    started = []

    def start(*command):
        environment = {**os.environ, "TMPDIR": str(tmp_path)}
        words = list(map(str, command))
        started.append(subprocess.Popen(words, stdout=subprocess.PIPE, env=environment))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()
        process.stdout.close()


def next_event(testnet, name, condition=lambda _: True):
    deadline = time.monotonic() + PATIENCE_SECONDS
    for line in testnet.stdout:
        event = json.loads(line)
        if event["event"] == name and condition(event):
            return event
        assert time.monotonic() < deadline, event
    raise AssertionError(f"the testnet ended with no such {name} event")


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_process_outlives_the_testnet(spawn, base_port, tmp_path, number):
    testnet = spawn(BOWHEAD, "testnet", "--base-port", base_port, "--json")
    started = next_event(testnet, "started")
    pids = [validator["pid"] for validator in started["validators"]]
    assert [is_running(pid) for pid in pids] == [True] * 4
    assert Path(started["directory"]).parent == tmp_path
    next_event(testnet, "status", lambda event: event["tps"] > 0)
    os.kill(pids[2], signal.SIGSTOP)

    testnet.send_signal(number)
    wait_until(lambda: not any(map(is_running, pids)), "the validators are gone")
    if number != signal.SIGKILL:
        checked = next_event(testnet, "checked")
        assert (checked["agreeing"], checked["unchecked"]) == ([0, 1, 3], [2])
        assert testnet.wait(PATIENCE_SECONDS) == 0
        assert not list(tmp_path.iterdir())


def test_a_closed_output_ends_the_testnet_cleanly(spawn, base_port, tmp_path):
    testnet = spawn(BOWHEAD, "testnet", "--base-port", base_port, "--validators", 1, "--json")
    (validator,) = next_event(testnet, "started")["validators"]
    testnet.stdout.close()
    assert testnet.wait(PATIENCE_SECONDS) == 1
    assert not is_running(validator["pid"])
    assert not list(tmp_path.iterdir())


def test_a_directory_is_resumed_with_its_ledger(spawn, base_port, tmp_path):
    options = ["testnet", "--dir", tmp_path / "net", "--json", "--load", 0]
    first = spawn(BOWHEAD, *options, "--base-port", base_port, "--rule", "finwhale")
    address = next_event(first, "started")["validators"][0]["client"]
    assert bowhead("submit", "--node", address, "kept").returncode == 0
    first.terminate()
    assert first.wait(PATIENCE_SECONDS) == 0

    started = next_event(spawn(BOWHEAD, *options), "started")
    assert (started["resumed"], started["rule"]) == (True, "finwhale")
    assert bowhead("tail", "--node", address).stdout.endswith(' "kept"\n')


def test_a_dead_validator_is_shown_down_until_its_command_restarts_it(spawn, base_port, tmp_path):
    directory = tmp_path / "it's a $dir"
    testnet = spawn(BOWHEAD, "testnet", "--dir", directory, "--base-port", base_port, "--json")
    os.kill(next_event(testnet, "started")["validators"][1]["pid"], signal.SIGKILL)
    down = next_event(testnet, "status", lambda event: event["out_of_rotation"] == [1])
    assert down["validators"][1]["state"] == "down"
    assert down["schedule_reason"]
    restart = down["validators"][1]["restart"]
    assert shlex.split(restart)[-1] == str(directory / "node-1/node.toml")

    spawn("sh", "-c", f"exec {restart}")
    next_event(testnet, "status", lambda event: event["validators"][1]["state"] == "up")
    testnet.terminate()
    checked = next_event(testnet, "checked")
    assert (checked["agreeing"], checked["left_running"]) == ([0, 1, 2, 3], [1])


def test_a_terminal_gets_a_table_with_the_leaders_and_who_is_out_and_why(base_port, tmp_path):
    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (40, 200))
    command = [BOWHEAD, "testnet", "--dir", tmp_path / "net", "--base-port", base_port]
    with (
        open(screen, "rb", buffering=0) as output,
        background(*command, stdout=terminal, env={**os.environ, "TERM": "xterm"}),
    ):
        os.close(terminal)
        shown = bytearray()

        def shows(pattern):
            return wait_until(
                lambda: re.search(pattern, shown) or shown.extend(output.read(4096)),
                f"the terminal shows {pattern}",
            )

        os.kill(int(shows(rb"\n *2 +(\d+) +127")[1]), signal.SIGKILL)
        shows(rb"\x1b\[J(?s:.*)\n *2 +down +out\b")
        shows(rb"3/4 up, commit \d+, leaders [123],.*\nOut of the rotation: 2\s+Last change: \w")


def test_a_validator_that_cannot_start_ends_the_testnet_with_its_cause(base_port, tmp_path):
    options = ["testnet", "--dir", tmp_path, "--base-port", base_port]
    assert bowhead("genesis", *options[1:]).returncode == 0
    (tmp_path / "node-2/data/OWNER").write_text("something else")
    result = bowhead(*options)
    assert result.returncode == 1
    assert "validator 2" in result.stderr and "unreadable identity" in result.stderr
    for validator in range(4):
        socket.create_server(("127.0.0.1", base_port + 10 * validator)).close()


def test_plain_output_names_the_addresses_and_ends_with_the_check(base_port):
    result = bowhead("testnet", "--base-port", base_port, "--duration", "1s")
    assert result.returncode == 0, result.stderr
    assert f"127.0.0.1:{base_port + 31}" in result.stdout
    assert "\x1b" not in result.stdout
    assert "The ledgers agree" in result.stdout


def test_a_taken_port_is_named_and_nothing_is_written(base_port, tmp_path):
    with socket.create_server(("127.0.0.1", base_port + 21)):
        result = bowhead("testnet", "--dir", tmp_path / "net", "--base-port", base_port)
    assert result.returncode == 1
    assert f"port {base_port + 21} is taken" in result.stderr
    assert not (tmp_path / "net").exists()

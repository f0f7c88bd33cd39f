"""The key-value store in examples/, run as its README says."""

import os
import subprocess
import sys

import pytest
from harness import PATIENCE_SECONDS, wait_until
from ledger_api import ROOT


@pytest.fixture
def kv(tmp_path):
    """Starts the example with these arguments, and kills it at the end."""
    protoc = [sys.executable, "-m", "grpc_tools.protoc", f"-I{ROOT}/proto/bowhead/v1"]
    outputs = ["--python_out=.", "--grpc_python_out=."]
    subprocess.run([*protoc, *outputs, "ledger.proto"], cwd=tmp_path, check=True)
    started = []

    def start(*args):
        command = [sys.executable, ROOT / "examples/kv.py", *args]
        environment = {**os.environ, "PYTHONPATH": str(tmp_path)}
        started.append(
            subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE)
        )
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()
        process.stdout.close()


def test_a_replica_applies_each_write_once_across_its_own_crash_and_its_nodes(committee, kv):
    def output(*args):
        return kv(*args).communicate(timeout=PATIENCE_SECONDS)[0]

    def append(text):
        assert b"committed" in output("--node", committee[0].address, "append", "word", text)

    def wait_value(value):
        wait_until(lambda: output("get", "word") == value + b"\n", f"the value is {value}")

    node = committee[1]
    replica = kv("--node", node.address, "follow")
    committee[0].submit(b"kv set word", b"\xff", b"kv set other 1", b"kv delete other")
    append("a")
    wait_value(b"a")

    node.kill()
    append("b")
    node.start()
    wait_value(b"ab")

    replica.kill()
    node.kill()
    append("c")
    node.start()
    kv("--node", node.address, "follow")
    last = committee[0].submit(b"kv append word d").index
    wait_value(b"abcd")
    assert output("get", "other") == b""
    node.wait_for(
        lambda status: [each.name for each in status.consumers if each.acknowledged >= last],
        "is acknowledged",
    )

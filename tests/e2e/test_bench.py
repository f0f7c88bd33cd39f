import json
import subprocess
import zlib
from time import monotonic

import pytest
from harness import BOWHEAD, PATIENCE_SECONDS, bowhead, reserve_ports, wait_until


def bench(*options):
    result = bowhead("bench", "--json", *options)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


@pytest.mark.parametrize(
    ("rate", "options"), [(4000, []), (100, ["--unary", "--clients", 100]), (500, ["--one-node"])]
)
def test_the_ledger_holds_just_what_bench_counts(committee, rate, options):
    nodes = [word for node in committee.nodes for word in ("--node", node.address)]
    load = ["--rate", rate, "--tx-size", 100, "--duration", "2s", "--warm-up", "500ms"]
    report = bench(*nodes, *load, *options)
    assert report["offered"] == report["committed"] == 2 * rate
    assert 0 < report["p50_ms"] <= report["p99_ms"] <= report["max_ms"]
    assert report["cpu_us_per_tx"] is None

    ledger = committee[0].ledger(committee[0].submit(b"end").index)
    *sent, _ = [each for commit in ledger.values() for each in commit.transactions]
    assert len(set(sent)) == len(sent) == 2.5 * rate
    assert len(zlib.compress(b"".join(sent))) >= 100 * len(sent)


def test_a_pause_of_the_node_counts_against_all_that_fell_due_in_it(make_committee):
    node = make_committee(validators=1).start()[0]
    load = ["--rate", "100", "--duration", "4s", "--warm-up", "0", "--unary", "--clients", "1"]
    command = [BOWHEAD, "bench", "--json", "--node", node.address, *load]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        node.wait_for(lambda status: status.transactions > 0, "gets load")
        node.freeze()
        end = monotonic() + 1
        wait_until(lambda: monotonic() > end, "a second has passed")
        node.thaw()
        report = json.loads(process.communicate(timeout=PATIENCE_SECONDS)[0])
    # Timed from the actual send, only the one call in flight would have been slow.
    assert report["p99_ms"] > 900


def test_the_peak_is_found_on_a_fresh_testnet_which_is_then_removed(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    base, guard = reserve_ports()
    with guard:
        options = ["--base-port", base, "--validators", 1, "--unary", "--p99-max", "10s"]
        report = bench(*options, "--duration", "300ms", "--warm-up", "0")
    assert report["sustained"]
    assert report["cpu_us_per_tx"] > 0
    assert report["node_rss_peak_bytes"] > 1 << 20
    assert not list(tmp_path.iterdir())


def test_subscribers_read_live_and_from_disk(make_committee):
    node = make_committee(validators=1).start()[0]
    load = ["--rate", 1000, "--duration", "2s", "--warm-up", "0"]
    report = bench("--node", node.address, *load, "--subscribers", 3, "--replay")
    assert 0 < report["subscriber_tps"] <= 1000
    assert report["replay_tps"] > 0
    assert report["subscribers_failed"] == report["replays_failed"] == 0


@pytest.mark.parametrize(
    "options",
    [
        ["--rate", 0],
        ["--rate", "1e12"],
        ["--tx-size", 7],
        ["--tx-size", "257KiB"],
        ["--duration", 0],
        ["--clients", 0],
        ["--subscribers", 0, "--replay"],
        ["--retain", 64],
        ["--heartbeat", "1s", "--node", "127.0.0.1:1"],
    ],
)
def test_a_senseless_option_is_named(options):
    result = bowhead("bench", *options)
    assert result.returncode == 2
    assert options[0] in result.stderr

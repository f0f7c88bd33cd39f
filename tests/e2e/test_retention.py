"""Pruning, named consumers and checking a store."""

import json
from itertools import islice

import grpc
import pytest
from harness import BOWHEAD, MIB, Load, background, bowhead, wait_until
from ledger_api import pb


def start_with_budgets(committee, *budgets):
    for node, budget in zip(committee.nodes, budgets, strict=True):
        node.start("--retain", budget)
    for node in committee.nodes:
        node.wait_ready()
    return committee


def test_different_budgets_keep_identical_ledgers(make_committee):
    committee = start_with_budgets(make_committee("--depth", 32), "1MiB", "4MiB", "12MiB", "8GiB")
    with Load(committee.nodes, size=8000) as load:
        committee[2].wait_for(lambda status: status.horizon > 0, "prunes")
    committee.check(load.receipts, pruned=True)

    firsts = [node.status().first_commit_index for node in committee.nodes]
    assert firsts[0] >= firsts[1] > firsts[2] > firsts[3] == 1
    assert committee[2].status().store_bytes <= 12 * MIB
    with pytest.raises(grpc.RpcError) as refusal:
        next(committee[2].subscribe(firsts[2] - 1))
    assert refusal.value.code() == grpc.StatusCode.OUT_OF_RANGE
    assert str(committee[2].status().first_commit_index) in refusal.value.details()


def test_disk_follows_the_budget(make_committee):
    node = make_committee("--depth", 16, validators=1).start("--retain", "32MiB")[0]
    peak = 0
    for _ in range(1200):
        node.submit(bytes(250_000), bytes(250_000))
        try:
            peak = max(peak, sum(file.stat().st_size for file in node.data.iterdir()))
        except FileNotFoundError:
            continue
    assert 0 < peak < (1.5 * 32 + 256) * MIB
    assert node.memory_peak_bytes() < 512 * MIB


def test_lagging_consumer_and_its_node_die_and_resume_with_no_gap_or_repeat(make_committee):
    committee = start_with_budgets(make_committee("--depth", 32), "1MiB", "1MiB", "8GiB", "8GiB")
    node = committee[0]
    with Load(committee.nodes, size=2000) as load:
        commits = node.subscribe(1, "indexer")
        seen = list(islice(commits, 40))
        node.acknowledge("indexer", 30)
        committee[1].wait_for(lambda status: status.first_commit_index > 200, "prunes")
        node.kill()
        commits.close()
        node.start("--retain", "1MiB")
        node.wait_ready()
        node.wait_rounds(100)
    assert node.status().first_commit_index <= 31

    last = node.status().commit_index
    resumed = list(islice(node.subscribe(0, "indexer"), last - 30))
    assert seen[:30] + resumed == list(committee[3].ledger(last).values())

    node.acknowledge("indexer", 200)
    node.wait_for(lambda status: 31 < status.first_commit_index <= 201, "prunes up to the consumer")
    node.stub.RemoveConsumer(pb.RemoveConsumerRequest(consumer="indexer"))
    node.wait_for(lambda status: status.first_commit_index > 201, "prunes past the consumer")
    committee.check(load.receipts, pruned=True)


def test_consumer_is_dropped_and_told_when_the_disk_is_nearly_full(make_committee, move_to_memory):
    node = make_committee("--depth", 32, validators=1)[0]
    move_to_memory(node, 256 * MIB)
    node.start("--retain", "1MiB")
    node.wait_ready()
    node.acknowledge("laggard", 1)
    with Load([node], size=8000):
        node.wait_logged('dropped consumer "laggard"')
    with pytest.raises(grpc.RpcError) as refusal:
        next(node.subscribe(0, "laggard"))
    assert refusal.value.code() == grpc.StatusCode.OUT_OF_RANGE
    assert "the consumer was dropped" in refusal.value.details()


def test_consumer_paused_for_100_000_commits_replays_in_flat_memory(make_committee, move_to_memory):
    node = make_committee(validators=1)[0]
    # Each commit takes a sync, and on a disk so many would take minutes.
    move_to_memory(node, 2048 * MIB)
    node.start("--retain", "1MiB")
    commits = node.subscribe(1, "sleeper", seconds=None)
    next(commits)
    load = ["--rate", 4000, "--tx-size", 100, "--duration", "1h"]
    with background(BOWHEAD, "bench", "--node", node.address, *load):
        for goal in range(10_000, 100_001, 10_000):
            node.wait_for(lambda status, goal=goal: status.commit_index > goal, "commits")
            if goal == 50_000:
                halfway = node.memory_peak_bytes()
    assert sum(1 for _ in islice(commits, 100_000)) == 100_000
    commits.close()
    assert node.memory_peak_bytes() < min(halfway + 64 * MIB, 512 * MIB)


def test_db_verify_passes_a_sound_store_and_names_damage(committee):
    node = committee[0]
    receipt = node.submit(b"a transaction to find on the disk")

    def verify(*args):
        return bowhead("db", "verify", "--config", node.config, *args)

    assert (verify().returncode, "in use" in verify().stderr) == (1, True)
    # A start moves what the log holds into blob files.
    node.stop()
    node.start()
    node.wait_ready()
    node.stop()
    files = {file: file.read_bytes() for file in node.data.iterdir()}
    report = json.loads(verify("--json").stdout)
    assert files == {file: file.read_bytes() for file in node.data.iterdir()}
    assert report["transactions"] == 1
    assert report["commit_index"] >= receipt.index
    same = wait_until(lambda: next(committee[1].subscribe(report["commit_index"])), "it commits")
    assert report["commit_digest"] == same.digest.hex()

    [blob] = node.data.glob("*.blob")
    blob.write_bytes(blob.read_bytes().replace(b"to find", b"to bind"))
    damaged = verify()
    assert damaged.returncode == 1
    assert "the payload of block" in damaged.stderr

"""A committee orders transactions, and keeps its promises through crashes."""

import random
import time
from pathlib import Path

import pytest
from harness import MIB, Load, cpu_seconds, wait_until


@pytest.mark.parametrize("pacemaker", ["reactive", "viewpace"])
def test_every_receipt_holds_on_all_nodes(make_committee, pacemaker):
    committee = make_committee("--pacemaker", pacemaker, "--timeout", "50ms").start()
    with Load(committee.nodes * 2, count=5) as load:
        load.wait_receipts(400 if pacemaker == "reactive" else 40)
    committee.check(load.receipts)


def test_commits_go_on_with_one_node_killed_and_it_rejoins(committee):
    with Load(committee.nodes) as load:
        load.wait_receipts(50)
        committee[2].kill()
        load.wait_receipts(50)
        committee[2].start()
        committee[2].wait_ready()
        # Now there is no quorum without it.
        committee[0].kill()
        load.wait_receipts(50)
    committee.check(load.receipts)


def test_receipts_survive_killing_all_nodes_under_load(committee):
    with Load(committee.nodes * 2) as load:
        for _ in range(3):
            load.wait_receipts(100)
            committee.kill_all()
            committee.start()
        load.wait_receipts(20)
    committee.check(load.receipts)


def test_repeated_kills_under_load_leave_equal_ledgers(make_committee):
    committee = make_committee("--interval", 8).start()
    chance = random.Random(1)
    with Load(committee.nodes) as load:
        for _ in range(10):
            load.wait_receipts(chance.randint(5, 40))
            victims = chance.sample(committee.nodes, chance.randint(1, 2))
            for node in victims:
                node.kill()
            for node in victims:
                node.start()
    committee.check(load.receipts)


def test_commits_resume_without_load_when_exactly_a_quorum_returns(committee):
    with Load(committee.nodes) as load:
        load.wait_receipts(100)
        committee.kill_all()
    committee.start(down=[1])
    for node in committee.up():
        index = node.status().commit_index
        node.wait_for(lambda status, index=index: status.commit_index > index, "commits")
    committee.check(load.receipts)


def test_committee_of_one_commits_and_restarts(make_committee):
    committee = make_committee(validators=1).start()
    with Load(committee.nodes) as load:
        load.wait_receipts(100)
        committee[0].kill()
        committee.start()
        load.wait_receipts(100)
    committee.check(load.receipts)


def test_commit_over_four_mebibytes_reaches_a_stock_client(committee):
    commits = committee[0].subscribe(1)
    with Load(committee.nodes * 2, size=250_000, count=8) as load:
        large = next(each for each in commits if sum(map(len, each.transactions)) > 4 * MIB)
    commits.close()
    # That one came live, and this one comes from another node's disk.
    assert next(committee[1].subscribe(large.index)) == large
    committee.check(load.receipts)


def spent(node):
    """Seconds of CPU, bytes sent to the disk, and rounds, each of which is one sync."""
    io = dict(line.split(": ") for line in Path(f"/proc/{node.pid}/io").read_text().splitlines())
    return cpu_seconds(node.pid), int(io["wchar"]), node.status().round


def test_idle_committee_uses_almost_no_cpu_disk_or_syncs(committee):
    receipt = committee[0].submit(b"before the quiet")
    committee[0].wait_rounds(1)
    started = time.monotonic()
    before = [spent(node) for node in committee.nodes]
    # Asking for the status costs CPU too, so nothing may poll meanwhile.
    time.sleep(4)
    after = [spent(node) for node in committee.nodes]
    seconds = time.monotonic() - started
    for old, new in zip(before, after, strict=True):
        cpu, written, rounds = (b - a for a, b in zip(old, new, strict=True))
        assert cpu < 0.01 * seconds
        assert written < 16_000 * seconds
        assert rounds <= seconds + 3
    wait_until(lambda: committee[3].status().commit_index > receipt.index, "heartbeats commit")
    committee.check([receipt])

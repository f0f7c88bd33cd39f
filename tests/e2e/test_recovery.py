"""A validator comes back from outages, and from lost, old and damaged stores."""

import re
import resource
import shutil

import grpc
import pytest
from harness import MIB, Load, bowhead


def skip_sizes(node):
    return [int(size) for size in re.findall(r"skipped \d+ rounds.* of (\d+) bytes", node.log())]


def rejoin(committee, node, load, *args):
    """Restarts the node, and shows that a quorum can depend on it. Returns its status."""
    node.start(*args)
    node.wait_ready()
    other = committee[node.id - 1]
    missed = other.status().round
    node.wait_for(lambda status: status.round > missed, "builds again")
    other.kill()
    node.wait_rounds(20)
    load.wait_receipts(20)
    return node.status()


def newest_log(node):
    return max(node.data.glob("*.log"))


def test_one_skip_of_constant_size_ends_a_long_outage(committee):
    with Load(committee.nodes) as load:
        load.wait_receipts(20)
        committee[3].kill()
        committee[0].wait_rounds(2000)
        assert rejoin(committee, committee[3], load).skips_sent == 1
        # A far shorter outage, of the node that was killed in its turn.
        committee[0].wait_rounds(100)
        assert rejoin(committee, committee[2], load).skips_sent == 1
    [long], [short] = skip_sizes(committee[3]), skip_sizes(committee[2])
    # Only the widths of the encoded numbers differ.
    assert abs(long - short) <= 4
    committee.check(load.receipts)


def test_outage_beyond_every_horizon_ends_with_a_checkpoint_and_one_skip(make_committee):
    committee = make_committee("--depth", 128).start("--retain", "1MiB")
    with Load(committee.nodes) as load:
        load.wait_receipts(20)
        left_at = committee[3].status().round
        committee[3].kill()
        for node in committee.up():
            node.wait_for(lambda status: status.horizon > left_at + 200, "prunes")
        status = rejoin(committee, committee[3], load)
    assert status.skips_sent == 1
    assert status.horizon > left_at
    with pytest.raises(grpc.RpcError) as refusal:
        next(committee[3].subscribe(1))
    assert refusal.value.code() == grpc.StatusCode.OUT_OF_RANGE
    committee.check(load.receipts, pruned=True)
    committee[3].stop()
    assert bowhead("db", "verify", "--config", committee[3].config).returncode == 0


@pytest.mark.parametrize("loss", ["wiped", "old copy", "old copy of the whole folder"])
def test_lost_store_rejoins_with_one_skip_and_no_twin(committee, tmp_path, loss):
    node = committee[3]
    # The whole folder includes the record of the signed round, so only the peers know better.
    lost = node.directory if "whole" in loss else node.data
    with Load(committee.nodes) as load:
        load.wait_receipts(20)
        node.stop()
        shutil.copytree(lost, tmp_path / "copy")
        node.start()
        node.wait_ready()
        node.wait_rounds(100)
        node.kill()
        shutil.rmtree(lost)
        if loss != "wiped":
            shutil.copytree(tmp_path / "copy", lost)
        committee[0].wait_rounds(200)
        assert rejoin(committee, node, load).skips_sent == 1
    committee.check(load.receipts)


def test_wiped_node_waits_for_every_peer_unless_told_to_do_without(committee):
    receipt = committee[3].submit(b"signed before the loss")
    committee[0].kill()
    committee[3].kill()
    shutil.rmtree(committee[3].data)
    committee[3].start()
    committee[3].wait_logged("--without")
    status = committee[3].wait_for(lambda status: status.waiting_for == [0], "waits for 0")
    assert status.phase == "handshake"

    # It remembers the loss.
    committee[3].kill()
    committee[3].start()
    committee[3].wait_for(lambda status: status.waiting_for == [0], "waits again")
    committee[3].stop()
    committee[3].start("--without", 0)
    committee.check([receipt])


def test_restored_node_waits_for_every_peer(committee):
    receipt = committee[3].submit(b"before the backup")
    committee[0].kill()
    committee[3].stop()
    committee[3].start("--restored")
    committee[3].wait_logged("every peer must say what it has seen")
    status = committee[3].wait_for(lambda status: status.waiting_for == [0], "waits for 0")
    assert status.phase == "handshake"
    committee[0].start()
    committee.check([receipt])


def test_committee_of_one_refuses_to_start_without_its_store(make_committee):
    node = make_committee(validators=1).start()[0]
    node.stop()
    shutil.rmtree(node.data)
    node.start()
    assert node.wait_exit() == 1
    assert "committee of one" in node.log()


def tear_tail(node):
    """Leaves the start of a record that was never finished."""
    with newest_log(node).open("ab") as log:
        log.write(b"\x12\x34\x56\x78\xff\x0f\x01half")


def cut_in_half(node):
    log = newest_log(node)
    log.write_bytes(log.read_bytes()[: log.stat().st_size // 2])


def flip_bit(node):
    contents = bytearray(newest_log(node).read_bytes())
    contents[len(contents) // 2] ^= 1
    newest_log(node).write_bytes(contents)


def delete_log(node):
    newest_log(node).unlink()


@pytest.mark.parametrize("damage", [tear_tail, cut_in_half, flip_bit, delete_log])
def test_damaged_log_gives_no_twin_and_no_changed_commit(committee, damage):
    node = committee[1]
    with Load(committee.nodes) as load:
        load.wait_receipts(100)
        node.kill()
        damage(node)
        rejoin(committee, node, load)
    noticed = re.search("was damaged|lost synced writes", node.log())
    assert bool(noticed) == (damage != tear_tail)
    committee.check(load.receipts)


def test_failing_disk_stops_the_node_and_it_restarts_cleanly(committee):
    node = committee[2]
    with Load(committee.nodes, size=1000) as load:
        load.wait_receipts(100)
        limit = newest_log(node).stat().st_size + 200_000
        resource.prlimit(node.pid, resource.RLIMIT_FSIZE, (limit, limit))
        assert node.wait_exit() == 1
        assert "cannot write to the store" in node.log()
        rejoin(committee, node, load)
    # A peer that held a block which this store lacks would have shown the store to be behind.
    assert not re.search("is behind|was damaged|lost synced writes", node.log())
    committee.check(load.receipts)


def test_full_disk_stops_the_node_until_there_is_room(make_committee, move_to_memory):
    committee = make_committee()
    node = committee[2]
    ballast = move_to_memory(node, 256 * MIB) / "ballast"
    committee.start()
    with Load(committee.nodes, size=100_000) as load:
        load.wait_receipts(20)
        with pytest.raises(OSError, match="No space"), ballast.open("wb", buffering=0) as file:
            while True:
                file.write(bytes(MIB))
        assert node.wait_exit() == 1
    assert "No space left on device" in node.log()
    node.start()
    assert node.wait_exit() == 1

    ballast.unlink()
    with Load(committee.nodes) as later:
        rejoin(committee, node, later)
    assert not re.search("is behind|was damaged|lost synced writes", node.log())
    committee.check(load.receipts + later.receipts)


def test_node_killed_again_and_again_while_catching_up_converges(committee):
    node = committee[3]
    node.kill()
    with Load(committee.up(), size=20_000) as load:
        committee[0].wait_rounds(1200)
    goal = committee[0].status().commit_index
    # A frozen peer keeps its connections, and answers what it was asked when it thaws.
    reached = 0
    for late in committee.nodes[:3] * 2:
        node.start()
        node.wait_for(lambda status: status.commit_index > reached, "goes on")  # noqa: B023
        late.freeze()
        reached = min(node.status().commit_index, goal)
        node.kill()
        late.thaw()
    node.start()
    node.wait_for(lambda status: status.commit_index >= goal, "catches up")
    assert node.memory_peak_bytes() < 512 * MIB
    committee.check(load.receipts)


def test_catching_up_over_blocks_of_the_largest_size(committee):
    committee[3].kill()
    # Two such requests fill a block to within a few hundred bytes of its limit.
    with Load(committee.up() * 4, size=256 * 1024 - 16, count=8) as load:
        load.wait_receipts(50)
    with Load(committee.up()):
        committee[0].wait_rounds(50)
    committee[3].start()
    committee.check(load.receipts)
    assert committee[3].memory_peak_bytes() < 512 * MIB

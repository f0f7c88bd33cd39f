import contextlib
import os
import resource
import socket
import threading

import grpc
import pytest
from harness import FLOODER, KIB, MIB, PATIENCE_SECONDS, Load, background, wait_until
from ledger_api import pb
from test_http import get, metrics

Code = grpc.StatusCode


def alone_without_quorum(make_committee):
    committee = make_committee()
    committee[0].start()
    committee[0].wait_for(lambda _: True, "answers")
    return committee, committee[0]


def large_request(number):
    return pb.SubmitRequest(transactions=[(b"%d" % number).ljust(256 * KIB, b".")])


def connect(stack, port):
    return stack.enter_context(socket.create_connection(("127.0.0.1", port), PATIENCE_SECONDS))


def test_a_full_mempool_refuses_submit_and_pauses_streams(make_committee):
    committee, node = alone_without_quorum(make_committee)
    limit = metrics(node)["bowhead_mempool_limit_bytes"]
    count = int(1.5 * limit) // (256 * KIB)
    stream = node.stub.SubmitStream(map(large_request, range(count)), timeout=PATIENCE_SECONDS)
    status = node.wait_for(lambda status: status.mempool_bytes > limit - 257 * KIB, "fills up")
    assert status.mempool_bytes <= limit
    with pytest.raises(grpc.RpcError) as refusal:
        node.stub.Submit(large_request(-1), timeout=PATIENCE_SECONDS)
    assert refusal.value.code() == Code.RESOURCE_EXHAUSTED

    committee.start(down=[0])
    assert len(list(stream)) == count
    status = node.status()
    assert (status.transactions, status.mempool_bytes) == (count, 0)


def test_streams_past_those_that_may_pause_are_refused_and_nothing_of_theirs_is_taken(
    make_committee,
):
    committee, node = alone_without_quorum(make_committee)
    request = pb.SubmitRequest(transactions=[bytes(250_000)] * 8)
    streams = [node.stub.SubmitStream(iter([request] * 3)) for _ in range(128)]
    wait_until(lambda: sum(stream.done() for stream in streams) >= 64, "many are refused")
    committee.start(down=[0])
    receipts = []
    for stream in streams:
        try:
            receipts += stream
        except grpc.RpcError as error:
            assert error.code() == Code.RESOURCE_EXHAUSTED
    assert node.status().transactions == 8 * len(receipts)
    assert node.memory_peak_bytes() < 512 * MIB


def test_ten_mempools_offered_at_once_all_commit_in_bounded_memory(make_committee):
    committee = make_committee().start("--retain", "64MiB")
    node = committee[0]
    limit = metrics(node)["bowhead_mempool_limit_bytes"]
    each = int(limit) // (256 * KIB)
    request = large_request(0).SerializeToString()
    submit = node.channel.stream_stream("/bowhead.v1.Ledger/SubmitStream")
    streams = [submit(iter([request] * each), timeout=PATIENCE_SECONDS) for _ in range(10)]
    receipts = []
    readers = [threading.Thread(target=receipts.extend, args=[stream]) for stream in streams]
    for reader in readers:
        reader.start()
    while any(reader.is_alive() for reader in readers):
        assert node.status().mempool_bytes <= limit
        readers[0].join(0.05)
    assert len(receipts) == len(set(receipts)) == 10 * each
    assert max(member.memory_peak_bytes() for member in committee.nodes) < 512 * MIB


def test_a_reader_that_pauses_slows_nobody_and_misses_nothing(make_committee):
    node = make_committee(validators=1).start()[0]
    paused = node.subscribe(1)
    next(paused)
    # Several times the cache and the transport's window.
    receipts = [node.submit(*large_request(i).transactions) for i in range(256)]
    seen = []
    for commit in paused:
        seen += commit.transactions
        if commit.index == receipts[-1].index:
            break
    assert seen == [receipt.transactions[0] for receipt in receipts]


def test_subscribers_past_the_limit_are_refused_until_one_leaves(make_committee):
    node = make_committee(validators=1).start()[0]
    far = pb.SubscribeRequest(from_index=10**9)
    calls = [node.stub.Subscribe(far) for _ in range(256)]
    wait_until(lambda: metrics(node)["bowhead_subscribers"] == 256, "all have subscribed")
    with pytest.raises(grpc.RpcError) as refusal:
        next(node.subscribe())
    assert refusal.value.code() == Code.RESOURCE_EXHAUSTED
    calls.pop().cancel()
    wait_until(lambda: metrics(node)["bowhead_subscribers"] == 255, "one has left")
    assert next(node.subscribe()).index == 1


def test_connections_past_the_limit_are_closed_and_the_node_commits_on(make_committee):
    committee = make_committee()
    node = committee[0]
    node.start(prefix=["prlimit", "--nofile=400:400"])
    committee.start(down=[0])
    node.wait_ready()
    with contextlib.ExitStack() as stack:
        for port in (node.port, node.port + 1, node.port + 2):
            newest = [connect(stack, port) for _ in range(150)][-1]
            assert newest.recv(1) == b""
        node.submit(b"still committing")
    assert node.log().count("refused a connection") <= 6
    with grpc.insecure_channel(node.address, [("grpc.enable_http_proxy", 0)]) as channel:
        grpc.channel_ready_future(channel).result(PATIENCE_SECONDS)


def test_running_out_of_descriptors_shows_in_health_and_heals(make_committee):
    node = make_committee(validators=1).start()[0]
    health = node.channel.unary_unary("/grpc.health.v1.Health/Check")
    limits = resource.prlimit(node.pid, resource.RLIMIT_NOFILE)
    in_use = {int(name) for name in os.listdir(f"/proc/{node.pid}/fd")}
    lowest_free = min(set(range(len(in_use) + 1)) - in_use)
    resource.prlimit(node.pid, resource.RLIMIT_NOFILE, (lowest_free, limits[1]))
    with contextlib.ExitStack() as stack:
        waiting = connect(stack, node.port + 1)
        wait_until(lambda: health(b"") == b"\x08\x02", "the node says that it is not serving")
        assert not node.status().ready
        resource.prlimit(node.pid, resource.RLIMIT_NOFILE, limits)
        assert waiting.recv(1), "the server speaks first on a connection that it has accepted"
    assert get(node, "/healthz")[0] == 200
    assert "Too many open files" in node.log()


def test_a_member_that_floods_is_throttled_and_commits_go_on(make_committee):
    committee = make_committee().start(down=[3])
    honest = committee.up()
    with background(FLOODER, committee[3].config) as flooder, Load(honest) as load:
        throttles = 'bowhead_peer_throttles_total{peer="3"}'
        wait_until(lambda: all(metrics(node)[throttles] > 20 for node in honest), "all throttle it")
        load.wait_receipts(200)
        assert flooder.poll() is None
    last = max(receipt.index for receipt in load.receipts)
    assert honest[0].ledger(last) == honest[1].ledger(last) == honest[2].ledger(last)
    for node in honest:
        assert node.memory_peak_bytes() < 512 * MIB
        assert len(node.log().splitlines()) < 60
    assert metrics(honest[0])['bowhead_peer_throttles_total{peer="1"}'] == 0

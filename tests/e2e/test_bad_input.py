"""Strangers, invalid blocks, and extreme values in every field that a client or a peer can set."""

import queue
import tomllib
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc
import pytest
from google.protobuf import text_format
from harness import KIB, PATIENCE_SECONDS, wait_until
from ledger_api import ROOT, generate, pb
from test_http import metrics

Code = grpc.StatusCode
block_pb, peer_pb, admin_pb = generate(
    ROOT / "proto",
    [f"bowhead/v1/{name}.proto" for name in ("block", "peer", "admin")],
    [f"bowhead.v1.{name}_pb2" for name in ("block", "peer", "admin")],
)

DIGEST = f'"{"d" * 32}"'
REFERENCE = f"{{round: 2 author: 1 digest: {DIGEST}}}"
SCHEDULE = "{order: [0, 1, 2, 3] leaders: 1}"
STATE = f"{{index: 9 digest: {DIGEST} leader {REFERENCE} schedule {SCHEDULE}}}"
# None of these needs a signature, so their values get past the transport.
LIVE = [
    f"report {{commit_index: 1 commit_digest: {DIGEST} frontier: 2 tip {REFERENCE}}}",
    f"fetch {{references {REFERENCE} range {{from {REFERENCE} to: 9 known: [1, 1, 1, 1]}}}}",
    "checkpoint_query {index: 1}",
]
BULK = [
    f"fetched {{id: 1 next {REFERENCE}}}",
    f"checkpoint_offer {{attestations {{index: 9 digest: {DIGEST}}} checkpoint {{state {STATE}}}}}",
]


def extremes(field):
    if field.type == field.TYPE_STRING:
        return ["", "\0", "x" * 64 * KIB]
    if field.type == field.TYPE_BYTES:
        return [b"", b"\xff" * 32, b"\xff" * 33]
    if field.type == field.TYPE_UINT32:
        return [0, 2**31 - 1, 2**31, 2**32 - 1]
    return [0, 2**52 - 1, 2**52, 2**63 - 1, 2**63, 2**64 - 1]


def variants(message, part=None):
    """The message's bytes, with each field of each part that it has set to each extreme in turn."""
    part = message if part is None else part
    original = part.SerializeToString()
    for field in part.DESCRIPTOR.fields:
        repeated = field.label == field.LABEL_REPEATED
        value = getattr(part, field.name)
        if field.message_type:
            for inner in value if repeated else [value] * part.HasField(field.name):
                yield from variants(message, inner)
            continue
        for extreme in extremes(field):
            if repeated:
                getattr(part, field.name)[:1] = [extreme]
            else:
                setattr(part, field.name, extreme)
            yield message.SerializeToString()
        part.Clear()
        part.MergeFromString(original)


def members(committee):
    return tomllib.loads((committee.directory / "committee.toml").read_text())["member"]


@contextmanager
def peer_stream(committee, lane, sender, sender_committee):
    """Dials validator 0 with the sender's TLS key. Gives the call, and a queue of what to send."""
    credentials = grpc.ssl_channel_credentials(
        members(committee)[0]["certificate"].encode(),
        (sender.directory / "tls.key").read_bytes(),
        members(sender_committee)[sender.id]["certificate"].encode(),
    )
    options = [("grpc.ssl_target_name_override", "bowhead"), ("grpc.enable_http_proxy", 0)]
    hello = [("bowhead-chain", committee[0].status().chain_id.hex()), ("bowhead-process", "test")]
    outbox = queue.SimpleQueue()
    with grpc.secure_channel(members(committee)[0]["address"], credentials, options) as channel:
        method = channel.stream_stream(f"/bowhead.v1.Peer/{lane}")
        try:
            yield method(iter(outbox.get, None), PATIENCE_SECONDS, hello), outbox
        finally:
            outbox.put(None)


@contextmanager
def answering_for(committee, node):
    """Accepts the peers' streams at a stopped node's address, and discards what they send."""

    def accept(messages, _context):
        yield b""
        for _ in messages:
            pass

    member = members(committee)[node.id]
    identity = ((node.directory / "tls.key").read_bytes(), member["certificate"].encode())
    lanes = dict.fromkeys(["Live", "Bulk"], grpc.stream_stream_rpc_method_handler(accept))
    handler = grpc.method_handlers_generic_handler("bowhead.v1.Peer", lanes)
    server = grpc.server(ThreadPoolExecutor(len(lanes) * len(committee.nodes)), [handler])
    server.add_secure_port(member["address"], grpc.ssl_server_credentials([identity]))
    server.start()
    try:
        yield
    finally:
        server.stop(None).wait()


@pytest.fixture
def send_as_member(committee):
    """Takes validator 3's place, and sends messages to validator 0 until it has read them all."""

    def link():
        return committee[0].status().peers[2].connected

    def received():
        return metrics(committee[0])['bowhead_peer_received_bytes_total{peer="3"}']

    def send(lane, messages):
        with (
            answering_for(committee, committee[3]),
            peer_stream(committee, lane, committee[3], committee) as (call, outbox),
        ):
            next(call)
            goal = received() + sum(map(len, messages))
            for message in messages:
                outbox.put(message)
            wait_until(lambda: received() >= goal, "all is read")

    wait_until(link, "the link is up")
    committee[3].stop()
    wait_until(lambda: not link(), "the link is down")
    return send


def test_unknown_peer_certificate_is_refused_and_named(committee, make_committee):
    strangers = make_committee()
    with peer_stream(committee, "Live", strangers[3], strangers) as (call, _):
        assert call.code() == Code.UNAVAILABLE
    committee[0].wait_logged("unknown certificate")
    committee.check()


def test_invalid_block_is_dropped_and_its_fault_named(committee, send_as_member):
    header = block_pb.BlockHeader(round=5, author=3, payload_digest=bytes(32))
    signed = block_pb.Signed(block=header.SerializeToString(), signature=bytes(64))
    send_as_member("Live", [peer_pb.PeerMessage(push=signed, payloads=[b""]).SerializeToString()])
    committee[0].wait_logged("validator 3's block of round 5 is invalid: it has 0 parents")
    committee[3].start()
    committee.check()


def test_extreme_values_in_peer_fields_stop_nothing(committee, send_as_member):
    sent = 0
    for lane, samples in [("Live", LIVE), ("Bulk", BULK)]:
        parsed = [text_format.Parse(sample, peer_pb.PeerMessage()) for sample in samples]
        messages = [variant for message in parsed for variant in variants(message)]
        send_as_member(lane, messages)
        sent += len(messages)
    invalid = metrics(committee[0])['bowhead_peer_invalid_messages_total{peer="3"}']
    assert 0 < invalid < sent
    committee[3].start()
    committee.check()


def test_extreme_values_in_client_fields_get_clean_answers(make_committee):
    committee = make_committee(validators=1).start()
    requests = {
        "Ledger/Submit": pb.SubmitRequest(transactions=[b"a"]),
        "Ledger/Subscribe": pb.SubscribeRequest(from_index=1, consumer="app"),
        "Ledger/Acknowledge": pb.AcknowledgeRequest(consumer="app", index=1),
        "Ledger/RemoveConsumer": pb.RemoveConsumerRequest(consumer="app"),
        "Admin/ExportDag": admin_pb.ExportDagRequest(rounds=2, to_round=2),
    }
    for name, request in requests.items():
        method = committee[0].channel.unary_stream(f"/bowhead.v1.{name}")
        for variant in variants(request):
            # A subscription to a far index is valid, and ends only by its deadline.
            call = method(variant, timeout=0.1 if "Subscribe" in name else PATIENCE_SECONDS)
            try:
                list(call)
            except grpc.RpcError:
                clean = (Code.INVALID_ARGUMENT, Code.NOT_FOUND, Code.DEADLINE_EXCEEDED)
                assert call.code() in clean and call.details(), (name, variant[:40])
    committee.check()

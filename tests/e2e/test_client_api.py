import json
import threading

import grpc
import pytest
from google.protobuf import descriptor_pb2
from harness import KIB, MIB, PATIENCE_SECONDS, wait_until
from ledger_api import pb

Code = grpc.StatusCode


def failure_of(action):
    with pytest.raises(grpc.RpcError) as caught:
        action()
    return caught.value.code(), caught.value.details()


def field(number, value):
    """One short length-delimited Protobuf field."""
    return bytes([number << 3 | 2, len(value)]) + value


def fields_of(message, number):
    """The length-delimited fields with this number, in a message of any type."""
    unknown = pb.GetStatusRequest.FromString(message).UnknownFields()
    return [each.data for each in unknown if each.field_number == number]


def transactions_of(node):
    """The whole ledger, up to a closing transaction that is left out."""
    ledger = node.ledger(node.submit(b"closing").index)
    return [each for commit in ledger.values() for each in commit.transactions][:-1]


@pytest.fixture
def node(make_committee):
    return make_committee(validators=1).start()[0]


def test_an_invalid_request_is_refused_whole(node):
    for transactions in [[], [b"fine", bytes(256 * KIB + 1)], [bytes(256 * KIB)] * 24]:
        code, cause = failure_of(lambda batch=transactions: node.submit(*batch))
        assert code == Code.INVALID_ARGUMENT, cause
    for method in ["Submit", "Subscribe", "Acknowledge", "RemoveConsumer", "GetStatus"]:
        raw = node.channel.unary_unary(f"/bowhead.v1.Ledger/{method}")
        assert failure_of(lambda call=raw: call(b"\x0a\x7fshort"))[0] == Code.INVALID_ARGUMENT
    assert transactions_of(node) == []


def test_the_largest_request_and_an_empty_transaction_are_taken(node):
    largest = [bytes([i]) * 256 * KIB for i in range(8)]
    node.submit(*largest)
    node.submit(b"")
    assert transactions_of(node) == [*largest, b""]


def test_compressed_requests_and_unknown_methods_are_refused(node):
    request = pb.SubmitRequest(transactions=[bytes(100 * KIB)])
    failure_of(lambda: node.stub.Submit(request, compression=grpc.Compression.Gzip))
    unknown = node.channel.unary_unary("/bowhead.v1.Peer/Live")
    assert failure_of(lambda: unknown(b""))[0] == Code.UNIMPLEMENTED
    assert transactions_of(node) == []


def test_a_stream_gives_receipts_in_request_order(committee):
    batches = [[b"%d-%d" % (i, j) for j in range(1 + i % 3)] for i in range(3000)]
    requests = (pb.SubmitRequest(transactions=batch) for batch in batches)
    receipts = list(committee[0].stub.SubmitStream(requests, timeout=PATIENCE_SECONDS))
    ledger = committee[1].ledger(max(receipt.commit_index for receipt in receipts))
    for batch, receipt in zip(batches, receipts, strict=True):
        held = ledger[receipt.commit_index].transactions[receipt.first_position :]
        assert held[: len(batch)] == batch


def test_a_refusal_follows_earlier_receipts_and_nothing_later_is_taken(committee):
    batches = [[b"early-%d" % i] for i in range(50)] + [[]] + [[b"late"]] * 50
    requests = (pb.SubmitRequest(transactions=batch) for batch in batches)
    call = committee[0].stub.SubmitStream(requests, timeout=PATIENCE_SECONDS)
    assert all(next(call).commit_index > 0 for _ in range(50))
    assert failure_of(lambda: next(call))[0] == Code.INVALID_ARGUMENT
    assert sorted(transactions_of(committee[0])) == sorted(batch[0] for batch in batches[:50])


def test_a_message_over_the_transport_limit_fails_the_call(node):
    huge = pb.SubmitRequest(transactions=[bytes(17 * MIB)])
    assert failure_of(lambda: node.stub.Submit(huge))[0] == Code.RESOURCE_EXHAUSTED
    assert failure_of(lambda: list(node.stub.SubmitStream(iter([huge]))))[0] == (
        Code.RESOURCE_EXHAUSTED
    )


def test_stopping_ends_open_calls_as_unavailable(make_committee):
    node = make_committee()[0]
    node.start()
    node.wait_for(lambda _: True, "answers")
    submission = node.stub.Submit.future(pb.SubmitRequest(transactions=[b"no quorum"]))
    subscription = node.stub.Subscribe(pb.SubscribeRequest())
    node.wait_for(lambda status: status.mempool_bytes > 0, "holds the request")
    node.stop()
    assert submission.code() == Code.UNAVAILABLE
    assert failure_of(lambda: next(subscription))[0] == Code.UNAVAILABLE


def test_a_subscription_waits_for_a_future_index(node):
    wanted = node.status().commit_index + 20
    first = []
    reader = threading.Thread(target=lambda: first.append(next(node.subscribe(wanted))))
    reader.start()
    wait_until(lambda: node.submit(b"tick").index >= wanted, "the commit is made")
    reader.join()
    assert first[0].index == wanted
    assert failure_of(lambda: next(node.subscribe(2**64 - 1)))[0] == Code.INVALID_ARGUMENT


def test_a_consumer_resumes_after_its_acknowledgement(node):
    index = [node.submit(b"%d" % i).index for i in range(5)][2]
    assert next(node.subscribe(consumer="app")).index == 1
    node.acknowledge("app", index)
    node.acknowledge("app", 1)
    assert next(node.subscribe(consumer="app")).index == index + 1
    assert next(node.subscribe(index + 2, consumer="app")).index == index + 2
    assert [(each.name, each.acknowledged) for each in node.status().consumers] == [("app", index)]

    for name, bad_index in [("app", 2**63), ("app", 10**9), ("", 1), ("x" * 129, 1), ("a\nb", 1)]:
        code, _ = failure_of(lambda args=(name, bad_index): node.acknowledge(*args))
        assert code == Code.INVALID_ARGUMENT
    removal = pb.RemoveConsumerRequest(consumer="app")
    node.stub.RemoveConsumer(removal)
    assert failure_of(lambda: node.stub.RemoveConsumer(removal))[0] == Code.NOT_FOUND
    assert not node.status().consumers


def test_health_follows_readiness(make_committee):
    serving, not_serving = b"\x08\x01", b"\x08\x02"
    ledger = field(1, b"bowhead.v1.Ledger")
    committee = make_committee()
    node = committee[0]
    node.start()
    node.wait_for(lambda _: True, "answers")
    check = node.channel.unary_unary("/grpc.health.v1.Health/Check")
    assert (check(b""), check(ledger)) == (serving, not_serving)
    assert failure_of(lambda: check(field(1, b"other")))[0] == Code.NOT_FOUND

    watch = node.channel.unary_stream("/grpc.health.v1.Health/Watch")
    changes = watch(ledger, timeout=PATIENCE_SECONDS)
    assert next(changes) == not_serving
    committee.start(down=[0])
    assert next(changes) == serving


@pytest.mark.parametrize("version", ["v1", "v1alpha"])
def test_reflection_describes_the_services(node, version):
    method = f"/grpc.reflection.{version}.ServerReflection/ServerReflectionInfo"
    requests = [field(7, b""), field(4, b"bowhead.v1.Admin"), field(4, b"no.Such")]
    listing, admin, missing = node.channel.stream_stream(method)(iter(requests))
    names = {fields_of(each, 1)[0] for each in fields_of(fields_of(listing, 6)[0], 1)}
    assert names >= {b"bowhead.v1.Ledger", b"bowhead.v1.Admin", b"grpc.health.v1.Health"}
    files = [
        descriptor_pb2.FileDescriptorProto.FromString(each)
        for each in fields_of(fields_of(admin, 4)[0], 1)
    ]
    assert files[0].service[0].name == "Admin"
    assert {name for each in files for name in each.dependency} <= {each.name for each in files}
    assert fields_of(missing, 7)


def test_the_admin_service_exports_the_dag_and_no_evidence(node):
    node.submit(b"one")
    export = node.channel.unary_stream("/bowhead.v1.Admin/ExportDag")
    for _ in range(10):
        document = json.loads(b"".join(fields_of(piece, 1)[0] for piece in export(b"")))
        assert document["blocks"]
    assert node.channel.unary_unary("/bowhead.v1.Admin/GetEvidence")(b"") == b""

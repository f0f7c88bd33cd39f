import http.client
import json
import re
import socket
from xml.etree import ElementTree

from harness import PATIENCE_SECONDS, wait_until
from ledger_api import ROOT, pb


def get(node, path, method="GET"):
    connection = http.client.HTTPConnection(node.http, timeout=PATIENCE_SECONDS)
    try:
        connection.request(method, path)
        response = connection.getresponse()
        return response.status, response.read().decode()
    finally:
        connection.close()


def metrics(node):
    lines = get(node, "/metrics")[1].splitlines()
    samples = (line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
    return {name: float(value) for name, value in samples}


def test_a_node_is_ready_only_while_the_committee_commits(make_committee):
    committee = make_committee("--timeout", "50ms")
    node = committee[0]
    node.start()
    node.wait_for(lambda _: True, "answers")
    assert get(node, "/healthz") == (200, "ok\n")
    status, cause = get(node, "/readyz")
    assert status == 503 and "waiting" in cause

    committee.start(down=[0])
    wait_until(lambda: get(node, "/readyz")[0] == 200, "the node is ready")
    committee[2].kill()
    committee[3].freeze()
    wait_until(lambda: get(node, "/readyz")[0] == 503, "the node is no longer ready")
    assert get(node, "/healthz")[0] == 200
    wait_until(
        lambda: metrics(node)['bowhead_peer_connected{peer="3"}'] == 0, "the frozen peer is noticed"
    )
    committee[3].thaw()
    wait_until(lambda: get(node, "/readyz")[0] == 200, "the node is ready again")


def test_the_metrics_are_those_of_the_manual_and_count_what_happened(committee):
    node = committee[0]
    receipt = [node.submit(b"a", b"b") for _ in range(5)][-1]
    node.acknowledge('a "quoted" \\ name', 1)
    served = set(re.findall(r"^# TYPE (\w+)", get(node, "/metrics")[1], re.MULTILINE))
    assert served == set(re.findall(r"`(bowhead_\w+)", (ROOT / "docs/monitoring.md").read_text()))

    values = metrics(node)
    assert values["bowhead_transactions_total"] == 10
    assert values["bowhead_commit_latency_seconds_count"] == 5
    assert values["bowhead_commit_index"] >= receipt.index
    assert values['bowhead_verdicts_total{verdict="commit",route="direct"}'] > 0
    assert values["bowhead_sync_seconds_count"] > 0
    assert values['bowhead_peer_received_bytes_total{peer="1"}'] > 0
    assert values['bowhead_consumer_lag_commits{consumer="a \\"quoted\\" \\\\ name"}'] > 0


def test_the_page_has_its_data_and_no_outside_assets(committee):
    node = committee[1]
    node.submit(b"one")
    status = json.loads(get(node, "/status.json?fresh")[1])
    assert set(status) == set(pb.Status.DESCRIPTOR.fields_by_name)
    assert status["validator"] == 1 and status["chain_id"] == node.status().chain_id.hex()
    assert ElementTree.fromstring(get(node, "/dag.svg")[1]).tag.endswith("svg")
    for path in ["/", "/page.js"]:
        code, text = get(node, path)
        assert code == 200 and "://" not in text


def test_bad_and_stalled_requests_do_not_hold_up_others(make_committee):
    node = make_committee(validators=1).start()[0]
    address = ("127.0.0.1", node.port + 2)
    with socket.create_connection(address) as stalled, socket.create_connection(address) as garbled:
        stalled.sendall(b"GET /met")
        garbled.sendall(b"\x00\x01 nonsense\r\n\r\n")
        assert garbled.recv(100).startswith(b"HTTP/1.1 400")
        assert get(node, "/nowhere")[0] == 404
        assert get(node, "/metrics", "POST")[0] == 405
        assert get(node, "/healthz", "HEAD") == (200, "")

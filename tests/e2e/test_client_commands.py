"""submit, tail and status against real validators."""

import json
import socket
import subprocess

import pytest
from harness import BOWHEAD, bowhead, wait_until


@pytest.fixture
def node(make_committee):
    return make_committee(validators=1).start()[0]


def objects(result):
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def at_places(node, output):
    """The transactions that stand at the places which `submit --json` printed."""
    places = [json.loads(line) for line in output.splitlines()]
    ledger = node.ledger(max(place["commit_index"] for place in places))
    return [ledger[place["commit_index"]].transactions[place["position"]] for place in places]


def test_a_transaction_submitted_to_one_node_shows_on_another(committee):
    first, second = objects(bowhead("submit", "--node", committee[0].address, "--json", "hi", "é"))
    index, position = first["commit_index"], first["position"]
    assert second == {"commit_index": index, "position": position + 1}
    committee[3].wait_for(lambda status: status.commit_index >= index, "has the commit")

    lines = bowhead("tail", "--node", committee[3].address).stdout.splitlines()
    assert [line.split()[1:] for line in lines] == [
        [f"{index}:{position}", '"hi"'],
        [f"{index}:{position + 1}", '"é"'],
    ]
    piece = objects(bowhead("tail", "--node", committee[3].address, "--from", index, "--json"))[0]
    assert piece["index"] == index
    assert piece["digest"] == committee[0].ledger(index)[index].digest.hex()
    assert piece["transactions"] == [b"hi".hex(), "é".encode().hex()]


def test_lines_saved_on_windows_are_submitted_like_clean_ones(node):
    result = bowhead("submit", "--node", node.address, "--json", stdin="\ufeffa\r\n\r\nb c\r\nd")
    assert at_places(node, result.stdout) == [b"a", b"b c", b"d"]


def test_each_of_many_lines_gets_its_own_place(node):
    lines = [f"{number:0100}" for number in range(50_000)]
    result = bowhead("submit", "--node", node.address, "--json", stdin="\n".join(lines) + "\n")
    assert at_places(node, result.stdout) == [line.encode() for line in lines]


@pytest.mark.parametrize("size", [256 * 1024 + 1, 4 << 20])
def test_an_oversized_line_stops_the_input_after_the_receipts_before_it(node, size):
    result = bowhead("submit", "--node", node.address, "--json", stdin=f"a\n{'x' * size}\nb\n")
    assert result.returncode == 2
    assert "line 2" in result.stderr
    assert at_places(node, result.stdout) == [b"a"]
    assert node.status().transactions == 1


def test_tail_escapes_what_a_terminal_would_obey(node):
    assert bowhead("submit", "--node", node.address, "--hex", "1b5b324a0aff00c3").returncode == 0
    assert bowhead("tail", "--node", node.address).stdout.endswith(
        ' "\\x1b[2J\\n\\xff\\x00\\xc3"\n'
    )


def test_a_consumer_resumes_after_what_it_printed(node):
    tail = ["tail", "--node", node.address, "--consumer", "audit"]
    for word in ["first", "second"]:
        node.submit(word.encode())
        assert [line.split()[2] for line in bowhead(*tail).stdout.splitlines()] == [f'"{word}"']
    assert bowhead(*tail, "--remove").returncode == 0
    wait_until(lambda: not node.status().consumers, "the consumer is gone")


def test_follow_prints_new_commits_and_fails_when_the_node_dies(node):
    command = [BOWHEAD, "tail", "--node", node.address, "--follow"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as tail:
        try:
            for word in [b"early", b"late"]:
                node.submit(word)
                assert word in tail.stdout.readline()
        finally:
            node.kill()
        assert node.address.encode() in tail.stderr.read()
    assert tail.returncode == 1


def test_status_has_every_field(node):
    receipt = node.submit(b"one")
    (status,) = objects(bowhead("status", "--node", node.address, "--json"))
    assert set(status) == {field.name for field in node.status().DESCRIPTOR.fields}
    assert status["commit_index"] >= receipt.index
    assert status["chain_id"] == node.status().chain_id.hex()
    assert status["equivocators"] == []
    assert "running, ready" in bowhead("status", "--node", node.address).stdout


def test_submit_without_a_quorum_says_that_the_outcome_is_unknown(committee):
    for node in committee.nodes[1:]:
        node.kill()
    result = bowhead("submit", "--node", committee[0].address, "--timeout", "200ms", "stuck")
    assert (result.returncode, result.stdout) == (1, "")
    assert "may still commit" in result.stderr


@pytest.mark.parametrize("command", ["submit", "tail", "status", "bench"])
def test_a_missing_node_and_a_bad_address_are_named(command):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        result = bowhead(command, "--node", address)
    assert result.returncode == 1
    assert f"cannot reach {address}" in result.stderr
    result = bowhead(command, "--node", "127.0.0.1")
    assert result.returncode == 2
    assert "127.0.0.1" in result.stderr

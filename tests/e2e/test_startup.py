"""A start that cannot be right is refused with its cause, and loses nothing."""

import json
import shutil
import socket

import pytest
from harness import Load, Node, bowhead, wait_until


def contents(directory):
    return {file.name: file.read_bytes() for file in directory.iterdir()}


def test_second_process_on_the_same_folder_is_refused(committee):
    second = bowhead("run", "--config", committee[0].config)
    assert second.returncode == 1
    assert "in use by another process" in second.stderr
    committee.check()


def test_second_process_with_the_same_key_on_a_copy_stops(committee):
    original = committee[3]
    original.stop()
    shutil.copytree(original.directory, committee.directory / "copy")
    copy = Node(committee.directory / "copy", original.id, original.port + 10)
    copy.config.write_text(
        'committee = "../committee.toml"\n'
        f'peer_listen = "127.0.0.1:{copy.port}"\n'
        f'client_listen = "{copy.address}"\n'
        f'http_listen = "{copy.http}"\n'
    )
    original.start()
    original.wait_ready()

    committee.nodes.append(copy)
    with Load(committee.nodes[:3]) as load:
        copy.start()
        [stopped, *_] = wait_until(
            lambda: [node for node in (copy, original) if not node.running], "one of the two stops"
        )
        assert stopped.wait_exit() == 1
        assert "same key" in stopped.log()
        load.wait_receipts(20)


def test_key_of_another_committee_is_refused(make_committee):
    ours, theirs = make_committee(), make_committee()
    for key in theirs[0].directory.glob("*.key"):
        shutil.copy(key, ours[0].directory)
    refused = bowhead("run", "--config", ours[0].config)
    assert refused.returncode == 2
    assert "key" in refused.stderr and "committee" in refused.stderr


def test_committees_whose_parameters_differ_refuse_each_other_and_say_why(make_committee):
    committee = make_committee().start(down=[3])
    odd = committee[3]
    text = (committee.directory / "committee.toml").read_text()
    (committee.directory / "odd.toml").write_text(text.replace("depth = 256", "depth = 128"))
    odd.config.write_text(odd.config.read_text().replace("committee.toml", "odd.toml"))
    odd.start()
    for node in (committee[0], odd):
        node.wait_logged("the committees differ in their parameters")
        assert "depth=128" in node.log() and "depth=256" in node.log()
    assert not any(peer.connected for peer in odd.status().peers)
    odd.stop()
    committee.check()


def test_store_of_another_chain_is_refused_untouched(make_committee):
    ours, theirs = make_committee(validators=1), make_committee(validators=1).start()
    receipt = theirs[0].submit(b"theirs")
    theirs[0].stop()
    shutil.rmtree(ours[0].data)
    ours[0].data.symlink_to(theirs[0].data)
    before = contents(theirs[0].data)
    refused = bowhead("run", "--config", ours[0].config)
    assert refused.returncode == 2
    assert "another chain" in refused.stderr
    assert contents(theirs[0].data) == before
    theirs.start().check([receipt])


@pytest.mark.parametrize(("offset", "purpose"), enumerate(["peers", "clients", "HTTP"]))
def test_taken_port_is_named(make_committee, offset, purpose):
    committee = make_committee(validators=1)
    port = committee[0].port + offset
    with socket.create_server(("127.0.0.1", port), reuse_port=True):
        refused = bowhead("run", "--config", committee[0].config)
    assert refused.returncode == 1
    assert f"cannot listen for {purpose} on 127.0.0.1:{port}" in refused.stderr
    committee.start().check()


def test_misspelt_setting_is_named(make_committee):
    node = make_committee(validators=1)[0]
    node.config.write_text('retian = "1GiB"\n' + node.config.read_text())
    refused = bowhead("run", "--config", node.config)
    assert refused.returncode == 2
    assert "retian" in refused.stderr


def test_json_log_holds_every_line_and_the_cause_of_an_exit_at_any_level(make_committee):
    node = make_committee(validators=1).start("--log-format", "json")[0]
    second = bowhead("run", "--config", node.config, "--log-format", "JSON", "--log-level", "off")
    line = json.loads(second.stderr)
    assert second.returncode == 1 and line["level"] == "error" and "in use" in line["message"]
    lines = [json.loads(line) for line in node.log().splitlines()]
    assert lines[0].keys() == {"time", "level", "message"} and "starts at" in lines[0]["message"]

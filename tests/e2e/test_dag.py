"""`bowhead dag` and `bowhead evidence`, against real nodes and committee files."""

import hashlib
import json
import subprocess
from xml.etree import ElementTree

import pytest
from harness import Load, bowhead


def output(*args, stdin=""):
    result = bowhead(*args, stdin=stdin)
    assert result.returncode == 0, result.stderr
    return result.stdout


def titles(svg):
    return [title.text for title in ElementTree.fromstring(svg).iterfind(".//{*}title")]


@pytest.mark.parametrize("rule", ["mysticeti", "finwhale"])
def test_an_export_gives_the_nodes_own_verdicts_and_a_picture(make_committee, rule):
    committee = make_committee("--rule", rule, "--leaders", 4, "--depth", 4096, "--interval", 4000)
    node = committee.start(down=[3])[0]
    with Load([node]):
        node.wait_rounds(30)
    before = node.status().commit_index
    export = output("dag", "export", "--node", node.address, "--rounds", 4096)
    after = node.status().commit_index

    verdicts = json.loads(output("dag", "decide", "--json", "-", stdin=export))["verdicts"]
    kinds = [each["verdict"] for each in verdicts] + ["undecided"]
    assert before <= kinds[: kinds.index("undecided")].count("commit") <= after
    assert {each["verdict"] for each in verdicts[:40] if each["leader"] == 3} == {"skip"}
    assert '"r1v1"' in output("dag", "decide", "-", stdin=export)

    window = ["--rounds", 4, "--to-round", 8]
    drawn = titles(output("dag", "draw", "-", *window, stdin=export))
    assert {'"r5v0": commit (direct)', "no block: skip (direct)"} <= set(drawn)
    assert not [title for title in drawn if "r4v" in title or "r9v" in title]
    assert titles(output("dag", "draw", "--node", node.address, *window)) == drawn

    evidence = output("evidence", "export", "--node", node.address)
    assert json.loads(evidence) == {"evidence": []}


def test_rounds_below_the_floor_are_refused(make_committee):
    node = make_committee("--depth", 8, validators=1).start()[0]
    with Load([node]):
        node.wait_for(lambda status: status.floor > 2, "raises its floor")
    result = bowhead("dag", "export", "--node", node.address, "--to-round", 1)
    assert (result.returncode, result.stdout) == (1, "")
    assert "floor" in result.stderr


def test_a_wrong_file_or_call_is_named(tmp_path):
    broken = tmp_path / "broken.json"
    broken.write_text('{"rule": "mysticeti", "byzantine": true}')
    for args, cause in [
        (["decide", broken], "broken.json: byzantine: expected a whole number"),
        (["decide", tmp_path / "absent.json"], "absent.json: No such file"),
        (["decide", tmp_path], "Is a directory"),
        (["decide", "/dev/zero"], "over the limit"),
        (["draw"], "either a DAG file or --node"),
        (["draw", broken, "--rounds", 0], "--rounds"),
    ]:
        result = bowhead("dag", *args)
        assert (result.returncode, result.stdout) == (2, "")
        assert cause in result.stderr


def signed_skip(node, chain_id, target_round):
    """A skip from round 1, made without Bowhead's own code."""

    def reference(field, round_, author):
        return bytes([field << 3 | 2, 38, 0x08, round_, 0x10, author, 0x1A, 32]) + bytes(32)

    def delimited(value):
        return len(value).to_bytes(8, "big") + value

    header = reference(1, 1, node.id) + reference(2, target_round, 1)
    digest = node.directory / "digest"
    digest.write_bytes(
        hashlib.sha256(delimited(b"bowhead/skip") + chain_id + delimited(header)).digest()
    )
    seed = (node.directory / "signing.key").read_text()
    key = node.directory / "key.der"
    key.write_bytes(bytes.fromhex("302e020100300506032b657004220420" + seed))
    sign = ["openssl", "pkeyutl", "-sign", "-rawin", "-keyform", "DER"]
    signature = subprocess.check_output([*sign, "-inkey", key, "-in", digest])
    return {"skip": header.hex(), "signature": signature.hex()}


def test_evidence_is_verified_offline_against_its_own_committee_only(make_committee):
    ours, theirs = make_committee(), make_committee()

    def verify(committee, pairs):
        file = committee.directory / "committee.toml"
        text = json.dumps({"evidence": pairs})
        return bowhead("evidence", "verify", "--committee", file, "--json", "-", stdin=text)

    chain = json.loads(output("check", "--committee", ours.directory / "committee.toml", "--json"))
    first, second = (signed_skip(ours[2], bytes.fromhex(chain["chain_id"]), to) for to in (5, 9))
    pair = {"first": first, "second": second}
    proof = json.loads(verify(ours, [pair]).stdout)
    assert (proof["validator"], proof["round"]) == (2, 5)

    for result, cause in [
        (verify(theirs, [pair]), "wrong signature"),
        (verify(ours, [pair, {"first": first, "second": first}]), "evidence[1]"),
        (verify(ours, []), "no evidence"),
    ]:
        assert (result.returncode, result.stdout) == (1, "")
        assert cause in result.stderr

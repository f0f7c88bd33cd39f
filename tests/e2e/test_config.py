"""The ceremony, addresses, client credentials and the choice of a fault class."""

import json
import shutil
import socket
import stat
import threading
from contextlib import contextmanager, suppress

import grpc
import pytest
from harness import BOWHEAD, Load, bowhead, wait_until
from ledger_api import pb, pb_grpc
from programs import output


def keygen(directory, address, *options):
    return bowhead(
        "keygen", "--dir", directory, "--name", directory.name, "--address", address, *options
    )


def edit(file, before, after):
    assert before in file.read_text()
    file.write_text(file.read_text().replace(before, after))


def chain_id(option, file):
    return json.loads(output(BOWHEAD, "check", option, file, "--json"))["chain_id"]


def snapshot(directory):
    return {file: file.read_bytes() for file in directory.rglob("*") if file.is_file()}


def test_ceremony_gives_everyone_one_chain_id_and_shows_no_secret(tmp_path):
    homes = [tmp_path / name for name in ("alice", "bob", "carol", "dave")]
    runs = [keygen(home, f"{home.name}.example.org:7600") for home in homes]
    members = [home / "member.toml" for home in homes]
    runs.append(bowhead("genesis", "--dir", tmp_path, "--member", *members, "--json"))
    assert [run.returncode for run in runs] == [0] * 5
    made = json.loads(runs[-1].stdout)
    assert [member["name"] for member in made["members"]] == [home.name for home in homes]

    public = "".join(run.stdout + run.stderr for run in runs)
    public += "".join(file.read_text() for file in tmp_path.rglob("*.toml"))
    for home in homes:
        shutil.copy(tmp_path / "committee.toml", home)
        assert chain_id("--config", home / "node.toml") == made["chain_id"]
        for key in (home / "signing.key", home / "tls.key"):
            assert stat.S_IMODE(key.stat().st_mode) == 0o600
            assert max(key.read_text().splitlines(), key=len) not in public

    for i, others in enumerate([members[::-1], [*members, "--depth", 100]]):
        output(BOWHEAD, "genesis", "--dir", tmp_path / str(i), "--member", *others)
        assert chain_id("--committee", tmp_path / f"{i}/committee.toml") != made["chain_id"]
    twice = bowhead("genesis", "--dir", tmp_path / "twice", "--member", *members, members[0])
    assert twice.returncode == 2 and "alice/member.toml:4: duplicate member" in twice.stderr


@pytest.mark.parametrize("left", ["signing.key", "tls.key", "data/OWNER", "signed-round"])
def test_what_is_left_of_a_validator_is_never_overwritten(tmp_path, left):
    file = tmp_path / "node-3" / left
    file.parent.mkdir(parents=True)
    file.write_text("precious")
    for run in (
        keygen(tmp_path / "node-3", "localhost:7600"),
        bowhead("genesis", "--dir", tmp_path),
    ):
        assert run.returncode == 2 and "never overwritten" in run.stderr
    assert snapshot(tmp_path) == {file: b"precious"}


def test_plan_and_genesis_agree_on_what_fits(tmp_path):
    faults = ["--validators", 8, "--byzantine", 1, "--crash", 1]
    lines = output(BOWHEAD, "plan", *faults, "--json").splitlines()
    plans = {plan["rule"]: plan for plan in map(json.loads, lines)}
    quorums = {rule: plan["quorum"] for rule, plan in plans.items() if plan["fits"]}
    assert quorums == {"mysticeti": 6, "mahi-mahi": 6, "hydrozoan": 6, "optimal-hydrozoan": 6}
    needed = {rule: plan["validators_needed"] for rule, plan in plans.items() if not plan["fits"]}
    assert needed == {"orcaella": 9, "odontoceti": None, "nemo-nemo": None, "finwhale": None}
    for rule, plan in plans.items():
        made = bowhead("genesis", "--dir", tmp_path / rule, "--rule", rule, *faults)
        assert made.returncode == (0 if plan["fits"] else 2)
        assert (tmp_path / rule).exists() == plan["fits"]
        assert plan["fits"] or plan["bound"] in made.stderr
        if rule == "orcaella":
            assert "5f+3c+1" in made.stderr and "least n that would do is 9" in made.stderr


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["plan", "--validators", 0], "from 1 to 128"),
        (["plan", "--validators", 4, "--crash", -1], "crash is -1"),
        (["plan", "--validators", 2**31], "out of range"),
        (["genesis", "--dir", "net", "--validators", 2**31 - 1], "from 1 to 128"),
        (["genesis", "--dir", "net", "--validators", 3], "tolerates no fault"),
        (["genesis", "--dir", "net", "--base-port", 65504], "from 1 to 65503"),
        (["genesis", "--dir", "net", "--timeout", 250], "has no unit"),
        (["genesis", "--dir", "net", "--depth", 9, "--interval", 9], "from 3 to 8"),
        (["genesis", "--dir", "net", "--rul", "finwhale"], "did you mean --rule?"),
        (["keygen", "--dir", "a", "--name", "a", "--address", "a:65535"], "a lower one"),
        (["credentials", "authority", "--dir", "ca", "--days", 0], "--days is 0"),
    ],
)
def test_wrong_call_is_explained_and_writes_nothing(tmp_path, monkeypatch, args, cause):
    monkeypatch.chdir(tmp_path)
    refused = bowhead(*args)
    assert refused.returncode == 2 and cause in refused.stderr
    assert not list(tmp_path.iterdir())


def test_validator_with_other_parameters_is_refused_with_the_difference(make_committee):
    committee = make_committee()
    own = committee[3].directory / "committee.toml"
    shutil.copy(committee.directory / "committee.toml", own)
    edit(own, "depth = 256", "depth = 128")
    edit(committee[3].config, "../committee.toml", "committee.toml")
    committee[3].start()
    committee.start(down=[3])
    for node in (committee[0], committee[3]):
        wait_until(lambda n=node: "depth=128" in n.log(), "the difference is logged")
        assert "depth=256" in node.log()
    assert not any(peer.connected for peer in committee[3].status().peers)


@contextmanager
def forwarding(port, to):
    """Stands for a router that forwards a port."""

    def pump(source, sink):
        with suppress(OSError), source:
            while data := source.recv(65536):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    def accept():
        while True:
            try:
                near, _ = listener.accept()
            except OSError:
                return
            with suppress(OSError):
                far = socket.create_connection(("127.0.0.1", to))
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=pump, args=ends, daemon=True).start()

    with socket.create_server(("127.0.0.1", port)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        yield
        listener.shutdown(socket.SHUT_RDWR)


def wait_linked(committee):
    for node in committee.nodes:
        node.wait_for(lambda status: all(p.connected for p in status.peers), "reaches all peers")


def test_validators_move_and_replace_a_certificate_on_the_same_chain(committee, tmp_path):
    file = committee.directory / "committee.toml"
    before = chain_id("--committee", file)
    _, named, routed, rekeyed = committee.nodes
    edit(file, f"127.0.0.1:{named.port}", f"localhost:{named.port + 5}")
    edit(file, f"127.0.0.1:{routed.port}", f"127.0.0.1:{routed.port + 5}")
    edit(routed.config, "# peer_listen", "peer_listen")
    assert keygen(tmp_path / "scratch", "localhost:1").returncode == 0
    shutil.copy(tmp_path / "scratch/tls.key", rekeyed.directory)
    members = [rekeyed.directory / "member.toml", tmp_path / "scratch/member.toml"]
    edit(file, *(member.read_text().split("certificate")[1] for member in members))
    assert chain_id("--committee", file) == before

    with forwarding(routed.port + 5, to=routed.port):
        with Load(committee.nodes) as load:
            load.wait_receipts(5)
            for node in committee.nodes:
                node.stop()
                node.start()
                node.status()
            wait_linked(committee)
            load.wait_receipts(5)
        committee.check(load.receipts)


def test_client_port_with_tls_admits_only_its_authoritys_clients(make_committee, tmp_path):
    node = make_committee(validators=1)[0]

    def issue(kind, authority, directory, *options):
        where = ["--authority", tmp_path / authority, "--dir", directory]
        output(BOWHEAD, "credentials", kind, *where, *options)
        return directory

    for authority in ("ours", "theirs"):
        output(BOWHEAD, "credentials", "authority", "--dir", tmp_path / authority)
    server = issue("server", "ours", node.directory / "tls", "--host", "127.0.0.1")
    shop = issue("client", "ours", tmp_path / "shop", "--name", "Café/CN=x, O=y")
    stranger = issue("client", "theirs", tmp_path / "stranger", "--name", "shop")
    shutil.copy(shop / "ca.crt", stranger)
    edit(node.config, "client_listen =", 'client_tls = "tls"\nclient_listen =')
    node.start()

    def submit(text, *options, address=node.address):
        return bowhead("submit", "--node", address, *options, text).returncode

    wait_until(lambda: submit("admitted", "--tls", shop) == 0, "the client is admitted")
    assert submit("plaintext") == 1
    assert submit("stranger", "--tls", stranger) == 1
    assert submit("a server as a client", "--tls", server) == 1
    assert submit("other name", "--tls", shop, address=f"localhost:{node.port + 1}") == 1

    def stock_submit(text, *identity):
        files = [(shop / name).read_bytes() for name in ("ca.crt", *identity)]
        credentials = grpc.ssl_channel_credentials(*files)
        options = [("grpc.enable_http_proxy", 0)]
        with grpc.secure_channel(node.address, credentials, options) as channel:
            pb_grpc.LedgerStub(channel).Submit(pb.SubmitRequest(transactions=[text]), timeout=60)

    with pytest.raises(grpc.RpcError):
        stock_submit(b"no certificate")
    stock_submit(b"stock", "tls.key", "tls.crt")
    ledger = output(BOWHEAD, "tail", "--node", node.address, "--tls", shop)
    assert [line.split(" ", 2)[2] for line in ledger.splitlines()] == ['"admitted"', '"stock"']

"""Committees on separate hosts: by the deployment guide, and from what `bowhead deploy` writes."""

import json
import shutil
import threading
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import pytest
import yaml
from guide import guide
from harness import BOWHEAD, PATIENCE_SECONDS, wait_until
from hosts import Network
from programs import output


@pytest.fixture
def network(tmp_path):
    with ExitStack() as stack:
        network = Network(stack, tmp_path)
        yield network
    for host in network.hosts:
        if host.log.exists():
            print(f"--- {host.name}", *host.log.read_text().splitlines()[-25:], sep="\n")
    for store in list(tmp_path.rglob("data")):
        shutil.rmtree(store)


class Operator:
    """Types the guide's commands, for one validator."""

    def __init__(self, host, address):
        self.host = host
        self.address = address
        self.home = host.directory / host.name
        self.shell = ["env", f"NAME={host.name}", f"HOST={address}", "sh", "-ec"]

    def type(self, commands, on=None):
        return (on or self.host).output(*self.shell, commands)

    def start(self, command):
        self.process = self.host.start(*self.shell, f"exec {command}")

    def stop(self):
        self.process.terminate()
        assert self.process.wait(PATIENCE_SECONDS) == 0


class Client:
    """Calls validators with the command-line tools, and keeps each receipt."""

    def __init__(self, host, credentials):
        self.host = host
        self.credentials = credentials
        self.receipts = {}

    def call(self, command, address, *args):
        options = ["--node", f"{address}:7601", "--tls", str(self.credentials), "--json"]
        done = self.host.attempt("bowhead", command, *options, *args)
        assert done.returncode in (0, 1), done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    def wait_for(self, address, condition, what):
        wait_until(lambda: any(map(condition, self.call("status", address))), f"{address} {what}")

    def wait_ready(self, address):
        self.wait_for(address, lambda status: status["ready"], "is ready")

    def submit(self, address):
        """Returns the commit's index, or None if the outcome is unknown."""
        batch = [uuid.uuid4().hex for _ in range(20)]
        places = self.call("submit", address, "--timeout", "2s", "--hex", *batch)
        for transaction, place in zip(batch, places, strict=bool(places)):
            self.receipts[transaction] = (place["commit_index"], place["position"])
        return places[0]["commit_index"] if places else None

    def commit(self, address):
        return wait_until(lambda: self.submit(address), f"{address} gives a receipt")

    @contextmanager
    def load(self, addresses):
        stop = threading.Event()

        def run(own):
            while not stop.wait(0.2):
                self.submit(own[0])
                own.append(own.pop(0))

        with ThreadPoolExecutor() as pool:
            runs = [pool.submit(run, addresses[i::2]) for i in range(2)]
            try:
                yield
            finally:
                stop.set()
        for each in runs:
            each.result()

    def check(self, addresses):
        """All hold one whole ledger, which keeps every receipt and has no transaction twice."""
        last = max(self.commit(address) for address in addresses)
        ledgers = []
        for address in addresses:
            self.wait_for(address, lambda status: status["commit_index"] >= last, "catches up")
            assert self.call("status", address)[0]["equivocators"] == []
            pieces = self.call("tail", address, "--from", "1")
            ledgers.append([piece for piece in pieces if piece["index"] <= last])
        assert all(ledger == ledgers[0] for ledger in ledgers)
        places = [
            (transaction, (piece["index"], position))
            for piece in ledgers[0]
            for position, transaction in enumerate(piece["transactions"], piece["first_position"])
        ]
        assert max(Counter(transaction for transaction, _ in places).values()) == 1
        assert self.receipts.items() <= set(places)


def hold_ceremony(operators, office):
    """Steps 2 and 3, and the check of step 4."""
    [keygen], [genesis], [check, *_] = guide(2), guide(3), guide(4)
    members = office.directory / "members"
    members.mkdir()
    for operator in operators:
        operator.type(keygen)
        shutil.copy(operator.home / "member.toml", members / f"{operator.host.name}.toml")
    made = operators[0].type(genesis, on=office)
    assert "orcaella, n = 9, byzantine = 1, crash = 1" in made
    for operator in operators:
        shutil.copy(office.directory / "committee.toml", operator.home)
        assert "\n".join(operator.type(check).splitlines()[:2]) in made


def admit_clients(operators, office, shop, run):
    """Step 5."""
    authority, issue, configure, use = guide(5)
    operators[0].type(authority, on=office)
    shutil.move(office.directory / "shop", shop.directory)
    client = Client(shop, "shop")
    for operator in operators:
        operator.type(issue, on=office)
        shutil.move(office.directory / f"{operator.host.name}-tls", operator.home / "tls")
        operator.type(configure)
        operator.stop()
        operator.start(run)
    for operator in operators:
        client.wait_ready(operator.address)
    assert '"first order"' in operators[0].type(use, on=shop)
    return client


def test_nine_validators_set_up_by_the_guide_keep_every_receipt(network):
    hosts = [network.add(f"validator-{i}") for i in range(9)]
    addresses = [(host.name, host.ipv4, f"[{host.ipv6}]")[i % 3] for i, host in enumerate(hosts)]
    operators = [Operator(*pair) for pair in zip(hosts, addresses, strict=True)]
    office, shop = network.add("office"), network.add("shop")

    hold_ceremony(operators, office)
    _, run, use = guide(4)
    for operator in operators[:7]:
        operator.start(run)
    status = ["bowhead", "status", "--node", "127.0.0.1:7601"]
    wait_until(lambda: hosts[0].attempt(*status).returncode == 0, "the first validator answers")
    assert "committed at" in operators[0].type(use)
    for operator in operators[7:]:
        operator.start(run)
        wait_until(lambda host=operator.host: host.attempt(*status).returncode == 0, "it answers")
    client = admit_clients(operators, office, shop, run)

    with client.load(addresses):
        network.partition(hosts[7:])
        for address in addresses[:7]:
            client.commit(address)

        network.partition(hosts[4:])
        client.wait_for(addresses[0], lambda status: not status["ready"], "misses its quorum")
        assert client.submit(addresses[0]) is None

        network.heal()
        for address in addresses:
            client.commit(address)

        for operator in operators:
            operator.stop()
            operator.start(run)
            client.commit(operator.address)
    client.check(addresses)


def compose_containers(directory, network):
    """Yields a host and the arguments for each container, with its volumes copied to the host."""
    services = yaml.safe_load((directory / "compose.yaml").read_text())["services"]
    for name in services.keys() - {"prometheus", "grafana"}:
        host = network.add(name)
        for volume in services[name]["volumes"]:
            short = isinstance(volume, str)
            source, target = (
                volume.split(":")[:2] if short else (volume["source"], volume["target"])
            )
            shutil.copytree(directory / source, f"{host.directory}{target}")
        yield host, services[name]["command"]


def kubernetes_containers(directory, network):
    text = (directory / "bowhead.yaml").read_text() + (directory / "secrets.yaml").read_text()
    objects = {(each["kind"], each["metadata"]["name"]): each for each in yaml.safe_load_all(text)}
    for name in [name for kind, name in objects if kind == "StatefulSet"]:
        template = objects["StatefulSet", name]["spec"]["template"]
        selector = objects["Service", name]["spec"]["selector"]
        assert selector.items() <= template["metadata"]["labels"].items()
        host = network.add(name)
        [container] = template["spec"]["containers"]
        mounts = {m["name"]: host.directory / m["mountPath"][1:] for m in container["volumeMounts"]}
        for mount in mounts.values():
            mount.mkdir(parents=True)
        for volume in template["spec"]["volumes"]:
            if secret := volume.get("secret"):
                files = objects["Secret", secret["secretName"]]["stringData"]
            else:
                files = objects["ConfigMap", volume["configMap"]["name"]]["data"]
            for file, content in files.items():
                (mounts[volume["name"]] / file).write_text(content)
                (mounts[volume["name"]] / file).chmod(secret["defaultMode"] if secret else 0o644)
        yield host, container["args"]


@pytest.mark.parametrize(
    ("target", "containers"),
    [("compose", compose_containers), ("kubernetes", kubernetes_containers)],
)
def test_validators_commit_from_the_files_of_their_containers(
    network, tmp_path, target, containers
):
    committee, written = tmp_path / "net/committee.toml", tmp_path / "written"
    output(BOWHEAD, "genesis", "--dir", committee.parent)
    output(BOWHEAD, "deploy", target, "--committee", committee, "--dir", written)
    for host, args in list(containers(written, network)):
        host.start("bowhead", *(arg.removeprefix("/") for arg in args))
    Client(network.add("shop"), written / "client").check([f"bowhead-{i}" for i in range(4)])


def test_peers_follow_a_name_to_another_host_without_a_restart(network, tmp_path):
    written = tmp_path / "written"
    output(BOWHEAD, "genesis", "--dir", tmp_path / "net")
    committee = tmp_path / "net/committee.toml"
    output(BOWHEAD, "deploy", "compose", "--committee", committee, "--dir", written)
    hosts = [host for host, _ in compose_containers(written, network)]
    names = [host.name for host in hosts]
    client = Client(network.add("shop"), written / "client")
    new = network.add("new")
    run = ["bowhead", "run", "--config", "bowhead/config/node.toml"]
    [moving, *_] = [host.start(*run) for host in hosts]
    client.commit(names[0])

    moving.terminate()
    assert moving.wait(PATIENCE_SECONDS) == 0
    shutil.move(hosts[0].directory / "bowhead", new.directory)
    network.point(names[0], new)
    new.start(*run)
    client.check(names)

"""A committee as Prometheus and grpcurl see it."""

import json
import re
import urllib.error
import urllib.parse
import urllib.request

import pytest
import yaml
from harness import BOWHEAD, Load, background, wait_until
from programs import output, require

WEB = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Prometheus:
    def __init__(self, address):
        self.address = address

    def get(self, path, **parameters):
        url = f"http://{self.address}/api/v1/{path}?{urllib.parse.urlencode(parameters)}"
        with WEB.open(url, timeout=30) as reply:
            return json.load(reply)["data"]

    def query(self, expression):
        return self.get("query", query=expression)["result"]

    def scrapes(self, count):
        try:
            return len(self.query("up == 1")) == count
        except urllib.error.URLError:
            return False

    def rules(self):
        return [rule for group in self.get("rules")["groups"] for rule in group["rules"]]


@pytest.fixture
def stack(committee, tmp_path):
    directory = tmp_path / "stack"
    file = committee.directory / "committee.toml"
    output(BOWHEAD, "deploy", "compose", "--committee", file, "--dir", directory)
    return directory


@pytest.fixture
def prometheus(committee, stack):
    """Runs with the configuration from `deploy compose`, but faster and on loopback."""
    file = stack / "prometheus/prometheus.yml"
    config = yaml.safe_load(file.read_text())
    config["global"] = {"scrape_interval": "500ms", "evaluation_interval": "500ms"}
    config["scrape_configs"][0]["static_configs"] = [{"targets": [n.http for n in committee.nodes]}]
    file.write_text(yaml.safe_dump(config))
    server = Prometheus(f"127.0.0.1:{committee[0].port + 5}")
    options = [f"--config.file={file}", f"--web.listen-address={server.address}"]
    with background(require("prometheus"), *options, f"--storage.tsdb.path={stack / 'series'}"):
        wait_until(lambda: server.scrapes(4), "Prometheus scrapes every validator")
        yield server


def metrics_in(expression):
    bare = re.sub(r"\{.*?\}|\[.*?\]|\bby \(.*?\)|\w+\(", " ", expression)
    return set(re.findall(r"\b[a-z_]\w*", bare)) - {"and", "sum", "avg", "max"}


def test_dashboard_and_alerts_rest_on_metrics_that_exist(committee, stack, prometheus):
    dashboard = json.loads((stack / "grafana/dashboards/bowhead.json").read_text())
    targets = [target for panel in dashboard["panels"] for target in panel["targets"]]
    # Over a range, a tile would keep its last value through an outage.
    tiles = [panel for panel in dashboard["panels"] if panel["type"] == "stat"]
    assert {target.get("instant") for tile in tiles for target in tile["targets"]} == {True}
    committee[0].acknowledge("shop", committee[0].submit(b"first").index)
    with Load(committee.nodes[:1]):
        for target in targets:
            query = target["expr"].replace("$instance", ".+").replace("$__rate_interval", "1m")
            [series, *_] = wait_until(lambda q=query: prometheus.query(q), f"{query} has data")
            assert set(re.findall(r"{{(\w+)}}", target["legendFormat"])) <= series["metric"].keys()

    rules = prometheus.rules()
    assert len(rules) == (stack / "prometheus/alerts.yml").read_text().count("- alert:")
    known = set(prometheus.get("label/__name__/values"))
    for query in [target["expr"] for target in targets] + [rule["query"] for rule in rules]:
        assert set() < metrics_in(query) <= known, query
    variable = dashboard["templating"]["list"][1]["query"]
    metric, label = re.fullmatch(r"label_values\((\w+), (\w+)\)", variable).groups()
    assert len({series["metric"][label] for series in prometheus.query(metric)}) == 4

    def raised(name):
        [rule] = [rule for rule in prometheus.rules() if rule["name"] == name]
        return {alert["labels"]["instance"] for alert in rule["alerts"]}

    committee[3].kill()
    wait_until(lambda: raised("BowheadDown") == {committee[3].http}, "one validator is missed")
    others = {node.http for node in committee.up()}
    wait_until(lambda: raised("BowheadPeerDisconnected") == others, "its peers miss it")
    assert {rule["health"] for rule in prometheus.rules()} == {"ok"}


def test_grpcurl_lists_and_calls_the_api(make_committee):
    node = make_committee(validators=1).start()[0]

    def grpcurl(*words, data=None):
        request = ["-d", json.dumps(data)] if data else []
        return output("grpcurl", "-plaintext", *request, node.address, *words)

    assert {"bowhead.v1.Ledger", "grpc.health.v1.Health"} <= set(grpcurl("list").split())
    assert "rpc Subscribe" in grpcurl("describe", "bowhead.v1.Ledger")
    receipt = json.loads(grpcurl("bowhead.v1.Ledger/Submit", data={"transactions": ["aGVsbG8="]}))
    index = int(receipt["commitIndex"])
    assert node.ledger(index)[index].transactions == [b"hello"]
    assert int(json.loads(grpcurl("bowhead.v1.Ledger/GetStatus"))["commitIndex"]) >= index
    assert json.loads(grpcurl("grpc.health.v1.Health/Check")) == {"status": "SERVING"}

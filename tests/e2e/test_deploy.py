"""What `bowhead deploy` writes, as the programs that will read it see it."""

import json
import shutil
import stat
import subprocess

import pytest
import yaml
from harness import BOWHEAD, bowhead
from programs import output, require

AWKWARD = "a b: #\"'$HOME ${X} $$ %n {0} \\ é\n- privileged: true"
TARGETS = ["systemd", "compose", "kubernetes"]


def genesis(directory, *options):
    output(BOWHEAD, "genesis", "--dir", directory, *options)
    return directory / "committee.toml"


@pytest.fixture
def net(tmp_path):
    return genesis(tmp_path / "net")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def deploy(target, committee, directory, *options):
    return bowhead("deploy", target, "--committee", committee, "--dir", directory, *options)


def objects(file, kind):
    return [each for each in yaml.safe_load_all(file.read_text()) if each["kind"] == kind]


def test_units_are_valid_and_hardened(net, out, tmp_path):
    analyze = require("systemd-analyze")
    binary = tmp_path / "100%n ; {b} é/bowhead"
    binary.parent.mkdir()
    binary.symlink_to(BOWHEAD)
    net.write_text(net.read_text().replace("node-1", "Bob_2.x").replace(":7610", ":443"))
    assert deploy("systemd", net, out, "--binary", binary).returncode == 0
    units = sorted(out.glob("*.service"))
    assert ["CAP_NET_BIND_SERVICE" in unit.read_text() for unit in units] == [1, 0, 0, 0]

    # This also finds the binary. An unknown or malformed line is only a warning.
    verified = subprocess.run([analyze, "verify", *units], capture_output=True, text=True)
    assert verified.returncode == 0 and "bowhead" not in verified.stderr, verified.stderr
    output(analyze, "security", "--offline=true", "--threshold=20", units[0])


def test_compose_reads_awkward_paths_and_images_as_text(out, tmp_path):
    net = genesis(tmp_path / AWKWARD)
    assert deploy("compose", net, out, "--image", AWKWARD, "--base-port", 9000).returncode == 0
    config = output("docker-compose", "--project-directory", out, "config", "--format", "json")
    # Compose prints a literal $ as $$.
    services = json.loads(config.replace("$$", "$"))["services"]
    assert services.keys() == {"prometheus", "grafana", *(f"bowhead-{i}" for i in range(4))}
    for i in range(4):
        service = services[f"bowhead-{i}"]
        volumes = {volume["target"]: volume["source"] for volume in service["volumes"]}
        assert service["image"] == AWKWARD
        assert volumes["/bowhead/keys"] == volumes["/bowhead/state"] == f"{net.parent}/node-{i}"
        assert [int(port["published"]) - 10 * i for port in service["ports"]] == [9001, 9002]
    hosts = {port["host_ip"] for service in services.values() for port in service["ports"]}
    assert hosts == {"127.0.0.1"}


def test_prometheus_accepts_its_configuration_and_rules(net, out):
    assert deploy("compose", net, out).returncode == 0
    file = out / "prometheus/prometheus.yml"
    assert "rules found" in output("promtool", "check", "config", "--lint-fatal", file)
    [job] = yaml.safe_load(file.read_text())["scrape_configs"]
    assert job["static_configs"] == [{"targets": [f"bowhead-{i}:7602" for i in range(4)]}]


@pytest.mark.parametrize(("rule", "size", "ready"), [("orcaella", 9, 7), ("nemo-nemo", 5, 3)])
def test_disruption_budget_follows_the_fault_class(out, tmp_path, rule, size, ready):
    net = genesis(tmp_path / "net", "--rule", rule, "--validators", size)
    assert deploy("kubernetes", net, out).returncode == 0
    [budget] = objects(out / "bowhead.yaml", "PodDisruptionBudget")
    assert budget["spec"]["minAvailable"] == ready
    sets = [each["spec"] for each in objects(out / "bowhead.yaml", "StatefulSet")]
    assert [each["replicas"] for each in sets] == [1] * size
    covered = budget["spec"]["selector"]["matchLabels"].items()
    assert all(covered <= each["template"]["metadata"]["labels"].items() for each in sets)


def test_kubernetes_reads_awkward_images_and_namespaces_as_text(net, out):
    assert deploy("kubernetes", net, out, "--image", AWKWARD, "--namespace", "no").returncode == 0
    sets = objects(out / "bowhead.yaml", "StatefulSet")
    images = [each["spec"]["template"]["spec"]["containers"][0]["image"] for each in sets]
    assert images == [AWKWARD] * 4
    secrets = objects(out / "secrets.yaml", "Secret")
    assert {each["metadata"]["namespace"] for each in sets + secrets} == {"no"}


def test_keys_that_are_elsewhere_are_left_to_their_operator(net, out):
    shutil.rmtree(net.parent / "node-2")
    refused = deploy("compose", net, out)
    assert refused.returncode == 2 and "the keys of node-2 were not found" in refused.stderr
    assert "create secret generic bowhead-2-keys" in deploy("kubernetes", net, out).stdout
    names = {each["metadata"]["name"] for each in objects(out / "secrets.yaml", "Secret")}
    assert names == {"bowhead-client-port", "bowhead-0-keys", "bowhead-1-keys", "bowhead-3-keys"}


@pytest.mark.parametrize("elsewhere", ["data", "signed-round"])
def test_keys_that_have_run_are_not_started_without_their_stores(make_committee, out, elsewhere):
    committee = make_committee().start()
    committee.kill_all()
    for node in committee.nodes:
        (node.directory / elsewhere).rename(node.directory / "elsewhere")

    def is_refused(target):
        done = deploy(target, committee.directory / "committee.toml", out)
        return done.returncode == 2 and "has run before" in done.stderr and not out.exists()

    assert is_refused("kubernetes")
    # Compose uses the stores, if they are in place.
    assert is_refused("compose") == (elsewhere == "data")
    assert (out / "compose.yaml").exists() == (elsewhere != "data")


def test_monitoring_can_read_its_files_under_a_strict_umask(net, out):
    output(BOWHEAD, "deploy", "compose", "--committee", net, "--dir", out, umask=0o077)
    for path in [*out.glob("prometheus/**/*"), *out.glob("grafana/**/*")]:
        assert path.stat().st_mode & stat.S_IROTH and path.parent.stat().st_mode & stat.S_IXOTH
    assert {stat.S_IMODE(key.stat().st_mode) for key in out.rglob("*.key")} == {0o600}


def test_two_copies_of_a_key_are_refused(net, out):
    shutil.copytree(net.parent / "node-2", net.parent / "backup")
    refused = deploy("compose", net, out)
    assert refused.returncode == 2 and "hold the same key" in refused.stderr


@pytest.mark.parametrize("target", TARGETS)
def test_keys_stay_private_and_nothing_is_overwritten(net, out, target):
    assert deploy(target, net, out).returncode == 0
    files = {file: file.read_text() for file in out.rglob("*") if file.is_file()}
    secrets = ["PRIVATE KEY", *(key.read_text().strip() for key in net.parent.glob("*/*.key"))]
    for file, text in files.items():
        if any(secret in text for secret in secrets):
            assert stat.S_IMODE(file.stat().st_mode) == 0o600, file
    again = deploy(target, net, out)
    assert again.returncode == 2 and "never overwritten" in again.stderr
    assert files == {file: file.read_text() for file in out.rglob("*") if file.is_file()}


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("field", ["node-1", "127.0.0.1:7610"], ids=["name", "address"])
def test_markup_in_a_member_is_refused(net, out, target, field):
    net.write_text(net.read_text().replace(f'"{field}"', json.dumps(AWKWARD + field)))
    refused = deploy(target, net, out)
    assert refused.returncode == 2 and "committee.toml:" in refused.stderr
    assert not out.exists()


@pytest.mark.parametrize(
    ("target", "option", "value"),
    [
        ("systemd", "--binary", "bowhead"),
        ("systemd", "--binary", "/bin/true\nUser=root"),
        ("systemd", "--binary", '/bin/true" "$HOME'),
        ("compose", "--base-port", 65535),
        ("compose", "--retain", 8),
        ("compose", "--keys", "absent"),
        ("compose", "--image", ""),
        ("kubernetes", "--namespace", AWKWARD),
    ],
)
def test_unusable_option_is_named(net, out, target, option, value):
    refused = deploy(target, net, out, option, value)
    assert refused.returncode == 2 and option in refused.stderr
    assert not out.exists()

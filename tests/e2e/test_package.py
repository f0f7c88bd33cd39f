"""Bowhead installed away from its build."""

import json
import re

from harness import BOWHEAD, reserve_ports
from ledger_api import ROOT
from programs import output, require

BUILD = BOWHEAD.parent
VERSION = re.findall(r"project\(bowhead VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0]


def check_installed(prefix):
    assert output(prefix / "bin/bowhead", "--version") == f"bowhead {VERSION}\n"
    proto = "bowhead/v1/ledger.proto"
    assert (prefix / "include" / proto).read_text() == (ROOT / "proto" / proto).read_text()
    assert (prefix / "share/bowhead/alerts.yml").exists()


def test_cmake_installs_the_binary_and_the_api(tmp_path):
    output("cmake", "--install", BUILD, "--prefix", tmp_path)
    check_installed(tmp_path)


def test_testnet_runs_from_the_unpacked_package(tmp_path):
    require("dpkg-shlibdeps")
    output("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path)
    [package] = tmp_path.glob(f"bowhead_{VERSION}_*.deb")
    assert "librocksdb" in output("dpkg-deb", "--field", package, "Depends")
    output("dpkg-deb", "--extract", package, tmp_path / "root")
    check_installed(tmp_path / "root/usr")

    base, guard = reserve_ports()
    with guard:
        options = ["--base-port", base, "--duration", "2s", "--json"]
        lines = output(tmp_path / "root/usr/bin/bowhead", "testnet", *options, cwd=tmp_path)
    checked = json.loads(lines.splitlines()[-1])
    assert checked["event"] == "checked" and checked["agreeing"] == [0, 1, 2, 3]

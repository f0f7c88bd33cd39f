"""Other people's programs, with which tests check what Bowhead writes and serves."""

import os
import shutil
import subprocess
from typing import Any

import pytest
from harness import PATIENCE_SECONDS


def require(name: str) -> str:
    """Returns the program's path. Without it the test is skipped, or under CI fails."""
    path = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin:/sbin")
    if path is None and os.environ.get("BOWHEAD_REQUIRE_TOOLS") == "1":
        pytest.fail(f"{name} is not installed")
    return path or pytest.skip(f"{name} is not installed")


def output(*command: object, **options: Any) -> str:
    """Runs a command that must succeed, and returns what it printed."""
    name, *args = map(str, command)
    done = subprocess.run(
        [require(name), *args], capture_output=True, text=True, timeout=PATIENCE_SECONDS, **options
    )
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout

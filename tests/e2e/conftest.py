import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness")

from harness import Committee, background  # noqa: E402


@pytest.fixture
def make_committee(tmp_path):
    """Makes committees, as in `make_committee("--rule", "finwhale", validators=4).start()`.

    At the end it kills their nodes, deletes their stores and prints their logs, which pytest shows
    if the test failed.
    """
    made = []

    def make(*options, validators=4):
        made.append(Committee(tmp_path / f"committee-{len(made)}", *options, validators=validators))
        return made[-1]

    yield make
    for committee in made:
        committee.close()
        for node in committee.nodes:
            print(f"--- {node.directory}", *node.log().splitlines()[-40:], sep="\n")
            shutil.rmtree(node.data, ignore_errors=True)


@pytest.fixture
def committee(make_committee):
    """Four running validators with the default settings."""
    return make_committee().start()


@pytest.fixture
def move_to_memory(tmp_path):
    """Moves a node's store to a file system of this size in memory, and returns its root.

    It is mounted in a namespace of its own, which needs no privilege and ends with the test.
    """

    def move(node, size):
        point = tmp_path / f"disk-{node.id}"
        point.mkdir()
        script = 'mount -t tmpfs -o "size=$1" tmpfs "$0" && echo mounted && exec sleep infinity'
        command = ["unshare", "-rm", "sh", "-c", script, point, size]
        holder = holders.enter_context(background(*command, stdout=subprocess.PIPE))
        if not holder.stdout.readline():
            pytest.skip("this system allows no user namespace")
        root = Path(f"/proc/{holder.pid}/root{point}")
        node.data.symlink_to(shutil.move(node.data, root))
        return root

    with ExitStack() as holders:
        yield move

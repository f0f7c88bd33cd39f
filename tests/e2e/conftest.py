import shutil

import pytest

pytest.register_assert_rewrite("harness")

from harness import Committee  # noqa: E402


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

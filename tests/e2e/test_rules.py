"""Every commit rule on real processes, and who leads when a validator fails."""

import re

import pytest
from harness import Load, bowhead, wait_until

# The rule with its options, the smallest committee for that fault class, and f + c who are down.
COMMITTEES = [
    ("mysticeti --byzantine 1", 4, [0]),
    ("mahi-mahi --byzantine 1 --wave 4", 4, [1]),
    ("mahi-mahi --byzantine 1 --wave 5", 4, [2]),
    ("odontoceti --byzantine 1", 6, [3]),
    ("orcaella --byzantine 0 --crash 1", 4, [3]),
    ("orcaella --byzantine 1 --crash 1", 9, [0, 5]),
    ("nemo-nemo --crash 1", 3, [1]),
    ("finwhale --byzantine 1", 4, [2]),
    ("hydrozoan --byzantine 1 --crash 1", 6, [1, 2]),
    ("hydrozoan --byzantine 0 --crash 2", 5, [0, 3]),
    ("optimal-hydrozoan --byzantine 0 --crash 1", 3, [0]),
    ("optimal-hydrozoan --byzantine 1 --crash 1", 6, [0, 3]),
]


@pytest.mark.parametrize(("rule", "validators", "down"), COMMITTEES, ids=str)
def test_rule_commits_with_all_that_it_tolerates_down(make_committee, rule, validators, down):
    options = ["--rule", *rule.split(), "--interval", 16]
    committee = make_committee(*options, validators=validators).start(down=down)
    with Load(committee.up()) as load:
        # Past two changes of schedule.
        committee.up()[0].wait_rounds(50)
        load.wait_receipts(10)
    committee.check(load.receipts)


@pytest.mark.parametrize("fault", ["killed", "frozen"])
def test_failed_validator_leaves_the_rotation_and_returns(make_committee, fault):
    committee = make_committee("--interval", 16).start()
    victim = committee[2]
    fail, mend = (victim.kill, victim.start) if fault == "killed" else (victim.freeze, victim.thaw)
    with Load(committee.nodes) as load:
        committee[0].wait_for(lambda status: status.leaders > 1, "adds a leader")
        fail()
        out = committee[0].wait_for(lambda status: 2 in status.out_of_rotation, "removes 2")
        assert out.leaders <= 3
        committee[0].wait_logged("validator 2 leaves the rotation")
        shown = re.compile(r"leaders +[123] a round\nout of rotation +2\nlast change +\w")
        command = ["status", "--node", committee[0].address]
        wait_until(lambda: shown.search(bowhead(*command).stdout), "status shows who is out")
        load.wait_receipts(50)
        mend()
        victim.wait_ready()
        committee[0].wait_for(lambda status: 2 not in status.out_of_rotation, "takes 2 back")
        committee[0].wait_logged("validator 2 returns to the rotation")
    committee.check(load.receipts)

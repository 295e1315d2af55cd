import math
from collections import Counter

import pytest

from solver.search.scheduler import Contribution, Scheduler


def take_turns(scheduler, shares, turns, costs=None):
    work = Counter()
    for _ in range(turns):
        method = scheduler.choose(shares)
        cost = (costs or {}).get(method, 1)
        scheduler.charge(method, cost)
        work[method] += cost
    return work


def test_work_follows_the_shares_however_long_the_steps_are():
    work = take_turns(Scheduler(), {"long": 1, "short": 3}, 3000, {"long": 20})
    assert work["short"] / work["long"] == pytest.approx(3, rel=0.03)


def test_a_method_that_joins_late_has_saved_up_nothing():
    scheduler = Scheduler()
    take_turns(scheduler, {"early": 1}, 1000)
    assert take_turns(scheduler, {"early": 1, "late": 1}, 10) == {"early": 5, "late": 5}


def test_a_method_whose_share_grows_does_not_wait_off_its_old_debt():
    scheduler = Scheduler()
    take_turns(scheduler, {"minor": 0.001, "major": 1}, 2)
    assert take_turns(scheduler, {"minor": 1, "major": 1}, 10)["minor"] >= 4


def test_a_gain_is_recent_until_the_run_is_three_times_as_old():
    scheduler = Scheduler()
    scheduler.charge("a", 10)
    scheduler.credit("a", 4)
    scheduler.charge("b", 20)
    assert (scheduler.recent_gain("a"), scheduler.recent_gain("b")) == (4, 0)
    scheduler.charge("b", 1)
    assert scheduler.recent_gain("a") == 0


def test_merit_rises_with_improvements_and_falls_without():
    scheduler = Scheduler()
    take_turns(scheduler, {"lucky": 1, "idle": 1}, 20)
    scheduler.credit("lucky", 1)
    assert scheduler.merit("idle") < scheduler.merit("untried") == 1 < scheduler.merit("lucky")


def test_contributions_add_up_by_name_and_leave_out_methods_that_never_ran():
    scheduler = Scheduler()
    scheduler.credit("start", math.inf)
    scheduler.merit("untried")
    for method, work, gain in [(7, 2, 0.5), ("7", 3, 1), ("other", 1, 0)]:
        scheduler.charge(method, work)
        scheduler.credit(method, gain)
    assert scheduler.contributions() == [
        Contribution("7", 5, 1.5, 2),
        Contribution("other", 1, 0, 1),
        Contribution("start", 0, 0, 1),
    ]

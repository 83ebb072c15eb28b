"""The measure of growth runs at a small size, and tells a wrong power from the right one."""

import dataclasses

import numpy as np
import pytest

from bench import growth
from bench.growth import Cost
from bench.growth_cases import CASES


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.axis)
def test_every_case_goes_through_all_its_steps(case):
    steps = dict(growth.run_steps(case, max(3, case.usual // 100)))
    assert len(steps) == 1 + 4 * len(case.learners)
    assert all(step in steps for step in case.laws if step.split()[0] in ("read", *case.learners))


@pytest.mark.parametrize(
    ("law", "large", "met"),
    [
        ("n", Cost(12, 120), True),
        ("n", Cost(100, 100), False),
        ("n log n", Cost(100, 100), False),
        ("n²", Cost(100, 100), True),
        ("n²", Cost(1000, 100), False),
        ("n²", Cost(100, 1000), False),
    ],
)
def test_a_higher_power_misses(law, large, met):
    case = dataclasses.replace(CASES[0], laws={"read": law})
    assert growth.judge(case, "read", Cost(1, 10), large) == met


def test_memory_that_the_work_frees_again_is_seen():
    cost, _ = growth.measure(lambda: np.ones(5_000_000).sum())
    assert 35 < cost.megabytes < 60

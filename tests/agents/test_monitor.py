"""Noticing failures with no learned dynamics, for a gripper of any size."""

from itertools import pairwise

import numpy as np
import pytest

from agents.decision.monitor import Monitor
from maniegs.geometry.poses import matrix_to_pose
from tests.support.boxes import BLUE, CONFIG, box, pose, scene_of

CUBE, OTHER = box(0.015, 0.015, 0.015), box(0.02, 0.02, 0.02, at=(0, 0.17), colour=BLUE)


def failures(before, target, opens, after):
    monitor = Monitor(CONFIG, None)
    monitor.expect(before, np.array([*matrix_to_pose(target), opens, 1]))
    return " ".join(monitor.failures(after))


@pytest.mark.parametrize(("short", "noticed"), [(0.005, False), (0.025, True)])
def test_an_arm_that_did_not_arrive(short, noticed):
    after = scene_of([CUBE], gripper=pose(height=0.1 + short))
    assert ("stopped 25 mm" in failures(scene_of([CUBE]), pose(), 1, after)) == noticed


@pytest.mark.parametrize("travel", [0.025, 0.07])
@pytest.mark.parametrize(("opening", "noticed"), [(0.015, False), (0.0, True)])
def test_a_grasp_that_missed_or_slipped(travel, opening, noticed):
    around = pose(height=0.02)
    closed = scene_of([CUBE], gripper=around, is_open=False, opening=opening)
    assert ("empty" in failures(scene_of([CUBE], opening=travel), around, 0, closed)) == noticed
    holding = scene_of([CUBE], gripper=around, is_open=False, opening=0.015)
    lifted = scene_of([], gripper=pose(height=0.3), is_open=False, opening=opening)
    assert ("empty" in failures(holding, pose(height=0.3), 0, lifted)) == noticed


def test_fingers_that_close_in_free_space_are_no_failure():
    closed = scene_of([CUBE], gripper=pose(), is_open=False, opening=0.0)
    assert not failures(scene_of([CUBE]), pose(), 0, closed)


def test_what_is_pushed_may_move_and_what_is_left_alone_may_not():
    start, end = (pose(at=(x, 0), height=0.015) for x in (-0.06, 0.06))
    shut, pushed = {"is_open": False, "opening": 0.0}, box(0.015, 0.015, 0.015, at=(0.09, 0))
    before = scene_of([CUBE, OTHER], gripper=start, **shut)
    assert not failures(before, end, 0, scene_of([pushed, OTHER], gripper=end, **shut))
    assert "has moved" in failures(before, end, 0, scene_of([pushed], gripper=end, **shut))


def test_a_move_that_is_made_a_third_time():
    monitor, heights, noticed = Monitor(CONFIG, None), [0.1, 0.2] * 3, []
    for now, then in pairwise(heights):
        monitor.expect(
            scene_of([CUBE], gripper=pose(height=now)),
            np.array([*matrix_to_pose(pose(height=then)), 1, 1]),
        )
        noticed.append(bool(monitor.failures(scene_of([CUBE], gripper=pose(height=then)))))
    assert noticed == [False] * 4 + [True]

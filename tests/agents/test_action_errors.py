import pytest
import torch
from scipy.spatial.transform import Rotation

from agents.learning.action_errors import ActionTally
from agents.network.heads.prediction import Action
from maniegs.geometry.rigid import Pose

TILTED = Rotation.from_euler("xyz", [150, 20, 40], degrees=True)


def action(is_open, millimetres=0.0, degrees=0.0, axis="z"):
    turned = TILTED * Rotation.from_euler(axis, degrees, degrees=True)
    pose = Pose(
        position=torch.tensor([0.3, millimetres / 1000, 0.1]),
        rotation=torch.tensor(turned.as_matrix()).float(),
    )
    return Action(pose, torch.tensor([float(is_open), 0.0]))


def tallied(*steps):
    """Each step is a task, where the demo went in millimetres, its grip, and the policy's miss."""
    tally, was_open = ActionTally(), True
    for task, place, is_open, millimetres, *turn in steps:
        chosen = action(True, place + millimetres, *turn)
        tally.add(task, chosen, action(is_open, place), was_open)
        was_open = is_open
    return tally.figures()


def test_the_recorded_gripper_decides_which_steps_are_grasps_and_releases():
    rounds = [
        [("peg", 100, False, off, 2 * off), ("peg", 200, False, 70), ("cup", 0, True, 4, 23)]
        for off in range(11)
    ]
    figures = tallied(("peg", 0, True, 90), *(step for steps in rounds for step in steps))
    assert figures["samples"] == 34
    assert list(figures["grasps"].values()) == pytest.approx([11, 0.005, 0.009, 10, 18], rel=1e-3)
    assert list(figures["releases"].values()) == pytest.approx([11, 0.004, 0.004, 23, 23], rel=1e-3)
    assert figures["tasks"]["peg"]["releases"] is figures["tasks"]["cup"]["grasps"] is None


def test_fingers_that_open_on_the_spot_are_judged_by_the_move_that_led_there():
    figures = tallied(("peg", 0, False, 1), ("peg", 100, False, 7), ("peg", 101, True, 0))
    assert figures["releases"]["position_median_m"] == pytest.approx(0.007, rel=1e-3)


@pytest.mark.parametrize(
    ("degrees", "axis", "at_grasp"), [(175, "z", 5), (90, "z", 90), (175, "x", 175)]
)
def test_swapped_fingers_are_no_error_at_a_grasp_alone(degrees, axis, at_grasp):
    figures = tallied(("peg", 0, False, 0, degrees, axis), ("peg", 100, True, 0, degrees, axis))
    assert figures["grasps"]["rotation_median_deg"] == pytest.approx(at_grasp, abs=0.1)
    assert figures["releases"]["rotation_median_deg"] == pytest.approx(degrees, abs=0.1)
    assert figures["rotation_median_deg"] == pytest.approx(degrees, abs=0.1)

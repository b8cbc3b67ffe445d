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


def test_the_recorded_gripper_decides_which_steps_are_grasps_and_releases():
    tally = ActionTally()
    tally.add("peg", action(True, 90), action(True), was_open=True)
    for off in range(11):
        tally.add("peg", action(True, off, 2 * off), action(False), was_open=True)
    tally.add("peg", action(True, 70), action(False), was_open=False)
    tally.add("cup", action(False, 4, 23), action(True), was_open=False)
    figures = tally.figures()
    assert figures["samples"] == 14
    assert list(figures["grasps"].values()) == pytest.approx([11, 0.005, 0.009, 10, 18], rel=1e-3)
    assert list(figures["releases"].values()) == pytest.approx([1, 0.004, 0.004, 23, 23], rel=1e-3)
    assert figures["tasks"]["peg"]["releases"] is figures["tasks"]["cup"]["grasps"] is None


@pytest.mark.parametrize(
    ("degrees", "axis", "at_grasp"), [(175, "z", 5), (90, "z", 90), (175, "x", 175)]
)
def test_swapped_fingers_are_no_error_at_a_grasp_alone(degrees, axis, at_grasp):
    tally = ActionTally()
    tally.add("peg", action(False, 0, degrees, axis), action(False), was_open=True)
    tally.add("peg", action(True, 0, degrees, axis), action(True), was_open=False)
    figures = tally.figures()
    assert figures["grasps"]["rotation_median_deg"] == pytest.approx(at_grasp, abs=0.1)
    assert figures["releases"]["rotation_median_deg"] == pytest.approx(degrees, abs=0.1)
    assert figures["rotation_median_deg"] == pytest.approx(degrees, abs=0.1)

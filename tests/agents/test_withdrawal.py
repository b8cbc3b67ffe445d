from dataclasses import replace

import pytest
import torch

from agents.acting.limits import straightened
from agents.config import load_config
from agents.learning.transitions import keyframe_transitions
from agents.network.heads.prediction import Action
from maniegs.data.dataset import read_dataset
from maniegs.geometry.rigid import Pose


@pytest.mark.parametrize(
    ("around_the_lid", "travel", "stays_open", "expected"),
    [
        (True, [0.02, 0.01, -0.05], 1, [0, 0, -0.05]),
        (True, [0.2, 0, -0.05], 1, [0.2, 0, -0.05]),
        (True, [0.02, 0, -0.05], 0, [0.02, 0, -0.05]),
        (False, [0.02, 0, -0.05], 1, [0.02, 0, -0.05]),
    ],
)
def test_only_a_withdrawal_is_straightened(demos, around_the_lid, travel, stays_open, expected):
    grasp = keyframe_transitions(read_dataset(demos / "close_jar")[0], load_config("cpu"))[1]
    frame = grasp.now.frame
    if around_the_lid:
        frame = replace(frame, gripper=grasp.action.pose)
    target = frame.gripper @ Pose(torch.eye(3), torch.tensor(travel))
    action = straightened(Action(target, torch.tensor([stays_open, 0.0])), frame)
    torch.testing.assert_close(action.pose.position, frame.gripper.move(torch.tensor(expected)))

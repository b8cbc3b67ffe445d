import numpy as np
import pytest
import torch

from agents.config import load_config
from agents.learning.augment.grasps import missed, with_other_width
from agents.learning.transitions import keyframe_transitions
from maniegs.data.dataset import read_dataset


def steps_of(folder):
    return keyframe_transitions(read_dataset(folder)[0], load_config("cpu"))


@pytest.mark.parametrize(
    ("task", "expected"),
    [
        ("close_jar", ".Ghhhh"),
        ("open_drawer", "..."),  # the handle is thin
        ("slide_block_to_color_target", ".."),  # the fingers half close, on nothing
    ],
)
def test_grasps_are_found_in_real_demos(recordings, task, expected):
    steps = steps_of(recordings / "train" / task)
    assert "".join("G" if s.grasping else "h" if s.holding else "." for s in steps) == expected


def test_a_missed_grasp_leads_back_to_where_it_began(demos):
    (grasp,) = [step for step in steps_of(demos / "close_jar") if step.grasping]
    for seed in range(5):
        retry = missed(grasp, np.random.default_rng(seed))
        assert retry.now.frame.grip.tolist() == [0, 0]
        assert retry.now.frame.gripper.position[2] >= grasp.action.pose.position[2]
        assert torch.equal(retry.action.pose.position, grasp.now.frame.gripper.position)
        assert retry.action.flags[0] == 1


def test_fingers_that_hold_something_never_look_empty(demos):
    rng = np.random.default_rng(0)

    def widths(step):
        return {float(with_other_width(step, rng).now.frame.grip[1]) for _ in range(20)}

    opened, _, holding, *_ = steps_of(demos / "close_jar")
    assert len(widths(opened)) == 1
    assert len(widths(holding)) == 20
    assert min(widths(holding)) > 0.007
    assert min(widths(steps_of(demos / "open_drawer")[2])) == 0

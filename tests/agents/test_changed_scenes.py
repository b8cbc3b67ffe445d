"""Augmentations that hide or rearrange a frame's objects, on scenes of a few boxes."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
import torch
from agents.learning.augment.marks import aimed_elsewhere

from agents.config import load_config
from agents.learning.augment.occlusion import occluded
from agents.learning.frames import FrameInMemory
from agents.learning.transitions import Transition
from agents.network.heads.prediction import Action
from maniegs.gaussians import harmonics
from maniegs.gaussians.record import Gaussians
from maniegs.geometry.rigid import Pose
from maniegs.perception.frame import Cloud, Frame
from maniegs.perception.parts import Part

SCENE = load_config("cpu").scene
WHITE = (1, 1, 1)


def box(centre, half_sides, rgb, points=8):
    """Points and colours [N, 6] that fill a box, or a sheet if a side is 0."""
    steps = [torch.linspace(-half, half, points if half else 1) for half in half_sides]
    means = torch.cartesian_prod(*steps) + torch.tensor(centre)
    return torch.cat([means, torch.tensor(rgb).expand(len(means), 3)], 1)


def upright(position):
    return Pose(torch.eye(3), torch.tensor(position).float())


def frame_of(boxes, gripper=(0, 0, 1), opened=1):
    keys = torch.cat(boxes)
    ones = torch.ones(len(keys))
    quats, sh = torch.eye(4)[0] * ones[:, None], harmonics.from_rgb(keys[:, 3:])
    cloud = Cloud(Gaussians(keys[:, :3], quats, 0 * keys[:, :3], ones, sh), ones * Part.OBJECT)
    grip, eyes = torch.tensor([opened, 0.005]), torch.tensor([[2.0, 0, 0.2]])
    return Frame(cloud, keys.numpy(), ones.numpy(), upright(gripper), grip, eyes)


def test_a_handle_at_a_walls_edge_is_hidden_from_some_eyes_and_the_wall_from_none():
    wall = box((0.5, -0.2, 0.2), (0, 0.2, 0.2), WHITE, points=80)
    handle = box((0.2, 0, 0.2), (0, 0.005, 0.005), WHITE, points=2)
    frame, rng = frame_of([wall, handle]), np.random.default_rng(0)
    handles = set()
    for _ in range(12):
        seen = occluded(frame, rng)
        np.testing.assert_array_equal(seen.keys[:, :3], seen.objects.means)
        assert (seen.objects.means[:, 0] == 0.5).sum() == len(wall)
        handles.add(len(seen.keys) - len(wall))
    assert handles >= {0, 4}


def test_what_a_second_camera_sees_is_not_hidden_from_the_first():
    wall = box((0.5, 0, 0.2), (0, 0.3, 0.3), WHITE, points=120)
    frame, rng = (
        frame_of([wall, box((0.3, 0, 0.2), (0, 0.01, 0.01), WHITE)]),
        np.random.default_rng(0),
    )
    both = replace(frame, eyes=torch.tensor([[2.0, 0, 0.2], [-1, 0, 0.2]]))
    assert len(occluded(frame, rng).keys) == len(wall)
    assert len(occluded(both, rng).keys) == len(frame.keys)


def dragging(sentence, grasped=True):
    """Take a stick at (0.5, 0), carry it behind there as seen from the red mark, and push."""
    marks = [
        box((0.7, 0, 0), (0.04, 0.04, 0), (1, 0, 0)),
        box((0.5, 0.3, 0), (0.04, 0.04, 0), (0, 0, 1)),
    ]
    path = [(0.5, 0, 0.3), (0.5, 0, 0.1), (0.3, 0, 0.1), (0.6, 0, 0.1)]
    sticks = [path[1], *path[1:]] if grasped else [(0.9, 0.4, 0.1)] * 4
    frames = [
        FrameInMemory(frame_of([*marks, box(stick, (0, 0, 0), WHITE)], at, opened=at == path[0]))
        for at, stick in zip(path, sticks, strict=True)
    ]
    steps = []
    for step, (now, then) in enumerate(pairwise(frames)):
        action = Action(then.frame.gripper, torch.zeros(2))
        steps.append(Transition("", [sentence], step, step, now, then, action, False, False))
    return steps


def test_a_carry_turns_towards_the_newly_named_mark():
    _, carry, push = steps = dragging("drag it to the red mark")
    variants = aimed_elsewhere(steps, SCENE)
    assert list(variants) == [carry, push]
    (carried,), (pushed,) = variants.values()
    assert carried.instructions == pushed.instructions == ["drag it to the blue mark"]
    assert carried.now.frame is carry.now.frame

    after = pushed.now.frame
    for behind in (carried.action.pose.position, after.gripper.position, after.objects.means[-1]):
        torch.testing.assert_close(behind, torch.tensor([0.5, -0.2, 0.1]))
    # The blue mark is 10 cm farther than the red one, and so is the push's end.
    torch.testing.assert_close(pushed.action.pose.position, torch.tensor([0.5, 0.2, 0.1]))
    torch.testing.assert_close(pushed.action.pose.rotation[:, 0], torch.tensor([0.0, 1, 0]))
    assert after.objects.means[:-1].equal(push.now.frame.objects.means[:-1])


@pytest.mark.parametrize(
    ("sentence", "grasped"),
    [("to the red mark", False), ("to the lime mark", True), ("red onto blue", True)],
)
def test_only_a_grasped_thing_bound_for_one_visible_mark_is_turned(sentence, grasped):
    assert not aimed_elsewhere(dragging(sentence, grasped), SCENE)

"""Augmentations that hide or rearrange a frame's objects, on scenes of a few boxes."""

from dataclasses import replace

import numpy as np
import torch

from agents.learning.augment.made_demos import Bearings, rearranged, repainted
from agents.learning.augment.occlusion import occluded
from agents.learning.frames import FrameInMemory
from agents.learning.transitions import Transition
from agents.network.heads.prediction import Action
from maniegs.gaussians import harmonics
from maniegs.gaussians.record import Gaussians
from maniegs.geometry.box import Box
from maniegs.geometry.rigid import Pose
from maniegs.perception.frame import Cloud, Frame
from maniegs.perception.parts import Part

WORKSPACE = Box(np.array([0, -0.5, -0.1]), np.array([1, 0.5, 1.5]))
WHITE, RED = (1, 1, 1), (1, 0, 0)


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


def in_frame(pose, points):
    return (points - pose.position) @ pose.rotation


def reaching():
    """A step from afar to a red block's top, with a blue block beside it."""
    red, blue = (box((0.5, y, 0.02), [0.02] * 3, rgb) for y, rgb in ((0, RED), (0.15, (0, 0, 1))))
    now, action = (
        FrameInMemory(frame_of([red, blue])),
        Action(upright((0.5, 0, 0.04)), torch.ones(2)),
    )
    sample = Transition("", ["touch the red block"], 0, 0, now, now, action, False, False)
    return sample, Bearings(red[:, :3].double().numpy(), np.zeros((0, 3)), False, False)


def test_a_target_goes_with_its_own_body_alone_and_no_body_goes_into_another():
    (sample, bearings), rng, moved = reaching(), np.random.default_rng(0), set()
    for _ in range(30):
        made = rearranged(sample, bearings, WORKSPACE, np.pi, rng)
        (red, blue), (was_red, was_blue) = (
            e.now.frame.objects.means.chunk(2) for e in (made, sample)
        )
        torch.testing.assert_close(
            in_frame(made.action.pose, red), in_frame(sample.action.pose, was_red)
        )
        assert torch.cdist(red, blue).min() > 0.019
        assert made.now.frame.gripper.position.equal(sample.now.frame.gripper.position)
        moved.add((not red.allclose(was_red), not blue.allclose(was_blue)))
    assert moved - {(False, False)} == {(True, False), (False, True)}


def test_with_no_room_the_demo_stays_as_it_is():
    sample, bearings = reaching()
    tight = Box(np.array([0.48, -0.02, 0]), np.array([0.52, 0.17, 0.1]))
    assert rearranged(sample, bearings, tight, np.pi, np.random.default_rng(0)) is sample


def test_only_a_body_that_the_step_does_not_concern_is_repainted_and_never_as_named():
    (sample, bearings), rng = reaching(), np.random.default_rng(0)
    for _ in range(10):
        red, other = harmonics.to_rgb(repainted(sample, bearings, rng).now.frame.objects.sh).chunk(
            2
        )
        torch.testing.assert_close(red.mean(0), torch.tensor(RED).float())
        assert 0.3 < (other.mean(0) - red.mean(0)).norm() < 1

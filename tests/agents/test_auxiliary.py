from dataclasses import replace

import pytest
import torch
from scipy.spatial.transform import Rotation

from agents.paper.losses import chamfer_loss
from maniegs.equivariant.algebra import to_vectors
from maniegs.equivariant.block import LENGTH_UNIT
from maniegs.geometry.rigid import Pose
from maniegs.perception.frame import Cloud
from maniegs.perception.parts import Part
from maniegs.world_model.action import GripperMotion, lift_action
from maniegs.world_model.metrics import chamfer_distance
from tests.support.symmetry import assert_same, gaussians, motions, moved_points, normal


@pytest.mark.parametrize("angle", [0, 1e-7, 1, torch.pi])
def test_the_last_action_channel_carries_a_held_point_with_the_gripper(angle):
    turn = torch.tensor(Rotation.from_rotvec([0, 0.6 * angle, 0.8 * angle]).as_matrix())
    start, in_hand = motions(2), normal(2, 5, 3)
    target = Pose(turn @ start.rotation, normal(2, 3))
    points = moved_points(in_hand, start)
    held = lift_action(GripperMotion(start, target, torch.zeros(2)), points)[..., -1]
    assert_same(points + LENGTH_UNIT * to_vectors(held), moved_points(in_hand, target))


def test_chamfer_distance_is_the_mean_of_both_directions():
    first, second = normal(30, 3), normal(50, 3)
    distances = torch.cdist(first, second)
    expected = (distances.amin(0).mean() + distances.amin(1).mean()) / 2
    assert chamfer_distance(first.numpy(), second.numpy()) == pytest.approx(float(expected))


def test_the_chamfer_loss_matches_like_parts_and_ignores_padding():
    def cloud(*xs):
        means = torch.tensor([[[x, 0, 0] for x in xs]], dtype=torch.float64)
        parts = torch.tensor([[Part.HAND, Part.OBJECT, Part.NO_READING]])
        return Cloud(replace(gaussians(1, 3), means=means), parts)

    # The hand and the object swap places: as bare points the clouds would be equal.
    assert float(chamfer_loss(cloud(0, 1, 5), cloud(1, 0, 50))) == pytest.approx(1, abs=1e-4)

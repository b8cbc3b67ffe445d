import pytest
import torch
from scipy.spatial.transform import Rotation

from maniegs import Gaussians, InputError
from tests.support.symmetry import assert_same, gaussians, normal, rotations


def covariances(scene):
    axes = torch.tensor(Rotation.from_quat(scene.quats.numpy(), scalar_first=True).as_matrix())
    return axes @ torch.diag_embed(scene.scales**2) @ axes.mT


@pytest.mark.parametrize("turn", ["random", "none", "half"])
def test_a_rigid_motion_moves_means_and_covariances(turn):
    diagonal = {"none": [1.0, 1, 1], "half": [1.0, -1, -1]}.get(turn)
    rotation = torch.tensor(diagonal).double().diag() if diagonal else rotations()
    scene, shift = gaussians(20), normal(3)
    moved = scene.transformed(rotation.numpy(), shift.numpy())
    assert_same(moved.means, scene.means @ rotation.T + shift)
    assert_same(covariances(moved), rotation @ covariances(scene) @ rotation.T)


def test_a_wrong_shape_is_named():
    fields = vars(gaussians(5)) | {"opacities": torch.ones(5, 1)}
    with pytest.raises(InputError, match=r"opacities has shape \[5, 1\], expected \[5\]"):
        Gaussians(**fields)

from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.linalg import expm
from torch.nn.functional import normalize

from maniegs import lift
from maniegs.equivariant.algebra import to_coordinates
from maniegs.equivariant.lift import channels_to_sh
from maniegs.gaussians.harmonics import basis
from tests.support.symmetry import assert_same, gaussians, normal, rotations


@pytest.mark.parametrize("degree", range(4))
def test_every_channel_turns_by_one_law(degree):
    scene, rotation = gaussians(30, degree=degree), rotations()
    matrices, scalars = lift(scene)
    moved_matrices, moved_scalars = lift(scene.transformed(rotation, normal(3)))
    assert matrices.shape == (30, 5, 3, 3)
    assert_same(moved_matrices, rotation @ matrices @ rotation.T)
    assert_same(moved_scalars, scalars)


def test_colours_refitted_from_turned_samples_lift_to_turned_matrices():
    scene, rotation = gaussians(8, degree=2), rotations()
    directions = normalize(normal(300, 3), dim=-1)
    samples = basis(directions, 2) @ scene.sh
    refitted = torch.linalg.pinv(basis(directions @ rotation.T, 2)) @ samples
    colours = lift(replace(scene, sh=refitted))[0][:, 2:]
    assert_same(colours, rotation @ lift(scene)[0][:, 2:] @ rotation.T)


def test_the_lift_loses_neither_covariance_nor_colour():
    scene = gaussians(8, degree=2)
    matrices, _ = lift(scene)
    axes = scene.axes() * scene.scales[:, None]
    assert_same(torch.tensor(np.array([expm(m) for m in matrices[:, 1].numpy()])), axes @ axes.mT)
    assert_same(channels_to_sh(to_coordinates(matrices[:, 2:]), 2), scene.sh)


def test_a_round_gaussian_has_the_right_gradient():
    scene = gaussians(2)
    scales = torch.full((2, 3), 0.1, dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(lambda s: lift(replace(scene, scales=s))[0], scales)

import numpy as np
import pytest
import torch
from e3nn import o3
from scipy.special import sph_harm_y
from torch.nn.functional import normalize

from maniegs.gaussians import harmonics
from tests.support.symmetry import assert_same, gaussians, normal, rotations


def test_basis_is_scipys_with_the_signs_of_splat_files():
    directions = normalize(normal(50, 3), dim=-1)
    x, y, z = directions.numpy().T
    columns = []
    for degree in range(4):
        for order in range(-degree, degree + 1):
            values = sph_harm_y(degree, abs(order), np.arccos(z), np.arctan2(y, x))
            columns.append((values.imag if order < 0 else values.real) * (2**0.5 if order else 1))
    assert_same(harmonics.basis(directions, 3), torch.tensor(np.array(columns).T))


@pytest.mark.parametrize("degree", range(4))
def test_a_turned_scene_shows_each_colour_in_the_turned_direction(degree):
    scene, rotation = gaussians(6, degree=degree), rotations()
    directions = normalize(normal(200, 1, 3), dim=-1)
    turned = scene.transformed(rotation, normal(3))
    assert_same(
        harmonics.colours(turned.sh, directions @ rotation.T),
        harmonics.colours(scene.sh, directions),
    )


@pytest.mark.parametrize("degree", [1, 2, 3])
def test_each_band_turns_by_e3nns_wigner_matrix(degree):
    sh, rotation = normal(4, 16, 3), rotations()
    band = slice(degree**2, (degree + 1) ** 2)
    # e3nn's polar axis is y, and its harmonics lack the sign (-1)^m.
    axes = [1, 2, 0]
    signs = (-1.0) ** torch.arange(-degree, degree + 1, dtype=torch.float64)
    torch.set_default_dtype(torch.float64)
    try:
        wigner = o3.Irrep(degree, 1).D_from_matrix(rotation[axes][:, axes])
    finally:
        torch.set_default_dtype(torch.float32)
    expected = (signs[:, None] * wigner * signs) @ sh[:, band]
    assert_same(harmonics.rotate(sh, rotation)[:, band], expected)

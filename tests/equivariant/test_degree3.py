import torch

from maniegs.equivariant.degree3 import applied, degree3_between, lift_degree3
from maniegs.gaussians import harmonics
from tests.support.symmetry import assert_same, normal, rotations, turned


def turned_band(band, rotation):
    sh = torch.nn.functional.pad(band, (9, 0))[:, None, :, None]
    return harmonics.rotate(sh, rotation)[:, 0, 9:, 0]


def test_the_lift_keeps_everything_and_turns_by_conjugation():
    band, rotation = normal(6, 7), rotations(6)
    basis = torch.eye(9, dtype=torch.float64)[:, None, 4:].expand(9, 6, 5)
    wigner = turned(basis, rotation)[4:].movedim(0, 1)
    matrices = lift_degree3(band)
    assert_same(lift_degree3(turned_band(band, rotation)), wigner @ matrices @ wigner.mT)
    assert_same(matrices.flatten(1) @ matrices.flatten(1).T, band @ band.T)


def test_degree_3_passes_into_channels_and_back_under_one_law():
    band, rotation, (left, right) = normal(6, 7), rotations(6), normal(2, 9, 6)
    into = applied(lift_degree3(turned_band(band, rotation)), turned(left, rotation))
    assert_same(into, turned(applied(lift_degree3(band), left), rotation))
    back = degree3_between(turned(left, rotation), turned(right, rotation))
    assert_same(back, turned_band(degree3_between(left, right), rotation))

from itertools import product

import numpy as np
import torch
from scipy.spatial.transform import Rotation

from maniegs.geometry.angles import euler_angles, rotation_vectors
from tests.support.symmetry import assert_same, rotations


def test_rotation_vectors_match_scipys_from_no_turn_to_half_a_turn():
    axes = rotations(40)[..., 0].numpy()
    for angle in (0, 1e-9, 0.3, 2, np.pi - 1e-7):
        matrices = torch.tensor(Rotation.from_rotvec(angle * axes).as_matrix())
        np.testing.assert_allclose(rotation_vectors(matrices), angle * axes, atol=1e-12)


def test_euler_angles_match_scipys():
    matrices = rotations(200)
    assert_same(
        euler_angles(matrices), torch.tensor(Rotation.from_matrix(matrices).as_euler("xyz"))
    )


def test_euler_angles_give_the_rotation_back_where_two_axes_coincide():
    locked = Rotation.from_euler("xyz", list(product([0, 40], [-90, 90], [0, -130])), degrees=True)
    angles = euler_angles(torch.tensor(locked.as_matrix(), dtype=torch.float32))
    assert (Rotation.from_euler("xyz", angles) * locked.inv()).magnitude().max() < 1e-6

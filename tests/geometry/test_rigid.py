import numpy as np
import torch
from scipy.spatial.transform import Rotation

from maniegs.geometry.poses import transform_points
from maniegs.geometry.rigid import matrix_to_wxyz


def test_quaternions_are_scipys_even_for_half_turns():
    axes = Rotation.random(20, 0).apply([1, 0, 0])
    exact = Rotation.from_rotvec(np.pi * np.vstack([np.zeros(3), np.eye(3), axes]))
    rotations = Rotation.concatenate([exact, Rotation.random(200, 1)])
    expected = rotations.as_quat(scalar_first=True)
    expected *= np.sign(np.take_along_axis(expected, abs(expected).argmax(1)[:, None], 1))
    found = matrix_to_wxyz(torch.tensor(rotations.as_matrix()).view(2, -1, 3, 3))
    np.testing.assert_allclose(found.flatten(0, 1), expected, atol=1e-12)


def test_points_of_any_shape_are_moved_one_by_one():
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(4, 4))
    for shape in [(), (0,), (3,), (4, 5)]:
        points = rng.normal(size=(*shape, 3))
        moved = transform_points(matrix, points)
        assert moved.shape == points.shape
        for index in np.ndindex(shape):
            np.testing.assert_allclose(moved[index], (matrix @ [*points[index], 1])[:3])

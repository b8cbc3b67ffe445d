"""Random inputs in float64, and the law by which matrix channels turn."""

import torch
from scipy.spatial.transform import Rotation

from maniegs import Gaussians
from maniegs.equivariant.algebra import to_coordinates, to_matrices
from maniegs.equivariant.block import Tokens
from maniegs.geometry.rigid import Pose

TOLERANCE = 1e-9


def normal(*shape):
    return torch.randn(*shape, dtype=torch.float64)


def uniform(low, high, *shape):
    return low + (high - low) * torch.rand(*shape, dtype=torch.float64)


def rotations(*shape):
    matrices = Rotation.from_quat(normal(*shape, 4).reshape(-1, 4).numpy()).as_matrix()
    return torch.tensor(matrices).reshape(*shape, 3, 3)


def motions(*shape, reach=1.0):
    return Pose(rotations(*shape), reach * normal(*shape, 3))


def gaussians(*shape, degree=3, reach=1.0, scales=(0.01, 0.2)):
    return Gaussians(
        means=reach * normal(*shape, 3),
        quats=normal(*shape, 4),
        scales=uniform(*scales, *shape, 3),
        opacities=uniform(0.05, 0.98, *shape),
        sh=0.5 * normal(*shape, (degree + 1) ** 2, 3),
    )


def turned(channels, rotation):
    """M -> R M Rᵀ on channels [9, B, ...], with one rotation [B, 3, 3] a sample."""
    matrices = torch.einsum("bij,b...jk,blk->b...il", rotation, to_matrices(channels), rotation)
    return to_coordinates(matrices)


def moved_points(points, motion):
    return points @ motion.rotation.mT + motion.position[:, None]


def moved_tokens(tokens, motion):
    return Tokens(
        scalars=tokens.scalars,
        channels=turned(tokens.channels, motion.rotation),
        positions=moved_points(tokens.positions, motion),
        up=motion.turn(tokens.up),
    )


def shaken(module):
    """In float64, and with no weight at zero: a gate that starts closed would hide any fault."""
    with torch.no_grad():
        for weights in module.double().parameters():
            weights += 0.05 * torch.randn_like(weights)
    return module


def assert_same(actual, expected, tolerance=TOLERANCE):
    assert expected.abs().max() > 1e-4, "the comparison would hold for any code"
    torch.testing.assert_close(actual, expected, atol=tolerance, rtol=0)

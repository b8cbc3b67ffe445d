"""Angles of rotations, without roma's branches: choosing one makes the host wait for a GPU."""

import torch
from torch import Tensor
from torch.nn.functional import normalize


def rotation_vectors(rotations: Tensor) -> Tensor:
    """Axis times angle [..., 3], of at most half a turn."""
    trace = rotations.diagonal(dim1=-2, dim2=-1).sum(-1, keepdim=True)
    skew = rotations - rotations.mT
    sines = torch.stack([skew[..., 2, 1], skew[..., 0, 2], skew[..., 1, 0]], -1)
    identity = torch.eye(3, dtype=trace.dtype, device=trace.device)
    squares = rotations + rotations.mT + (1 - trace[..., None]) * identity
    # Each row is the quaternion times one of its own entries. The largest is the most exact.
    upper = torch.cat([squares, sines[..., None]], -1)
    rows = torch.cat([upper, torch.cat([sines, 1 + trace], -1)[..., None, :]], -2)
    best = rows.diagonal(dim1=-2, dim2=-1).argmax(-1)
    axis, w = rows.take_along_dim(best[..., None, None], -2)[..., 0, :].split([3, 1], -1)
    angle = 2 * torch.atan2(axis.norm(dim=-1, keepdim=True), w.abs())
    return torch.where(w < 0, -angle, angle) * normalize(axis, dim=-1, eps=1e-30)


def euler_angles(rotations: Tensor) -> Tensor:
    """Turns [..., 3] about the fixed x, y and z axes, in that order."""
    last = rotations[..., 2, :]
    roll = torch.atan2(last[..., 1], last[..., 2])
    pitch = torch.atan2(-last[..., 0], torch.hypot(last[..., 1], last[..., 2]))
    # From what the roll leaves, so that the two still add up where the pitch is a quarter turn.
    side = rotations[..., 1] * roll.cos()[..., None] - rotations[..., 2] * roll.sin()[..., None]
    return torch.stack([roll, pitch, torch.atan2(-side[..., 0], side[..., 1])], -1)

"""The dynamics' input: each body that an action concerns, and what geometry proposes for it."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.spatial import KDTree
from torch import Tensor

from maniegs.base.arrays import Array
from maniegs.base.records import TensorRecord
from maniegs.geometry.poses import transform_points
from maniegs.geometry.rigid import Pose
from maniegs.world_model.action import GripperMotion
from maniegs.world_model.contact import Push, push, support_under, sweep
from maniegs.world_model.state import Command, State

SCALARS = 24

_NEAR = 0.015  # metres. A body that nothing comes so close to stays where it is
_AROUND = 0.25  # metres, within which much else suggests that a body is part of it
_PROBES = 400


@dataclass(frozen=True, eq=False)
class ContactFeatures(TensorRecord):
    """A body and an action. Vectors are in metres and radians."""

    motion: GripperMotion
    up: Tensor  # [..., 3]
    middle: Tensor  # [..., 3]
    shape: Tensor  # [..., 3, 3], the covariance of its Gaussians' places
    facing: Tensor  # [..., 3, 3], the mean outer product of their normals
    push_shift: Tensor  # [..., 3]
    push_spin: Tensor  # [..., 3]
    drag: Tensor  # [..., 3], the gripper's level travel after their first contact
    fall: Tensor  # [..., 3], from where the gripper leaves it, to what is beneath
    scalars: Tensor  # [..., SCALARS], invariant. The first is 1 if it is held


def contacts(
    state: State, command: Command, outline: tuple[Array, Array]
) -> list[tuple[Array, ContactFeatures]]:
    """The bodies that are held or approached, each with its Gaussians' indices."""
    path = sweep(state, command, outline)
    swept = path[::2].reshape(-1, 3)
    found = []
    for members in state.bodies:
        points = state.points[members]
        middle = points.mean(0)
        radius = np.linalg.norm(points[:, :2] - middle[:2], axis=1).max() + _NEAR
        close = swept[swept[:, 2] < points[:, 2].max() + _NEAR]
        close = close[np.square(close[:, :2] - middle[:2]).sum(1) < radius**2]
        if len(close) or state.held[members[0]]:
            found.append((members, _features(state, command, members, path, close)))
    return found


def _features(
    state: State, command: Command, members: Array, path: Array, close: Array
) -> ContactFeatures:
    points, hand, held = state.points[members], state.hand, state.held[members[0]]
    others, lowest = np.delete(state.points, members, 0), points[:, 2].min()
    support = support_under(points, others, state.floor)
    pushed, height, gap = Push(np.zeros(3), 0.0, 0.0, 0.0), 0.0, 0.0
    if held:
        carried = transform_points(command.target @ np.linalg.inv(hand.pose), points)
        height = carried[:, 2].min() - support_under(carried, others, state.floor)
    else:
        pushed = push(points, state.normals[members], min(support, lowest), path)
        gap = KDTree(points).query(close[:: len(close) // _PROBES + 1])[0].min()
    whole = np.isin(state.segments.components, state.segments.components[members])
    offsets, normals = points - points.mean(0), state.normals[members]
    travel = command.target[:3, 3] - hand.tip
    lengths = [gap, pushed.pressed, lowest - support, height, np.linalg.norm(pushed.shift)]
    heading = travel / (np.linalg.norm(travel) + 0.01)
    along = heading @ hand.pose[:3, :3]
    heights = np.array([lowest, points[:, 2].max()]) - state.floor
    scalars = [
        held,
        hand.is_open,
        command.opens,
        command.direct,
        state.held.any(),
        np.log1p(np.sum(np.linalg.norm(others - points.mean(0), axis=1) < _AROUND)) / 4,
        pushed.left,
        *np.abs(along[:2]),
        along[2],
        heading[2],
        state.segments.large[members].mean(),
        np.log(np.linalg.norm(offsets, axis=1).max() / 0.05 + 0.2),
        np.log(len(members)) / 4,
        np.log(whole.sum() / len(members)) / 2,
        *np.tanh(np.array(lengths) / 0.02),
        *np.tanh(heights / 0.1),
        np.tanh(heights[1] / 0.02),
        np.tanh((points[:, 2].max() - lowest) / 0.05),
    ]
    start, target = (Pose.from_matrix(_tensor(pose)) for pose in (hand.pose, command.target))
    return ContactFeatures(
        motion=GripperMotion(start, target, _tensor(command.opens)),
        up=_tensor([0, 0, 1]),
        middle=_tensor(points.mean(0)),
        shape=_tensor(offsets.T @ offsets / len(members)),
        facing=_tensor(normals.T @ normals / len(members)),
        push_shift=_tensor(pushed.shift),
        push_spin=_tensor([0, 0, pushed.yaw]),
        drag=_tensor(pushed.left * travel * [1, 1, 0]),
        fall=_tensor([0, 0, -(height if command.opens else min(height, 0))]),
        scalars=_tensor(scalars),
    )


def _tensor(values: object) -> Tensor:
    return torch.from_numpy(np.array(values, dtype=np.float32))

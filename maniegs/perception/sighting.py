"""Measuring where a camera sees the robot, against where the robot's own state puts it.

The boxes and capsules that describe a robot are loose, so neither is fitted to the depth. What is
precise of any arm is that its joints' housings are round, and that its fingers end.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from maniegs.base.arrays import Array
from maniegs.data.observation import Observation, View, finger_opening, is_open
from maniegs.geometry.depth import project
from maniegs.geometry.poses import transform_points
from maniegs.perception.base_frame import gripper_in_base
from maniegs.perception.config import SceneConfig
from maniegs.robots.arm import Arm

# Lengths are metres.
_RISES, _ASIDES = np.linspace(-0.04, 0.04, 21), np.linspace(-0.021, 0.021, 7)
_RADIUS_STEP, _RADII = 0.003, range(6, 30)  # that a joint's housing may have, in such steps
_SLICE, _SLICES = 0.015, 16  # along its axis, each with a radius of its own
_RIVAL_DISTANCE, _RIVAL_RATIO = 0.018, 1.7  # a peak must beat all that lie so far off, by so much
_FEWEST_POINTS, _MOST_POINTS = 40, 250

_FINGER_ROOM = 0.045  # beside where the fingers should be, in which they are looked for
_SEARCHED = (-0.15, 0.3)  # along the direction of approach
_EDGE_ON_COSINE = 0.75  # from there, sparse pixels on the palm's edge look like prongs
_HIDDEN_LENGTH = 0.08  # of the hand, beyond which a thing is no part of it
_TIP_LENGTH, _TIP_WIDTH, _GAP = 0.018, 0.03, 0.02


class Fingertips(NamedTuple):
    offset: Array  # [3], from where they should end to where they do, in the gripper's frame
    opening: float  # from their middle to each


def robot_rise(
    points: Array, view: View, pose: Array, observation: Observation, config: SceneConfig
) -> float | None:
    """How much too high the camera at `pose` sees the robot, if its raised `points` tell."""
    if tips := seen_fingertips(points, view, pose, observation, config):
        return float(gripper_in_base(observation)[2, :3] @ tips.offset)
    joints = observation.get("joint_positions")
    return None if joints is None else _arm_rise(points, config.robot_arm, joints)


def seen_fingertips(
    points: Array, view: View, pose: Array, observation: Observation, config: SceneConfig
) -> Fingertips | None:
    """Two thin prongs about the gripper's axis, with nothing between them or beyond them."""
    gripper, opening = gripper_in_base(observation), finger_opening(observation)
    ray = gripper[:3, 3] - pose[:3, 3]
    is_edge_on = abs(ray @ gripper[:3, 1]) > _EDGE_ON_COSINE * np.linalg.norm(ray)
    if config.finger_high is None or not is_open(observation) or is_edge_on:
        return None
    own = transform_points(np.linalg.inv(gripper), points)
    own = own[(np.abs(own[:, :2]) < [_FINGER_ROOM, opening + _FINGER_ROOM]).all(1)]
    along = np.sort(own[(_SEARCHED[0] < own[:, 2]) & (own[:, 2] < _SEARCHED[1]), 2])
    gaps = np.diff(along, prepend=_SEARCHED[0], append=np.inf)
    attached = np.logical_and.accumulate(gaps[:-1] < _HIDDEN_LENGTH)
    for end in along[attached & (gaps[1:] > _GAP)]:
        tips = own[(end - _TIP_LENGTH < own[:, 2]) & (own[:, 2] <= end)]
        left = tips[:, 1] > (tips[:, 1].min() + tips[:, 1].max()) / 2
        if min(left.sum(), (~left).sum()) < 2:
            continue
        prongs = tips[left], tips[~left]
        between = prongs[0][:, 1].min() - prongs[1][:, 1].max()
        if between < _GAP or max(np.ptp(each[:, :2], axis=0).max() for each in prongs) > _TIP_WIDTH:
            continue
        last = np.array([[*each[:, :2].mean(0), end] for each in prongs])
        empty = np.vstack([last + np.array([0, 0, _GAP]), last.mean(0) - [0, 0, _TIP_LENGTH / 2]])
        if _sees_past(transform_points(gripper, empty), view, pose):
            return Fingertips(last.mean(0) - [0, 0, config.finger_high[2]], between / 2)
    return None


def _sees_past(points: Array, view: View, pose: Array) -> bool:
    pixels = np.round(project(points, view["intrinsics"], pose))
    if not ((pixels >= 0) & (pixels < view["depth"].shape[::-1])).all():
        return False
    columns, rows = pixels.astype(int).T
    depths = transform_points(np.linalg.inv(pose), points)[:, 2]
    return bool((view["depth"][rows, columns] > depths).all())


def _arm_rise(points: Array, arm: Arm, joints: Array) -> float | None:
    """A Hough transform: under the right shift, each slice of a housing has one radius."""
    shifts = np.array(list(product(_ASIDES, _ASIDES, _RISES)))
    roundness, count, rings = np.zeros(len(shifts)), 0, _RADII.stop + 1
    for origin, axis in _level_joints(arm, np.asarray(joints, dtype=np.float64)):
        slices = np.floor((points - origin) @ axis / _SLICE + _SLICES / 2).astype(int)
        across = np.cross(points - origin, axis) / _RADIUS_STEP
        near = (slices >= 0) & (slices < _SLICES) & (np.linalg.norm(across, axis=1) < 1.2 * rings)
        every = near.sum() // _MOST_POINTS + 1
        radii = cdist(np.cross(shifts, axis) / _RADIUS_STEP, across[near][::every]).astype(int)
        rows = np.arange(len(shifts))[:, None] * _SLICES + slices[near][::every]
        cells = rows * rings + np.minimum(radii, rings - 1)
        votes = np.bincount(cells.ravel(), minlength=len(shifts) * _SLICES * rings)
        votes = votes.reshape(len(shifts), _SLICES, rings)[..., _RADII.start : _RADII.stop]
        roundness += np.square((votes[..., 1:] + votes[..., :-1]).max(-1)).sum(-1)
        count += near.sum()
    rise = shifts[roundness.argmax(), 2]
    rival = roundness[np.abs(shifts[:, 2] - rise) > _RIVAL_DISTANCE].max()
    is_clear = count >= _FEWEST_POINTS and roundness.max() > _RIVAL_RATIO * rival
    return float(rise) if is_clear else None


def _level_joints(arm: Arm, joints: Array) -> Iterator[tuple[Array, Array]]:
    """A point and the direction of each axis that is level enough to show a change of height."""
    frames = arm.frames(joints)
    for radian in np.eye(len(joints)):
        turns = arm.frames(joints + radian)[:, :3, :3] @ frames[:, :3, :3].swapaxes(1, 2)
        axes = Rotation.from_matrix(turns).as_rotvec()
        first = np.linalg.norm(axes, axis=1) > 0.5
        if first.any() and abs(axes[first][0, 2]) < 0.6:
            yield frames[first][0, :3, 3], axes[first][0]

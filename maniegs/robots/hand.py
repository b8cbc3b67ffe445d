"""A gripper as its URDF describes it: where its fingertips meet, and how far they part."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError
from maniegs.geometry.poses import pose_to_matrix, rigid_matrix, transform_points
from maniegs.robots.shapes import points_on
from maniegs.robots.urdf import read_spec

# Lengths are metres.
_SPACING, _TIP, _PAD = 0.002, 0.006, 0.008  # the last is from a finger's end to where it holds
_BESIDE_FIXED = 0.015  # from a fixed finger to the middle of a thing of the usual size


@dataclass(frozen=True, eq=False)
class HandShape:
    link: str  # the arm's last
    points: Array  # [N, 3] in that link's frame: itself and all beyond it, with the fingers shut
    # These are known only if one or two fingers are jointed straight to the hand.
    tool: Array | None = None  # [4, 4], the fingertips in that frame
    width: float = 0.0  # between open fingers
    fixed_finger: float | None = None  # along the tool's y, if only the other one moves


def measure_hand(name: str, joints: int, beside: Path = Path()) -> HandShape:
    """The hand is all that the last of the arm's `joints` moves."""
    path, _, spec, _ = read_spec(name, beside)
    last = _last_link(path, spec, joints)
    bodies = list(_beyond(last, np.eye(4), ()))
    parts = [transform_points(p, points_on(path, spec, b.geoms, _SPACING)[0]) for b, p, _ in bodies]
    fingers = {moved for *_, moved in bodies if moved}
    whole = np.concatenate(parts)
    if not (len(fingers) in (1, 2) and all(len(each) == 1 for each in fingers)):
        return HandShape(last.name, whole)
    axis = last.joints[0].axis / np.linalg.norm(last.joints[0].axis)
    axis = axis * np.sign((whole @ axis).sum())

    shut = [part for part, (*_, moved) in zip(parts, bodies, strict=True) if not moved]
    tips, ways = list[Array](), list[Array]()
    for body, pose, moved in bodies:
        own = [p for p, (*_, other) in zip(parts, bodies, strict=True) if other == moved]
        if body.joints and moved:
            if not len(points := np.concatenate(own)):
                return HandShape(last.name, whole)
            closed, tip, way = _finger(body.joints[0], pose, points, axis)
            shut, tips, ways = [*shut, closed], [*tips, tip], [*ways, way]
    points, across = np.concatenate(shut), ways[0] - (ways[0] @ axis) * axis
    across /= np.linalg.norm(across)
    ends = points[points @ axis > (points @ axis).max() - _TIP]
    middle = np.mean(np.quantile(ends, [0.02, 0.98], axis=0), 0)
    middle += axis * ((points @ axis).max() - _PAD - middle @ axis)
    fixed = -_BESIDE_FIXED if len(tips) == 1 else None
    tool = rigid_matrix(
        np.column_stack([np.cross(across, axis), across, axis]), middle - (fixed or 0) * across
    )
    return HandShape(last.name, points, tool, float(np.linalg.norm(ways, axis=1).sum()), fixed)


def _last_link(path: Path, spec: mujoco.MjSpec, joints: int) -> mujoco.MjsBody:
    found = [
        b
        for b, _, moved in _beyond(spec.worldbody, np.eye(4), ())
        if b.joints and len(moved) == joints
    ]
    if len(found) != 1:
        raise InputError(f"{path}: has no single chain of {joints} joints, as the recordings have")
    return found[0]


def _beyond(
    body: mujoco.MjsBody, pose: Array, moved: tuple[str, ...]
) -> Iterator[tuple[mujoco.MjsBody, Array, tuple[str, ...]]]:
    """It and each body after it, with its pose at zero and the joints between them."""
    yield body, pose, moved
    for child in body.bodies:
        own = pose @ pose_to_matrix(np.append(child.pos, np.roll(child.quat, -1)))
        yield from _beyond(child, own, (*moved, *(joint.name for joint in child.joints)))


def _finger(
    joint: mujoco.MjsJoint, pose: Array, points: Array, axis: Array
) -> tuple[Array, Array, Array]:
    """Its points when shut, its tip then, and that tip's way as it opens, laid out straight."""
    own_axis, slides = (
        joint.axis / np.linalg.norm(joint.axis),
        joint.type == mujoco.mjtJoint.mjJNT_SLIDE,
    )

    def motion(position: float) -> Array:
        turn = Rotation.from_rotvec(own_axis * position * (not slides)).as_matrix()
        return pose @ rigid_matrix(turn, own_axis * position * slides) @ np.linalg.inv(pose)

    reach = points @ axis if slides else np.linalg.norm(points - pose[:3, 3], axis=1)
    tip = points[reach > reach.max() - _TIP].mean(0)
    closed, opened = sorted(
        joint.range,
        key=lambda at: np.linalg.norm(np.cross(transform_points(motion(at), tip), axis)),
    )
    start, next_ = (
        transform_points(motion(closed + s * (opened - closed)), tip) for s in (0, 1e-3)
    )
    return transform_points(motion(closed), points), start, (next_ - start) / 1e-3

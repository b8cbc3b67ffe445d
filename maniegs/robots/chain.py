"""An arm as a URDF describes it: a chain of links, with joint limits and boxes around them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial.transform import Rotation

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError
from maniegs.base.settings import check_choice
from maniegs.geometry.poses import pose_to_matrix, rigid_matrix, transform_points
from maniegs.robots.reach import REACHED, Joints, nearest_joints

_RESTARTS = 12
_PLAY = 0.02  # radians between a mimic joint and what its leader asks for
_BETTER = 0.8  # the share of the error at which another way to bend the arm is preferred


@dataclass(frozen=True)
class ChainLink:
    """Poses are x, y, z, qx, qy, qz, qw."""

    name: str
    origin: list[float]  # the pose in the frame of the link before, with the joint at 0
    joint: str  # fixed, revolute or prismatic
    axis: list[float]  # a unit vector in the link's own frame
    limits: list[float] | None  # the lowest and highest position of the joint
    boxes: list[list[float]]  # each one's pose in the link's frame, then its three half sizes
    # For a joint that follows another: that one's place among the moving links, a factor, an offset
    mimic: list[float] | None = None

    def __post_init__(self) -> None:
        check_choice(self, "scene.arm ", "joint", ("fixed", "revolute", "prismatic"))


@dataclass(frozen=True)
class ChainArm:
    links: Sequence[ChainLink]

    def frames(self, joints: Array) -> Array:
        coupling, offsets = self._coupling
        frames, positions = [np.eye(4)], iter(coupling @ self._own(joints) + offsets)
        for link, origin in zip(self.links, self._origins, strict=True):
            frames.append(frames[-1] @ origin)
            if link.joint != "fixed":
                motion = next(positions) * np.array(link.axis)
                turn, shift = (
                    (motion, 0 * motion) if link.joint == "revolute" else (0 * motion, motion)
                )
                frames[-1] = frames[-1] @ rigid_matrix(
                    Rotation.from_rotvec(turn).as_matrix(), shift
                )
        return np.array(frames)

    def covers(self, points: Array, joints: Array, margin: float = 0) -> Array:
        covered = np.zeros(len(points), bool)
        for link, frame in zip(self.links, self.frames(joints)[1:], strict=True):
            for box in link.boxes:
                own = transform_points(
                    np.linalg.inv(frame @ pose_to_matrix(np.array(box[:7]))), points
                )
                covered |= (np.abs(own) <= np.add(box[7:], margin)).all(1)
        return covered

    def within_reach(self, joints: Array, gripper: Array, target: Array) -> Array:
        tool, movable = np.linalg.inv(self.frames(joints)[-1]) @ gripper, self._joints
        # A limit can bar the way to a pose that the arm takes when it is bent otherwise.
        now, rng = self._own(joints).clip(movable.low, movable.high), np.random.default_rng(0)
        low, high = np.maximum(movable.low, now - np.pi), np.minimum(movable.high, now + np.pi)
        best, least = now, np.inf
        for start in (now, *rng.uniform(low, high, (_RESTARTS, len(now)))):
            positions, error = nearest_joints(self.frames, movable, tool, target, start)
            if error < REACHED:
                return target
            if error < _BETTER * least:
                best, least = positions, error
        return self.frames(best)[-1] @ tool

    @cached_property
    def _origins(self) -> list[Array]:
        return [pose_to_matrix(np.array(link.origin)) for link in self.links]

    @cached_property
    def driven(self) -> list[ChainLink]:
        """The links whose joints have positions of their own."""
        return [link for link in self._moving.values() if not link.mimic]

    @cached_property
    def _moving(self) -> dict[int, ChainLink]:
        return {n: link for n, link in enumerate(self.links, 1) if link.joint != "fixed"}

    @cached_property
    def _coupling(self) -> tuple[Array, Array]:
        """The matrix [M, J] and the offsets [M] that give every moving joint's position."""
        rules = [link.mimic or (n, 1, 0) for n, link in enumerate(self._moving.values())]
        leaders, factors, offsets = np.transpose(rules)
        return factors[:, None] * (leaders[:, None] == np.unique(leaders)), offsets

    @cached_property
    def _joints(self) -> Joints:
        low, high = np.transpose([link.limits or (-np.inf, np.inf) for link in self.driven])
        axes = np.array([link.axis for link in self._moving.values()])
        slides = np.array([link.joint == "prismatic" for link in self._moving.values()])
        return Joints(np.array(list(self._moving)), axes, slides, self._coupling[0], low, high)

    def _own(self, joints: Array) -> Array:
        """The driven joints' positions. Those that follow them are the gripper's."""
        joints, (coupling, offsets) = np.asarray(joints, dtype=np.float64), self._coupling
        if len(joints) < len(self.driven):
            raise InputError(
                f"joint_positions has {len(joints)} values, but the arm's URDF moves "
                f"{len(self.driven)} links: {', '.join(link.name for link in self.driven)}. If "
                "the last are the gripper's, name the link that the arm ends in, as FILE#LINK"
            )
        if len(joints) >= len(offsets) > len(self.driven):  # some drivers report mimic joints too
            reported = joints[: len(offsets)]
            driven = reported[[not link.mimic for link in self._moving.values()]]
            if np.allclose(coupling @ driven + offsets, reported, atol=_PLAY):
                return driven
        return joints[: len(self.driven)]

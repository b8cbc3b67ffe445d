"""An arm as a URDF describes it: a chain of links, with joint limits and boxes around them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError
from maniegs.base.settings import check_choice
from maniegs.geometry.poses import pose_to_matrix, transform_points
from maniegs.robots.reach import FIRM, LOOSE, Linkage, Slack, Walk, frames_of, walk

_RESTARTS = 12
_PLAY = 0.02  # radians between a mimic joint and what its leader asks for
_REACHED, _LOOSENESS = 0.001, 0.035  # metres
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
        return frames_of(self._linkage, self._own(joints))

    def covers(self, points: Array, joints: Array, margin: float = 0) -> Array:
        covered = np.zeros(len(points), bool)
        for link, frame in zip(self.links, self.frames(joints)[1:], strict=True):
            for box in link.boxes:
                own = transform_points(
                    np.linalg.inv(frame @ pose_to_matrix(np.array(box[:7]))), points
                )
                covered |= (np.abs(own) <= np.add(box[7:], margin)).all(1)
        return covered

    def meets(self, points: Array, joints: Array) -> Array:
        return self.covers(points, joints, -_LOOSENESS)

    def within_reach(
        self, joints: Array, gripper: Array, target: Array, slack: Slack = FIRM
    ) -> Array:
        tool, linkage = np.linalg.inv(self.frames(joints)[-1]) @ gripper, self._linkage
        # A limit can bar the way to a pose that the arm takes when it is bent otherwise.
        now, rng = self._own(joints).clip(linkage.low, linkage.high), np.random.default_rng(0)
        low, high = np.maximum(linkage.low, now - np.pi), np.minimum(linkage.high, now + np.pi)
        best, least = target, np.inf
        for start in (now, *rng.uniform(low, high, (_RESTARTS, len(now)))):
            _, (*_, pose), (*_, miss), (*_, stray) = walk(
                linkage, tool, np.array([target] * 2), start, slack
            )
            if (error := np.hypot(miss, _REACHED * stray / max(slack))) < _BETTER * least:
                best, least = pose, error
            if error < _REACHED:
                return target if slack == FIRM else pose
        return best

    def walk(self, joints: Array, gripper: Array, poses: Array) -> Walk:
        tool = np.linalg.inv(self.frames(joints)[-1]) @ gripper
        return walk(self._linkage, tool, poses, self._own(joints), LOOSE if self.is_short else FIRM)

    def joint_at_limit(self, joints: Array) -> str | None:
        """The name of its link."""
        own, movable = self._own(joints), self._linkage
        ends = np.flatnonzero(np.minimum(own - movable.low, movable.high - own) < _PLAY)
        return self.driven[ends[0]].name if len(ends) else None

    @property
    def is_short(self) -> bool:
        """Whether it has too few joints to take every turn."""
        return len(self.driven) < 6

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
    def _linkage(self) -> Linkage:
        low, high = np.transpose([link.limits or (-np.inf, np.inf) for link in self.driven])
        moves = np.equal.outer(1 + np.arange(len(self.links)), list(self._moving)).astype(float)
        coupling, offsets = (moves @ each for each in self._coupling)
        origins = np.array([pose_to_matrix(np.array(link.origin)) for link in self.links])
        axes = np.array([link.axis for link in self.links], float)
        slides = np.array([link.joint == "prismatic" for link in self.links])
        return Linkage(
            origins, axes, slides, coupling, offsets, low.astype(float), high.astype(float)
        )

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
        return joints[: len(self.driven)].copy()

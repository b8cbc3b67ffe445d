"""What perception and acting need to know about an arm, and the ways to describe one."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from maniegs.base.arrays import Array
from maniegs.base.presets import settings_from
from maniegs.robots.chain import ChainArm, ChainLink
from maniegs.robots.dh import DHArm
from maniegs.robots.kinematics import Link
from maniegs.robots.reach import FIRM, Slack, Walk


class Arm(Protocol):
    """Points and poses [4, 4] are in the frame of the robot's base."""

    @property
    def is_short(self) -> bool:
        """Whether it has too few joints to take every turn."""

    def frames(self, joints: Array) -> Array:
        """The base's frame and each link's [L + 1, 4, 4]. The tool is fixed to the last."""

    def covers(self, points: Array, joints: Array, margin: float = 0) -> Array:
        """Which of the points [N, 3] are the arm's, if it reached `margin` metres farther."""

    def meets(self, points: Array, joints: Array) -> Array:
        """Which of the points lie surely within it. Its description is looser than its links."""

    def within_reach(
        self, joints: Array, gripper: Array, target: Array, slack: Slack = FIRM
    ) -> Array:
        """`target`, or the nearest pose that the tool can take. It is now at `gripper`."""

    def walk(self, joints: Array, gripper: Array, poses: Array) -> Walk:
        """Through the `poses` [N, 4, 4], which lie close together, without swinging round."""


def arm_links(description: Any) -> list[Link] | list[ChainLink]:
    """The links of a URDF that `description` names, or the rows of either kind that it lists.

    Settings keep the links and not the name, so a checkpoint does not need the file.
    """
    if isinstance(description, str):
        from maniegs.robots.urdf import read_urdf  # MuJoCo is slow to import

        return read_urdf(description)
    first = description[0] if isinstance(description, list) and description else None
    if isinstance(first, Link | ChainLink):
        return list(description)
    schema: Any = _ChainRows if isinstance(first, Mapping) and "origin" in first else _DHRows
    return settings_from(schema, {"arm": description}, Path("scene")).arm


def arm_of(links: Any) -> Arm:
    return ChainArm(links) if links and isinstance(links[0], ChainLink) else DHArm(links)


@dataclass
class _DHRows:
    arm: list[Link]


@dataclass
class _ChainRows:
    arm: list[ChainLink]

"""Settings of perception. The files in configs/ explain each one."""

from dataclasses import dataclass
from math import isfinite
from typing import Any

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError
from maniegs.base.settings import check_box, check_range
from maniegs.geometry.box import Box
from maniegs.robots.arm import Arm, arm_links, arm_of
from maniegs.robots.gripper import Gripper

_WIDEST_PATCH = 20  # cells of radius


@dataclass(frozen=True)
class SceneConfig:
    cameras: list[str]
    workspace_low: list[float]
    workspace_high: list[float]
    table_height: float | None
    table_margin: float
    table_sigmas: float
    table_contrast: float
    hand_low: list[float]
    hand_high: list[float]
    finger_low: list[float] | None
    finger_high: list[float] | None
    arm: Any  # given as rows or as a URDF's name, and kept as links
    tokens: int
    neighbours: int
    focus: float
    gaussians: int
    background: bool
    cell: float
    patch_radius: float
    white: float
    rlbench_depth: bool | None = False  # None until the demos have decided it
    fixed_finger: float | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "arm", arm_links(self.arm))
        if not self.cameras:
            raise InputError("scene.cameras must name at least one camera")
        check_box("scene.workspace", self.workspace_low, self.workspace_high)
        check_box("scene.hand", self.hand_low, self.hand_high)
        if self.finger_low is not None or self.finger_high is not None:
            check_box("scene.finger", self.finger_low or [], self.finger_high or [])
        check_range(self, "scene.", "tokens neighbours gaussians", 1)
        check_range(self, "scene.", "table_margin table_sigmas table_contrast focus", 0)
        check_range(self, "scene.", "white", 0, 1)
        check_range(self, "scene.", "cell", 0.001, 0.05)
        check_range(self, "scene.", "patch_radius", 0)
        if self.patch_radius > _WIDEST_PATCH * self.cell:
            raise InputError(
                f"scene.patch_radius is {self.patch_radius:g}, but may be at most {_WIDEST_PATCH} "
                f"times scene.cell, which is {self.cell:g}"
            )
        if self.table_height is not None and not isfinite(self.table_height):
            raise InputError(f"scene.table_height must be finite or null, not {self.table_height}")
        if self.table_height is not None and not self.table_height < self.workspace_high[2]:
            raise InputError(
                f"scene.table_height is {self.table_height:g}, above the whole workspace; "
                "give it in metres, from the robot's base"
            )

    @property
    def workspace(self) -> Box:
        return Box(self.workspace_low, self.workspace_high)

    @property
    def robot_arm(self) -> Arm:
        return arm_of(self.arm)

    @property
    def gripper(self) -> Gripper:
        low, high = self.finger_low, self.finger_high
        finger = Box(low, high) if low and high else None
        return Gripper(Box(self.hand_low, self.hand_high), finger, self.fixed_finger)

    def arm_covers(self, points: Array, joints: Array, gripper: Array, margin: float = 0) -> Array:
        """Which points are the arm's. Those before the palm are left to the fingers' own boxes."""
        covered = self.robot_arm.covers(points, joints, margin)
        if self.fixed_finger is not None:
            covered &= ~self.gripper.before_palm(points, gripper)
        return covered

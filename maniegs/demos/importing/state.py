"""The robot and its cameras at any time of a recording, as a rig has them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError
from maniegs.data.foreign.recording import Recording
from maniegs.data.foreign.series import Series
from maniegs.demos.importing.cameras import Camera
from maniegs.demos.importing.columns import Columns
from maniegs.demos.importing.joints import joint_positions
from maniegs.demos.importing.rig import Rig, read_rig
from maniegs.robots.chain import ChainArm
from maniegs.robots.urdf import link_surfaces, read_urdf

SPACING = 0.003  # metres between the points of a link's surface

Surface = tuple[Array, Array]  # points and normals


@dataclass(frozen=True, eq=False)
class Setup:
    """A rig, with the arm that it names."""

    rig: Rig
    folder: Path  # from which the rig's paths start
    arm: ChainArm | None

    @classmethod
    def of(cls, rig_file: Path) -> "Setup":
        rig, folder = read_rig(rig_file), rig_file.parent
        return cls(rig, folder, ChainArm(read_urdf(rig.urdf, folder)) if rig.urdf else None)

    @cached_property
    def surfaces(self) -> list[Surface]:
        """Of each of the arm's links."""
        return link_surfaces(str(self.rig.urdf), self.folder, SPACING)

    def state_in(self, recording: Recording) -> "RobotState":
        if not ((stated := self.rig.fps or recording.fps) or recording.in_seconds):
            raise InputError("has no frame rate; give one in the rig, as in fps: 20")
        return RobotState(
            self, Columns(recording, 1 if recording.in_seconds else 1 / (stated or 1))
        )


class RobotState:
    """Poses are [T, 4, 4] in the world, at times [T]."""

    def __init__(self, setup: Setup, columns: Columns) -> None:
        rig, self.columns, self._rig = setup.rig, columns, setup.rig
        self._arm = None if rig.gripper else setup.arm
        self.joints = (
            joint_positions(columns, rig.joints, setup.arm, setup.folder) if rig.joints else None
        )
        self.base, self.tool = columns.poses("base", rig.base), columns.poses("tool", rig.tool)
        self.hand: Series = (self._arm and self.joints) or columns.poses("gripper", rig.gripper)
        self.openness = columns.openness(rig.fingers)

    def hand_at(self, times: Array) -> Array:
        if not self._arm:
            return self.hand.poses_at(times)
        flanges = [self._arm.frames(row)[-1] for row in self.hand.at(times, 2 * np.pi)]
        return self.base.poses_at(times) @ np.array(flanges)

    def fingertips_at(self, times: Array) -> Array:
        return self.hand_at(times) @ self.tool.poses_at(times)

    @cached_property
    def cameras(self) -> list[Camera]:
        return [Camera(source, self.columns, self.hand_at) for source in self._rig.cameras]

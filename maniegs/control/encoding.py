"""A rig read backwards: from a pose and an opening to the robot's own command."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError
from maniegs.data.foreign.recording import Recording
from maniegs.data.foreign.series import Series
from maniegs.demos.importing.columns import Columns, pose_values
from maniegs.demos.importing.joints import joint_positions
from maniegs.demos.importing.rig import CommandSource
from maniegs.demos.importing.state import Setup


class Encoder:
    """With no `command` in the rig, the robot is told the values that it reports."""

    def __init__(self, setup: Setup, reading: Recording) -> None:
        rig, self._rig = setup.rig, setup.rig
        command = rig.command or CommandSource()
        if command.gripper is None and command.joints is None and command.delta is None:
            joints = None if rig.gripper or not rig.joints else rig.joints.values
            command = replace(command, gripper=rig.gripper, joints=joints)
        if command.gripper and command.gripper.format == "tf":
            raise InputError("a pose of format tf cannot be sent; give the rig a command.gripper")
        self._command, columns = command, Columns(reading)
        self._fingers = rig.fingers.values if command.fingers is None else command.fingers
        ends = rig.fingers if command.open is None else command
        count = None if command.fingers is None else 1
        self._closed, self._open = (
            columns.numbers("fingers", end).values[0, :count] for end in (ends.closed, ends.open)
        )
        if self.takes_joints:
            self._zero, self._unit = _joint_units(setup, columns)

    @property
    def takes_joints(self) -> bool:
        return self._command.joints is not None

    def columns(
        self, pose: Array, joints: Array | None, opening: float, present: Array, tool: Array
    ) -> dict[str, Array]:
        """Each column's values, with NaN for those that the rig says nothing of."""
        command, columns = self._command, dict[str, Array]()
        if command.gripper:
            _put(
                columns,
                command.gripper.values,
                pose_values(pose @ np.linalg.inv(tool), command.gripper),
            )
        elif joints is not None and self.takes_joints:
            _put(columns, command.joints, (joints - self._zero) / self._unit)
        else:
            turn = Rotation.from_matrix(pose[:3, :3] @ present[:3, :3].T).as_rotvec()
            shift = (pose - present)[:3, 3]
            _put(
                columns,
                command.delta,
                np.append(shift / command.delta_metres, turn / command.delta_radians),
            )
        if not isinstance(self._fingers, int | float):
            _put(columns, self._fingers, self._closed + opening * (self._open - self._closed))
        return columns


def _joint_units(setup: Setup, columns: Columns) -> tuple[Array, Array]:
    """The positions that readings of 0 stand for, and those of a unit, as importing finds them."""
    assert setup.rig.joints
    read = columns.numbers("joints", setup.rig.joints.values)
    probes = Series(np.outer([0.0, 1], np.ones(read.values.shape[1])), np.arange(2.0), read.labels)
    recording = Recording("", {**columns.recording.numbers, "probes": probes}, {})
    source = replace(setup.rig.joints, values="probes")
    zero, one = joint_positions(Columns(recording), source, setup.arm, setup.folder).values
    return zero, one - zero


def _put(columns: dict[str, Array], names: Any, values: Array) -> None:
    slots, left = list(_slots(names)), list(values)
    for place, (name, first, count) in enumerate(slots):
        count = count or max(1, len(left) - sum(later or 1 for *_, later in slots[place + 1 :]))
        known = columns.get(name, np.zeros(0))
        columns[name] = np.append(known, np.full(max(0, first + count - len(known)), np.nan))
        columns[name][first : first + count], left = left[:count], left[count:] or left[-1:]


def _slots(names: Any) -> Iterator[tuple[str, int, int | None]]:
    """Each column with its first place and their count, if the rig gives one."""
    for name in (part.strip() for each in np.ravel(names) for part in str(each).split(",")):
        if picked := re.fullmatch(r"(.*)\[([0-9]+)(?::([0-9]+))?\]", name):
            yield picked[1], (first := int(picked[2])), int(picked[3] or first + 1) - first
        else:
            yield name, 0, None

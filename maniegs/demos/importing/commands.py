"""What a recording's action columns told the robot to do."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError
from maniegs.data.episode import Episode
from maniegs.data.foreign.series import as_poses
from maniegs.data.paths import commands_of
from maniegs.demos.importing.columns import Columns
from maniegs.demos.importing.joints import joint_positions
from maniegs.demos.importing.rig import CommandSource, Rig
from maniegs.robots.chain import ChainArm

_FARTHEST, _WIDEST = 0.08, np.radians(35)  # by which a robot may usually lag behind its command


def commanded(
    episode: Episode, times: Array, columns: Columns, rig: Rig, arm: ChainArm | None, folder: Path
) -> Array | None:
    """An episode's `commanded`. A row's action is in force until the next frame."""
    if (source := rig.command) is None:
        return None
    told, tool = commands_of(episode), columns.poses("tool", rig.tool).poses_at(times)
    columns = Columns(columns.recording, columns.tick, warnings=columns.warnings)
    if source.gripper:
        hands = columns.poses("command.gripper", source.gripper).poses_at(times)
        told[:, :7] = as_poses(hands @ tool)
    elif source.joints is not None:
        assert arm and rig.joints
        try:
            joints = joint_positions(
                columns, replace(rig.joints, values=source.joints), arm, folder
            )
        except InputError as fault:
            raise InputError(f"command.{fault}") from fault
        flanges = np.array([arm.frames(row)[-1] for row in joints.at(times, 2 * np.pi)])
        told[:, :7] = as_poses(columns.poses("base", rig.base).poses_at(times) @ flanges @ tool)
    elif source.delta is not None:
        told[:, :7] = _shifted(episode.gripper_pose, columns, source, times)
    _check_near(told[:, :7], episode.gripper_pose)
    if source.fingers is not None:
        told[:, 7] = _openings(columns, source, rig, times)
    return np.vstack([commands_of(episode)[:1], told[:-1]])


def _shifted(poses: Array, columns: Columns, source: CommandSource, times: Array) -> Array:
    deltas = columns.numbers("command.delta", source.delta, 3, 6).nearest(times)
    vectors = np.pad(deltas, ((0, 0), (0, 6 - deltas.shape[1])))[:, 3:] * source.delta_radians
    turns = Rotation.from_rotvec(vectors) * Rotation.from_quat(poses[:, 3:])
    return np.hstack([poses[:, :3] + deltas[:, :3] * source.delta_metres, turns.as_quat()])


def _openings(columns: Columns, source: CommandSource, rig: Rig, times: Array) -> Array:
    """A command may aim past the fingers' stops."""
    ends = rig.fingers if source.open is None else source
    closed, opened = (
        columns.numbers(f"command.{name}", getattr(ends, name)).values[0, 0]
        for name in ("closed", "open")
    )
    if closed == opened:
        raise InputError("command.closed and command.open must differ")
    told = columns.numbers("command.fingers", source.fingers, 1).nearest(times)[:, 0]
    openings = ((told - closed) / (opened - closed)).clip(0, 1)
    measured = columns.openness(rig.fingers).at(times)[:, 0]
    if np.ptp(measured) > 0.1 and np.cov(openings, measured)[0, 1] <= 0:
        raise InputError(
            f"command.fingers, from {told.min():.3g} to {told.max():.3g}, does not go with the "
            f"fingers' opening if {closed:g} is closed and {opened:g} open; "
            "set command.closed and command.open"
        )
    return openings


def _check_near(told: Array, reached: Array) -> None:
    metres = np.median(np.linalg.norm((told - reached)[:, :3], axis=1))
    turns = Rotation.from_quat(told[:, 3:]) * Rotation.from_quat(reached[:, 3:]).inv()
    if metres > _FARTHEST or np.median(turns.magnitude()) > _WIDEST:
        raise InputError(
            f"the command usually lies {100 * metres:.0f} cm and "
            f"{np.degrees(np.median(turns.magnitude())):.0f}° from the hand, which no robot lags "
            "by. Check its units, and whether it is a pose or a change of pose (command.delta)"
        )

"""The numbers that a rig points to in a recording, in metres, radians and matrices."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError, unknown_name
from maniegs.data.foreign.recording import Recording
from maniegs.demos.importing.rig import METRES, POSE_FORMATS, FingerSource, PoseSource

_EULER = {"xyz_rpy": "xyz", "xyz_intrinsic_xyz": "XYZ", "xyz_intrinsic_zyx": "ZYX"}
_MOST_RADIANS = 4 * np.pi
_BEYOND = 0.15  # of the fingers' range, that a reading may lie outside it


@dataclass(frozen=True)
class Columns:
    """Each method takes the rig's `key`, for messages."""

    recording: Recording

    def numbers(self, key: str, values: Any, *counts: int) -> Array:
        """[T, n], where n must be one of `counts` if any are given."""
        numbers = np.hstack(self._parts(key, values) or [np.zeros((1, 0))]).astype(float)
        if not (count := numbers.shape[1]) or (counts and count not in counts):
            expected = " or ".join(map(str, counts)) or "some"
            raise InputError(f"{key} has {count} values, but needs {expected}")
        if len(gaps := np.flatnonzero(~np.isfinite(numbers).all(1))):
            raise InputError(f"{key} lacks a number in {len(gaps)} frames, first in {gaps[0]}")
        return numbers

    def poses(self, key: str, source: PoseSource | None) -> Array:
        """[T, 4, 4]. With no `source`, they change nothing."""
        poses = np.tile(np.eye(4), (self.recording.frames, 1, 1))
        if source is None:
            return poses
        values = self.numbers(
            f"{key}, as {source.format},", source.values, POSE_FORMATS[source.format]
        )
        if source.format.startswith("matrix"):
            poses = values.reshape(-1, 4, 4)
            poses = poses if source.format == "matrix" else poses.transpose(0, 2, 1)
            _check_rigid(key, poses)
        else:
            poses[:, :3, :3] = _rotations(key, values[:, 3:], source).as_matrix()
            poses[:, :3, 3] = values[:, :3]
        poses[:, :3, 3] *= METRES[source.length_unit]
        return np.linalg.inv(poses) if source.inverted else poses

    def openness(self, fingers: FingerSource) -> Array:
        """[T], from 0 for shut fingers to 1 for wide open ones."""
        values = self.numbers("fingers.values", fingers.values, 1, 2)
        closed = self.numbers("fingers.closed", fingers.closed, 1, values.shape[1])
        opened = self.numbers("fingers.open", fingers.open, 1, values.shape[1])
        if (opened == closed).any():
            raise InputError("fingers.closed and fingers.open must differ")
        shares = (values - closed) / (opened - closed)
        if shares.min() < -_BEYOND or shares.max() > 1 + _BEYOND:
            raise InputError(
                f"fingers.values go from {values.min():.3g} to {values.max():.3g}, beyond closed "
                f"({fingers.closed}) and open ({fingers.open}). Each may be a pair, for two fingers"
            )
        return shares.mean(1).clip(0, 1)

    def _parts(self, key: str, values: Any) -> list[Array]:
        columns = self.recording.numbers
        if isinstance(values, list):
            return [part for each in values for part in self._parts(key, each)]
        if isinstance(values, int | float):
            return [np.full((self.recording.frames, 1), values)]
        if (name := str(values).strip()) in columns:
            return [columns[name]]
        if "," in name:
            return self._parts(key, name.split(","))
        if re.fullmatch(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?", name):
            return self._parts(key, float(name))
        picked = re.fullmatch(r"(.*)\[([0-9]+)(?::([0-9]+))?\]", name)
        if not picked or picked[1] not in columns:
            raise InputError(
                f"{key}: {unknown_name('column', picked[1] if picked else name, columns)}"
            )
        column, first = columns[picked[1]], int(picked[2])
        if (last := int(picked[3] or first + 1)) > column.shape[1]:
            raise InputError(f"{key}: {name} goes past the column's {column.shape[1]} values")
        return [column[:, first:last]]


def radians(key: str, angles: Array, unit: str) -> Array:
    if unit == "rad" and (largest := np.abs(angles).max()) > _MOST_RADIANS:
        raise InputError(f"{key} has an angle of {largest:.0f}; for degrees, set angle_unit: deg")
    return angles if unit == "rad" else np.radians(angles)


def _rotations(key: str, values: Array, source: PoseSource) -> Rotation:
    if values.shape[1] == 4:
        if not np.allclose(np.linalg.norm(values, axis=1), 1, atol=0.01):
            raise InputError(f"{key} does not end in a unit quaternion, as {source.format} should")
        return Rotation.from_quat(values, scalar_first=source.format == "xyz_wxyz")
    angles = radians(key, values, source.angle_unit)
    if source.format in _EULER:
        return Rotation.from_euler(_EULER[source.format], angles)
    return Rotation.from_rotvec(angles)


def _check_rigid(key: str, poses: Array) -> None:
    if not np.allclose(poses[:, 3], [0, 0, 0, 1], atol=1e-4):
        raise InputError(
            f"{key} does not end in the row 0, 0, 0, 1; is its format matrix or matrix_by_columns?"
        )
    turns = poses[:, :3, :3]
    if not np.allclose(turns @ turns.mT, np.eye(3), atol=0.01) or np.linalg.det(turns).min() < 0:
        raise InputError(f"{key} is not a rigid motion")

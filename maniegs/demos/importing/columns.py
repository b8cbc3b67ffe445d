"""The numbers that a rig points to in a recording, in seconds, metres and radians."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np
from scipy.spatial.transform import Rotation

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError, unknown_name
from maniegs.data.foreign.recording import Images, Recording, plain
from maniegs.data.foreign.series import Series, as_poses
from maniegs.data.keyframes.outliers import wild_poses, wild_rows
from maniegs.demos.importing.rig import METRES, POSE_FORMATS, FingerSource, PoseSource

_EULER = {"xyz_rpy": "xyz", "xyz_intrinsic_xyz": "XYZ", "xyz_intrinsic_zyx": "ZYX"}
_TURNS = 2  # that an angle may have
_BEYOND = 0.15  # of the fingers' range, that a reading may lie outside it
_FEW = 0.1  # of the rows may be wild; with more, it is the rig that is wrong
_NO_CHANGE = Series(np.array([[0, 0, 0, 0, 0, 0, 1.0]]))

Column = TypeVar("Column")


@dataclass(frozen=True)
class Columns:
    """Each method takes the rig's `key`, for messages."""

    recording: Recording
    tick: float = 1  # seconds in a unit of the recording's times
    streams: dict[str, Series] = field(default_factory=dict)  # all that was asked for, by key
    warnings: list[str] = field(default_factory=list)

    def numbers(self, key: str, values: Any, *counts: int) -> Series:
        """A row has one of `counts` values, if any are given. The times are the first column's."""
        parts = [part.in_order() for part in self._parts(key, values)]
        count = sum(part.values.shape[1] for part in parts)
        if not count or (counts and count not in counts):
            expected = " or ".join(map(str, counts)) or "some"
            raise InputError(f"{key} has {count} values, but needs {expected}")
        if not all(part.values.size and np.isfinite(part.values).all() for part in parts):
            raise InputError(f"{key}: {values} lacks a number in every row")
        labels = [label for part in parts for label in part.labels]
        if not (timed := [part.times for part in parts if part.times is not None]):
            return Series(np.hstack([part.values for part in parts]).astype(float), None, labels)
        times = timed[0]
        if len({len(each) for each in timed}) > 1:  # cells that some rows lack, or other streams
            for number, each in enumerate(timed):
                self.streams[f"{key} (part {number + 1})"] = Series(each[:, None], each * self.tick)
        parts = [replace(p, values=p.values.astype(float)) for p in parts]
        joined = np.hstack([part.nearest(times) for part in parts])
        self.streams[key] = Series(joined, times * self.tick, labels)
        return self.streams[key]

    def images(self, key: str, name: str) -> Images:
        images = self._named(key, "column of images", name, self.recording.images)
        return replace(images, times=images.times * self.tick)

    def poses(self, key: str, source: PoseSource | None) -> Series:
        """As x, y, z, qx, qy, qz, qw. With no `source`, they change nothing."""
        if source is None:
            return _NO_CHANGE
        if source.format == "tf":
            series = self._transform(key, source.values)
        else:
            series = self.numbers(key, source.values, POSE_FORMATS[source.format])
            is_rigid, fault = _rigid(series.values, source.format)
            series = self.without(key, series, ~is_rigid, f"{key} {fault}")
            series = replace(series, values=_as_poses(key, series.values, source))
        if source.inverted:
            turns = Rotation.from_quat(series.values[:, 3:]).inv()
            back = np.hstack([-turns.apply(series.values[:, :3]), turns.as_quat()])
            series = replace(series, values=back)
        return self.without(key, series, wild_poses(series.values), f"{key} leaps to and fro")

    def openness(self, fingers: FingerSource) -> Series:
        """From 0 for shut fingers to 1 for wide open ones."""
        series = self.numbers("fingers.values", fingers.values, 1, 2)
        closed, opened = (
            self.numbers(
                f"fingers.{name}", getattr(fingers, name), 1, series.values.shape[1]
            ).values[0]
            for name in ("closed", "open")
        )
        if (opened == closed).any():
            raise InputError("fingers.closed and fingers.open must differ")
        shares = (series.values - closed) / (opened - closed)
        beyond = (np.abs(shares - 0.5) > 0.5 + _BEYOND).any(1)
        fault = (
            f"fingers.values go from {series.values.min():.3g} to {series.values.max():.3g}, "
            f"beyond closed ({fingers.closed}) and open ({fingers.open})"
        ) + ". Each may be a pair, for two fingers" * (shares.shape[1] > 1)
        if (beyond & ~wild_rows(shares, _BEYOND)).any():
            raise InputError(fault)
        series = replace(series, values=shares.mean(1, keepdims=True).clip(0, 1))
        return self.without("fingers.values", series, beyond, fault)

    def without(self, key: str, series: Series, wild: Array, fault: str) -> Series:
        """The other rows, unless so many are `wild` that the `fault` is in the rig."""
        if wild.mean() > _FEW:
            raise InputError(fault)
        if wild.any():
            self.warnings.append(
                f"{key} is wild in {wild.sum()} of {len(wild)} rows, first in row "
                f"{wild.argmax() + 1}. The rows around them stand in"
            )
        self.streams[key] = series[~wild]
        return self.streams[key]

    def _parts(self, key: str, values: Any) -> list[Series]:
        if isinstance(values, list):
            return [part for each in values for part in self._parts(key, each)]
        if isinstance(values, int | float):
            return [Series(np.array([[values]]))]
        if (name := str(values).strip()) in (columns := self.recording.numbers):
            return [columns[name]]
        if "," in name:
            return self._parts(key, name.split(","))
        if re.fullmatch(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?", name):
            return self._parts(key, float(name))
        if not (picked := re.fullmatch(r"(.*)\[([0-9]+)(?::([0-9]+))?\]", name)):
            return [self._named(key, "column", name, columns)]
        column, first = self._named(key, "column", picked[1], columns), int(picked[2])
        if (last := int(picked[3] or first + 1)) > (count := column.values.shape[1]):
            raise InputError(f"{key}: {name} goes past the column's {count} values")
        return [Series(column.values[:, first:last], column.times, column.labels[first:last])]

    def _named(self, key: str, kind: str, name: str, columns: Mapping[str, Column]) -> Column:
        known = [*columns, *self.recording.unusable]
        alike = [name] if name in known else [each for each in known if plain(each) == plain(name)]
        if len(alike) != 1:
            raise InputError(f"{key}: {unknown_name(kind, name, columns)}")
        if alike[0] not in columns:
            raise InputError(f"{key}: {self.recording.unusable[alike[0]]}")
        return columns[alike[0]]

    def _transform(self, key: str, frames: Any) -> Series:
        """The pose of the second of two frames in the first."""
        tree = self.recording.transforms
        names = [
            str(name).strip(" /")
            for name in (frames.split(",") if isinstance(frames, str) else np.ravel(frames))
        ]
        if len(names) != 2:
            raise InputError(f"{key}, as tf, needs two frames, as in [base_link, tool0]")
        ways = [[name] for name in names]  # from each one to its root
        for way in ways:
            if way[0] not in (known := {*tree, *(parent for parent, _ in tree.values())}):
                raise InputError(f"{key}: {unknown_name('frame', way[0], known)}")
            while way[-1] in tree and tree[way[-1]][0] not in way:
                way.append(tree[way[-1]][0])
        if not (shared := {*ways[0]} & {*ways[1]}):
            raise InputError(f"{key}: no transforms lead from {names[0]} to {names[1]}")
        edges = {name: tree[name][1].in_order() for name in {*ways[0], *ways[1]} - shared}
        self.streams.update({f"the transform of {name}": edge for name, edge in edges.items()})
        timed = [edge.times for edge in edges.values() if edge.times is not None]
        times = max(timed, key=len, default=np.zeros(1))
        first, second = poses = np.tile(np.eye(4), (2, len(times), 1, 1))
        for pose, way in zip(poses, ways, strict=True):
            for name in filter(edges.__contains__, way):
                pose[:] = edges[name].poses_at(times) @ pose
        return Series(as_poses(np.linalg.inv(first) @ second), times if timed else None)


def radians(key: str, angles: Array, unit: str) -> Array:
    largest = np.abs(angles).max(initial=0)
    if largest > _TURNS * 360:
        raise InputError(f"{key} has an angle of {largest:.0f}, too large for radians or degrees")
    if unit == "rad" and largest > _TURNS * 2 * np.pi:
        raise InputError(f"{key} has an angle of {largest:.0f}; for degrees, set angle_unit: deg")
    return angles if unit == "rad" else np.radians(angles)


def pose_values(pose: Array, source: PoseSource) -> Array:
    """The numbers that `Columns.poses` would read as this pose [4, 4]."""
    pose = np.linalg.inv(pose) if source.inverted else pose.copy()
    pose[:3, 3] /= METRES[source.length_unit]
    turn, degrees = Rotation.from_matrix(pose[:3, :3]), source.angle_unit == "deg"
    if POSE_FORMATS[source.format] == 16:
        return _matrices(pose.ravel(), source.format).ravel()
    if POSE_FORMATS[source.format] == 7:
        return np.append(pose[:3, 3], turn.as_quat(scalar_first=source.format == "xyz_wxyz"))
    if source.format in _EULER:
        return np.append(
            pose[:3, 3], turn.as_euler(_EULER[source.format], degrees, suppress_warnings=True)
        )
    return np.append(pose[:3, 3], turn.as_rotvec(degrees))


def _rigid(values: Array, format_: str) -> tuple[Array, str]:
    """Which rows are poses, and what is wrong with the others."""
    if values.shape[1] == 7:
        is_unit = np.abs(np.linalg.norm(values[:, 3:], axis=1) - 1) < 0.01
        return is_unit, f"does not end in a unit quaternion, as {format_} should"
    if values.shape[1] == 6:
        return np.ones(len(values), bool), ""
    matrices = _matrices(values, format_)
    ends, turns = (np.abs(matrices[:, 3] - [0, 0, 0, 1]) < 1e-4).all(1), matrices[:, :3, :3]
    if not ends.any():
        return (
            ends,
            "does not end in the row 0, 0, 0, 1; is its format matrix or matrix_by_columns?",
        )
    is_turn = np.isclose(turns @ turns.mT, np.eye(3), atol=0.01).all((1, 2))
    return ends & is_turn & (np.linalg.det(turns) > 0), "is not a rigid motion"


def _matrices(values: Array, format_: str) -> Array:
    return values.reshape(-1, 4, 4) if format_ == "matrix" else values.reshape(-1, 4, 4).mT


def _as_poses(key: str, values: Array, source: PoseSource) -> Array:
    if values.shape[1] == 16:
        values = as_poses(_matrices(values, source.format))
    if values.shape[1] == 7:
        turns = Rotation.from_quat(values[:, 3:], scalar_first=source.format == "xyz_wxyz")
    elif source.format in _EULER:
        angles = radians(key, values[:, 3:], source.angle_unit)
        turns = Rotation.from_euler(_EULER[source.format], angles)
    else:
        turns = Rotation.from_rotvec(radians(key, values[:, 3:], source.angle_unit))
    return np.hstack([values[:, :3] * METRES[source.length_unit], turns.as_quat()])

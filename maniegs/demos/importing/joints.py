"""Joint positions in radians and metres, from readings with any scale, sign and offset."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError, reading, unknown_name
from maniegs.data.foreign.series import Series
from maniegs.data.keyframes.outliers import wild_rows
from maniegs.demos.importing.columns import Columns, radians
from maniegs.demos.importing.rig import JointSource
from maniegs.robots.chain import ChainArm

_LEAP = 0.2  # radians
_TICKS = 4095  # in a turn of LeRobot's servos, as it counts them
_FEWEST_READINGS = 10  # that differ, to tell their steps by


def joint_positions(
    columns: Columns, source: JointSource, arm: ChainArm | None, beside: Path
) -> Series:
    series = columns.numbers("joints", source.values)
    count = series.values.shape[1]
    scale = columns.numbers("joints.scale", 1 if source.scale is None else source.scale, 1, count)
    offset = columns.numbers("joints.offset", source.offset, 1, count).values[0]
    if not scale.values.all():
        raise InputError("joints.scale must not be 0")
    values = series.values * scale.values[0]
    if source.calibration:
        degrees = values * _degrees_a_unit(beside / Path(source.calibration).expanduser(), series)
        values = degrees if source.angle_unit == "deg" else np.radians(degrees)
    elif source.scale is None:
        _refuse_shares(series)

    values = values + offset
    slides = [link.joint == "prismatic" for link in arm.driven] if arm else []
    turns = ~np.append(slides, np.zeros(count)).astype(bool)[:count]
    angles = np.radians(values) if source.angle_unit == "deg" else values
    wild = wild_rows(np.hstack([np.cos(angles), np.sin(angles)]), _LEAP)
    series = replace(series, values=values)
    series = columns.without("joints", series, wild, "joints leap to and fro")
    series.values[:, turns] = radians("joints", series.values[:, turns], source.angle_unit)
    return series


def _degrees_a_unit(path: Path, series: Series) -> Array:
    """LeRobot maps the range that each motor was calibrated to onto -100 to 100."""
    if (largest := np.abs(series.values).max()) > 100.001:
        raise InputError(f"joints reach {largest:.0f}, but calibration is for -100 to 100")
    with reading(path, "LeRobot's calibration", ValueError, KeyError, TypeError, AttributeError):
        motors, count = json.loads(path.read_text("utf-8-sig")), series.values.shape[1]
        names = [label.removesuffix(".pos") for label in series.labels]
        if len(names) != count:
            names = sorted(motors, key=lambda name: motors[name]["id"])[:count]
        if unknown := [name for name in names if name not in motors]:
            raise InputError(f"{path}: {unknown_name('motor', unknown[0], motors)}")
        spans = np.array([motors[name]["range_max"] - motors[name]["range_min"] for name in names])
        signs = np.array([-1 if motors[name]["drive_mode"] else 1 for name in names])
    if len(spans) < count or spans.min() <= 0:
        raise InputError(f"{path}: needs a range_max above its range_min for {count} motors")
    return signs * spans / 200 * 360 / _TICKS


def _refuse_shares(series: Series) -> None:
    """A servo's readings come in ticks. If they divide -100 to 100 evenly, that is their range."""
    spans = np.arange(500, _TICKS + 1)[:, None]
    for label, column in zip(series.labels, series.values.T, strict=False):
        readings = np.unique(column)[:100]
        if (
            label.endswith(".pos")
            and len(readings) >= _FEWEST_READINGS
            and abs(column).max() <= 100
        ):
            fits = _are_whole((readings + 100) / 200 * spans)
            is_angle = _are_whole(readings * 100) or _are_whole(readings * 2 * _TICKS / 360)
            if fits.any() and not is_angle:
                raise InputError(
                    f"joints: {label} goes in steps of 1/{spans[fits][0, 0]} of -100 to 100, so it "
                    "is a share of the motor's range and no angle. Name LeRobot's calibration "
                    "file of this arm in joints.calibration"
                )


def _are_whole(values: Array) -> Array:
    return np.abs(values - np.rint(values)).max(-1) < 0.005

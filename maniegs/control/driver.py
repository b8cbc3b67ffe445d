"""A user's robot behind its rig: its raw values come in as observations, and commands go out."""

import pkgutil
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError
from maniegs.control.encoding import Encoder
from maniegs.control.stopping import Stop
from maniegs.data.foreign.recording import Images, Recording
from maniegs.data.foreign.series import Series
from maniegs.data.observation import Observation
from maniegs.demos.importing.state import RobotState, Setup
from maniegs.evaluation.guard import one_line
from maniegs.evaluation.policies import importable
from maniegs.geometry.poses import matrix_to_pose

_NOW = np.zeros(1)
_STATE, _ACTION = "observation.state", "action"  # LeRobot's columns, which join its motors
_SLOWEST_READING = 1.0  # seconds


@dataclass(frozen=True, eq=False)
class Reading:
    state: RobotState
    images: Mapping[str, Array]  # as the robot gave them, by a name for messages

    @cached_property
    def pose(self) -> Array:
        """[4, 4], of the fingertips in the world."""
        return self.state.fingertips_at(_NOW)[0]

    @cached_property
    def base(self) -> Array:
        return self.state.base.poses_at(_NOW)[0]

    @cached_property
    def tool(self) -> Array:
        return self.state.tool.poses_at(_NOW)[0]

    @property
    def joints(self) -> Array | None:
        return self.state.joints.values[0] if self.state.joints else None

    @property
    def opening(self) -> float:
        """From 0 to 1."""
        return float(self.state.openness.values[0, 0])


class Driver:
    def __init__(self, robot: Any, setup: Setup) -> None:
        self._robot, self.setup = robot, setup
        if lacks := [
            name for name in ("get_observation", "send_action") if not hasattr(robot, name)
        ]:
            raise InputError(
                f"the robot, a {type(robot).__name__}, has no {' and no '.join(lacks)}"
            )
        try:
            if hasattr(robot, "connect") and not getattr(robot, "is_connected", False):
                with _faults("connect"):
                    robot.connect()
            self.latest = self.read(patient=True)
            self.observation(self.latest, "check the cameras", True)
        except Stop as stop:
            raise InputError(stop.cause) from stop
        self.encoder = Encoder(setup, self.latest.state.columns.recording)

    @classmethod
    def imported(cls, name: str, setup: Setup) -> "Driver":
        """`name` is `module:name`, of a robot, or of a class or function that makes one."""
        importable(name)
        try:
            robot = pkgutil.resolve_name(name)
            is_made = hasattr(robot, "get_observation") and not isinstance(robot, type)
            robot = robot if is_made else robot()
        except Exception as fault:
            raise InputError(f"{name}: cannot load the robot: {one_line(fault)}") from fault
        return cls(robot, setup)

    def read(self, *, patient: bool = False) -> Reading:
        began = time.monotonic()
        with _faults("get_observation"):
            raw = self._robot.get_observation()
        if not patient and (seconds := time.monotonic() - began) > _SLOWEST_READING:
            raise Stop("stale_reading", f"the robot's reading took {seconds:.1f} s")
        try:
            recording, images = self._recording(raw)
            self.latest = Reading(self.setup.state_in(recording), images)
        except InputError as fault:
            raise Stop("missing_reading", f"the robot's reading: {fault}") from fault
        return self.latest

    def observation(self, reading: Reading, instruction: str, is_open: bool) -> Observation:
        try:
            cameras = {camera.source.name: camera.view(0.0) for camera in reading.state.cameras}
        except InputError as fault:
            raise Stop("missing_reading", f"the robot's reading: {fault}") from fault
        observation = Observation(
            cameras=cameras,
            gripper_pose=matrix_to_pose(reading.pose),
            base_pose=matrix_to_pose(reading.base),
            gripper_open=float(is_open),
            finger_positions=np.full(2, reading.opening * self.setup.rig.fingers.width / 2),
            instruction=instruction,
        )
        return (
            observation
            if reading.joints is None
            else observation | {"joint_positions": reading.joints}
        )

    def send(self, pose: Array, joints: Array | None, opening: float) -> None:
        """The fingertips' pose [4, 4], and the `joints` that take it, if it wants those."""
        latest = self.latest
        columns = self.encoder.columns(pose, joints, opening, latest.pose, latest.tool)
        action: dict[str, Any] = {}
        for name, values in columns.items():
            if name in (_STATE, _ACTION) and (motors := self._motors(name)):
                action |= {
                    m: float(v) for m, v in zip(motors, values, strict=False) if np.isfinite(v)
                }
            else:
                action[name] = float(values[0]) if len(values) == 1 else np.nan_to_num(values)
        with _faults("send_action"):
            self._robot.send_action(action)

    def _motors(self, column: str) -> list[str]:
        """The names of a LeRobot column's values, in the order in which it records them."""
        features = getattr(self._robot, "action_features", None) if column == _ACTION else None
        return list(features or self._labels)

    def _recording(self, raw: object) -> tuple[Recording, dict[str, Array]]:
        if not isinstance(raw, Mapping):
            raise InputError(f"must be a dict, not {type(raw).__name__}")
        order = getattr(self._robot, "observation_features", raw)
        self._labels = [] if _STATE in raw else [k for k in order if isinstance(raw.get(k), Real)]
        arrays = {str(key): np.asarray(value) for key, value in raw.items()}
        numbers = {
            key: Series(values.reshape(1, -1), _NOW)
            for key, values in arrays.items()
            if values.dtype.kind in "biuf" and values.size <= 256
        }
        if self._labels:
            if lacks := [
                key
                for key, kind in dict(order).items()
                if kind is float and key not in self._labels
            ]:
                raise InputError(f"lacks {lacks[0]}")
            numbers[_STATE] = Series(np.array([[raw[k] for k in self._labels]]), _NOW, self._labels)
        images, named = {}, {}
        for camera in self.setup.rig.cameras:
            for column, key, kind in (
                (camera.rgb, camera.name, "colour"),
                (camera.depth, f"{camera.name}_depth", "depth"),
            ):
                image = arrays.get(column, arrays.get(key, _NOW))
                if image.ndim < 2:
                    raise InputError(f"has no image under '{key}' or '{column}'")
                images[column] = Images(lambda _, own=image: own, _NOW, kind == "depth")  # type: ignore[misc]
                named[f"the {kind} of camera '{camera.name}'"] = image
        return Recording("the robot", numbers, images, in_seconds=True), named


@contextmanager
def _faults(method: str) -> Iterator[None]:
    try:
        yield
    except Exception as fault:
        raise Stop("driver_error", f"the robot's {method} failed: {one_line(fault)}") from fault

"""An arm from its URDF in MuJoCo, with a cube, a tray and a depth camera. It looks like LeRobot's.

Its servos lag and sag, its readings come in ticks, and its depth has a stereo camera's noise.
"""

from collections import deque
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from benchmarks.arms.model import CAMERA, CUBE, TRAY, build_model
from envs.offscreen import render
from maniegs.base.arrays import Array
from maniegs.disturbances.sensor import with_stereo_noise
from maniegs.geometry.poses import rigid_matrix
from maniegs.robots.chain import ChainArm
from maniegs.robots.hand import measure_hand
from maniegs.robots.urdf import read_urdf

FPS, RATE, SIZE = 15, 30, (240, 320)  # of recordings, and of `run`
_DELAY = 2  # commands at that rate, before one takes effect
_TICK = 360 / 4095  # degrees


@dataclass(frozen=True)
class Layout:
    """Lengths are in units of the arm's reach."""

    cube: Array  # x, y and a turn
    tray: Array

    @classmethod
    def drawn(cls, rng: np.random.Generator) -> "Layout":
        side = rng.choice([-1, 1])
        places = [(rng.uniform(0.45, 0.62), s * rng.uniform(0.25, 0.7)) for s in (side, -side)]
        return cls(
            *(
                np.array([r * np.cos(a), r * np.sin(a), rng.uniform(-np.pi, np.pi)])
                for r, a in places
            )
        )


class Cell:
    def __init__(self, urdf: Path, joints: int, on_wrist: bool = False) -> None:
        self.hand = measure_hand(str(urdf), joints)
        self.arm = ChainArm(read_urdf(f"{urdf}#{self.hand.link}"))
        self.tool = np.eye(4) if self.hand.tool is None else self.hand.tool
        self.reach = sum(float(np.linalg.norm(link.origin[:3])) for link in self.arm.links)
        self.model = build_model(urdf, self.hand, self.reach, on_wrist)
        self.data = mujoco.MjData(self.model)
        self.motors = [f"{self.model.actuator(n).name}.pos" for n in range(self.model.nu)]
        self.observation_features = dict.fromkeys(self.motors, float)
        self.action_features = self.observation_features
        self._joints, self._rng = joints, np.random.default_rng(0)
        self._drawn: tuple[Array, Any] | None = None

    def reset(self, layout: Layout, joints: Array) -> None:
        mujoco.mj_resetData(self.model, self.data)
        for name, (x, y, turn) in ((CUBE, layout.cube), (TRAY, layout.tray)):
            height = self.model.body(name).pos[2]
            quaternion = Rotation.from_euler("z", turn).as_quat(scalar_first=True)
            self.data.joint(name).qpos = [x * self.reach, y * self.reach, height, *quaternion]
        self.data.qpos[: len(joints)] = self.data.ctrl[: len(joints)] = joints
        self._pending = deque([self.data.ctrl.copy()] * (_DELAY + 1), _DELAY + 1)
        mujoco.mj_step(self.model, self.data, 200)

    def send_action(self, action: dict[str, float]) -> None:
        targets = np.radians([action[name] for name in self.motors])
        if len(targets) > self._joints:  # the jaw goes from 0 to 100
            targets[-1] = np.interp(action[self.motors[-1]], [0, 100], self._jaw_range)
        self._pending[-1] = targets

    def get_observation(self, recording: bool = False) -> dict[str, Any]:
        """Each call is a tick later. Drawing is slow, so a moving arm is drawn if `recording`."""
        for _ in range(RATE // FPS if recording else 1):
            self.data.ctrl = self._pending[0]
            self._pending.append(self._pending[-1])
            mujoco.mj_step(self.model, self.data, round(1 / RATE / self.model.opt.timestep))
        readings = np.rint(np.degrees(self.data.qpos[: len(self.motors)]) / _TICK) * _TICK
        if len(readings) > self._joints:
            readings[-1] = np.interp(np.radians(readings[-1]), self._jaw_range, [0, 100])
        is_still = np.abs(self.data.qvel[: len(readings)]).max() < 0.1
        has_changed = self._drawn is None or np.abs(self._drawn[0] - self.data.qpos).max() > 0.001
        if self._drawn is None or (has_changed and (recording or is_still)):
            self._drawn = self.data.qpos.copy(), render(self.model, self.data, CAMERA, SIZE)
        view = with_stereo_noise(self._drawn[1], 1.0, self._rng)
        rgb = view["rgb"] + self._rng.integers(-2, 3, view["rgb"].shape, np.int16)
        return {
            **dict(zip(self.motors, readings.tolist(), strict=True)),
            "front": rgb.clip(0, 255).astype(np.uint8),
            "front_depth": np.rint(1000 * view["depth"]).astype(np.uint16),
        }

    @property
    def camera(self) -> Array:
        """Its true pose [4, 4] now, in OpenCV's axes."""
        eye = self.data.cam(CAMERA)
        return rigid_matrix(eye.xmat.reshape(3, 3) * [1, -1, -1], eye.xpos)

    @property
    def intrinsics(self) -> list[float]:
        focal = SIZE[0] / 2 / np.tan(np.radians(self.model.cam(CAMERA).fovy[0]) / 2)
        return [round(float(focal), 2)] * 2 + [(SIZE[1] - 1) / 2, (SIZE[0] - 1) / 2]

    @property
    def is_solved(self) -> bool:
        """The cube lies in the tray."""
        cube, tray = self.data.body(CUBE), self.data.body(TRAY)
        x, y, z = tray.xmat.reshape(3, 3).T @ (cube.xpos - tray.xpos)
        return bool(max(abs(x), abs(y)) < 0.03 and z < 0.025)

    @property
    def _jaw_range(self) -> Array:
        return np.array(self.model.jnt_range[self._joints])

"""One scene's physics, and the free-flying gripper in it."""

from collections.abc import Callable, Iterable
from itertools import chain, pairwise, starmap
from math import ceil
from pathlib import Path
from string import Template
from typing import NamedTuple

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from maniegs.base.arrays import Array
from maniegs.data.paths import PATH_OPENING, PATH_POSE, PATH_TIME

TABLE_HEIGHT = 0.75

_SCENE = Template(Path(__file__).with_name("scene.xml").read_text(encoding="utf-8"))
_FINGERS = ("left_finger", "right_finger")
_OPEN, _CLOSED = 0.04, -0.01  # aiming past the stop keeps a firm grip on thin things
_STRIDE_METRES, _STRIDE_RADIANS = 0.002, 0.01  # of one physics step
_SETTLING_STEPS, _FINGER_STEPS = 40, 80
_STEPS_PER_CHECK, _STEPS_PER_FRAME = 5, 10
_CRUISING_HEIGHT = 1.35
_STALL_LAG = 0.03  # metres behind its command; moving freely, the gripper lags by 0.018


class Frame(NamedTuple):
    """The gripper at one moment of its motion."""

    seconds: float
    pose: Array
    finger_positions: Array
    commanded: Array  # a pose, and an opening from 0 to 1


class Simulation:
    def __init__(self, objects: str, frame: str = "") -> None:
        """Build the tabletop with a task's `objects`, given as MJCF bodies.

        `frame`, the attributes of an MJCF frame, moves them and the gripper together.
        """
        scene = _SCENE.substitute(objects=objects, frame=frame)
        self.model = mujoco.MjModel.from_xml_string(scene)
        self.data = mujoco.MjData(self.model)
        self.is_open = True
        self.frames: list[Frame] = []
        self._steps = 0
        self._spread(1)
        for finger in _FINGERS:
            self.data.joint(finger).qpos = _OPEN
        self._on_gripper = (
            self.model.body_rootid[self.model.geom_bodyid] == self.model.body("gripper").id
        )
        self._run(_SETTLING_STEPS)
        self.frames = self.frames[-1:]

    @property
    def gripper_pose(self) -> Array:
        gripper = self.data.body("gripper")
        return np.concatenate([gripper.xpos, np.roll(gripper.xquat, -1)])

    @property
    def finger_positions(self) -> Array:
        return np.array([self.joint(finger) for finger in _FINGERS])

    def joint(self, name: str) -> float:
        return float(self.data.joint(name).qpos[0])

    def touches_gripper(self, body: str) -> bool:
        return self.model.body(body).id in self._touched_bodies(self.data)

    def holds_something(self) -> bool:
        """Whether the fingers are closed on a body."""
        left, right = (
            self._bodies_touching(self.model.geom_bodyid == self.model.body(finger).id, self.data)
            for finger in _FINGERS
        )
        return not self.is_open and bool(left & right)

    def force_on(self, body: str) -> float:
        """In newtons, with which the gripper presses on it."""
        own = self.model.geom_bodyid == self.model.body(body).id
        pairs, rows = self.data.contact.geom, self.data.contact.efc_address
        pressed = own[pairs].any(1) & self._on_gripper[pairs].any(1) & (rows >= 0)
        return float(self.data.efc_force[rows[pressed]].sum())

    def senses(self, sensor: str, body: str) -> bool:
        """Whether the body's centre of mass lies within the site `sensor`."""
        site, centre = self.model.site(sensor).id, self.data.body(body).xipos
        return bool(mujoco.mj_insideSite(self.model, self.data, site, centre))

    def move(self, target: Array, avoid_collisions: bool, watch: Callable[[], None]) -> None:
        """Drive the gripper to a pose, calling `watch` along the way.

        It goes straight, or over the top if it is to avoid collisions and would meet something.
        Like a real arm, it stops where something holds it back, and does not force its way.
        """
        start = self.gripper_pose
        route = [start, target]
        if avoid_collisions and self._blocked(start, target):
            height = max(_CRUISING_HEIGHT, start[2], target[2])
            route[1:1] = [np.array([*pose[:2], height, *pose[3:]]) for pose in (start, target)]
        legs = [np.insert(_strides(*leg), 7, self._opening, axis=1) for leg in pairwise(route)]
        self._drive(legs, watch)

    def follow(self, path: Array, watch: Callable[[], None]) -> None:
        """As `move`, along a path and with the fingers. It is slowed where it is too fast."""

        def strides(start: Array, end: Array) -> Array:
            steps = round((end - start)[PATH_TIME] / self.model.opt.timestep)
            poses = _strides(start[PATH_POSE], end[PATH_POSE], steps)
            openings = np.linspace(start[PATH_OPENING], end[PATH_OPENING], len(poses) + 1)
            return np.column_stack([poses, openings[1:]])

        self._drive(starmap(strides, pairwise(path)), watch)
        if self._opening != path[-1, PATH_OPENING]:  # it has stalled on the way
            self._spread(path[-1, PATH_OPENING])
            self._run(_FINGER_STEPS)

    def grip(self, open_: bool) -> None:
        if open_ != self.is_open:
            self.is_open = open_
            self._spread(open_)
            self._run(_FINGER_STEPS)

    def _drive(self, legs: Iterable[Array], watch: Callable[[], None]) -> None:
        """Each leg has a pose and an opening for each physics step."""
        for step, stride in chain.from_iterable(map(enumerate, legs)):
            self._command(stride)
            self._spread(stride[7])
            self._step()
            if step % _STEPS_PER_CHECK == 0:
                watch()
                if np.linalg.norm(self.data.qpos[:3] - stride[:3]) > _STALL_LAG:
                    self._command(self.data.qpos)
                    break
        self._run(_SETTLING_STEPS)

    def _command(self, pose: Array) -> None:
        self.data.mocap_pos[0], self.data.mocap_quat[0] = pose[:3], pose[3:7]

    def _spread(self, opening: float) -> None:
        self._opening = float(opening)
        self.data.ctrl[:] = np.interp(opening, [0, 0.1, 1], [_CLOSED, 0.1 * _OPEN, _OPEN])

    def _step(self) -> None:
        if self._steps == _STEPS_PER_FRAME:
            self._note_frame()
        mujoco.mj_step(self.model, self.data)
        self._steps += 1

    def _run(self, steps: int) -> None:
        for _ in range(steps):
            self._step()
        mujoco.mj_forward(self.model, self.data)
        self._note_frame()

    def _note_frame(self) -> None:
        data, self._steps = self.data, 0
        commanded = np.array([*data.mocap_pos[0], *np.roll(data.mocap_quat[0], -1), self._opening])
        self.frames.append(Frame(data.time, self.gripper_pose, self.finger_positions, commanded))

    def _blocked(self, start: Array, target: Array) -> bool:
        """Whether the straight path meets a body that the gripper is not touching already."""
        touched = self._touched_bodies(self.data)
        probe = mujoco.MjData(self.model)
        probe.qpos[:] = self.data.qpos
        for pose in _strides(start, target)[::_STEPS_PER_CHECK]:
            probe.qpos[:7] = pose  # the gripper's is the scene's first joint
            mujoco.mj_kinematics(self.model, probe)
            mujoco.mj_collision(self.model, probe)
            if self._touched_bodies(probe) - touched:
                return True
        return False

    def _touched_bodies(self, data: mujoco.MjData) -> set[int]:
        return self._bodies_touching(self._on_gripper, data)

    def _bodies_touching(self, geoms: Array, data: mujoco.MjData) -> set[int]:
        """The bodies, the gripper's aside, in contact with those that the mask `geoms` picks."""
        pairs = data.contact.geom
        others = pairs[geoms[pairs[:, ::-1]] & ~self._on_gripper[pairs]]
        return set(self.model.geom_bodyid[others].tolist())


def _strides(start: Array, end: Array, fewest: int = 1) -> Array:
    """Poses along a straight path, one a physics step, with MuJoCo's wxyz quaternions."""
    ends = Rotation.from_quat([start[3:], end[3:]])
    metres, radians = np.linalg.norm(end[:3] - start[:3]), (ends[1] * ends[0].inv()).magnitude()
    steps = max(1, fewest, ceil(metres / _STRIDE_METRES), ceil(radians / _STRIDE_RADIANS))
    shares = np.arange(1, steps + 1) / steps
    positions = start[:3] + shares[:, None] * (end[:3] - start[:3])
    return np.hstack([positions, Slerp([0, 1], ends)(shares).as_quat(scalar_first=True)])

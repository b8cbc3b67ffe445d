"""One scene's physics, and the free-flying gripper in it."""

from collections.abc import Callable, Iterator
from itertools import chain, pairwise
from math import ceil
from pathlib import Path
from string import Template

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from maniegs.base.arrays import Array

TABLE_HEIGHT = 0.75

_SCENE = Template(Path(__file__).with_name("scene.xml").read_text(encoding="utf-8"))
_FINGERS = ("left_finger", "right_finger")
_OPEN, _CLOSED = 0.04, -0.01  # aiming past the stop keeps a firm grip on thin things
_STRIDE_METRES, _STRIDE_RADIANS = 0.002, 0.01  # of one physics step
_SETTLING_STEPS, _FINGER_STEPS = 40, 80
_STEPS_PER_CHECK = 5
_CRUISING_HEIGHT = 1.35
_STALL_LAG = 0.03  # metres behind its command; moving freely, the gripper lags by 0.018


class Simulation:
    def __init__(self, objects: str, frame: str = "") -> None:
        """Build the tabletop with a task's `objects`, given as MJCF bodies.

        `frame`, the attributes of an MJCF frame, moves them and the gripper together.
        """
        scene = _SCENE.substitute(objects=objects, frame=frame)
        self.model = mujoco.MjModel.from_xml_string(scene)
        self.data = mujoco.MjData(self.model)
        self.is_open = True
        self.data.ctrl[:] = _OPEN
        for finger in _FINGERS:
            self.data.joint(finger).qpos = _OPEN
        self._on_gripper = (
            self.model.body_rootid[self.model.geom_bodyid] == self.model.body("gripper").id
        )
        self._run(_SETTLING_STEPS)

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
        for step, pose in chain.from_iterable(enumerate(_strides(*leg)) for leg in pairwise(route)):
            self._command(pose)
            mujoco.mj_step(self.model, self.data)
            if step % _STEPS_PER_CHECK == 0:
                watch()
                if np.linalg.norm(self.data.qpos[:3] - pose[:3]) > _STALL_LAG:
                    self._command(self.data.qpos[:7])
                    break
        self._run(_SETTLING_STEPS)

    def grip(self, open_: bool) -> None:
        if open_ != self.is_open:
            self.is_open = open_
            self.data.ctrl[:] = _OPEN if open_ else _CLOSED
            self._run(_FINGER_STEPS)

    def _command(self, pose: Array) -> None:
        self.data.mocap_pos[0], self.data.mocap_quat[0] = pose[:3], pose[3:]

    def _run(self, steps: int) -> None:
        mujoco.mj_step(self.model, self.data, steps)
        mujoco.mj_forward(self.model, self.data)

    def _blocked(self, start: Array, target: Array) -> bool:
        """Whether the straight path meets a body that the gripper is not touching already."""
        touched = self._touched_bodies(self.data)
        probe = mujoco.MjData(self.model)
        probe.qpos[:] = self.data.qpos
        for pose in list(_strides(start, target))[::_STEPS_PER_CHECK]:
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


def _strides(start: Array, end: Array) -> Iterator[Array]:
    """Poses along a straight path, one a physics step, with MuJoCo's wxyz quaternions."""
    ends = Rotation.from_quat([start[3:], end[3:]])
    metres, radians = np.linalg.norm(end[:3] - start[:3]), (ends[1] * ends[0].inv()).magnitude()
    steps = max(1, ceil(metres / _STRIDE_METRES), ceil(radians / _STRIDE_RADIANS))
    shares = np.arange(1, steps + 1) / steps
    positions = start[:3] + shares[:, None] * (end[:3] - start[:3])
    return iter(np.hstack([positions, Slerp([0, 1], ends)(shares).as_quat(scalar_first=True)]))

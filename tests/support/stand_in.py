"""A stand-in for PyRep and RLBench, with just the calls that the child process makes.

Its one task is to grasp a block, lift it and let go. The variable STAND_IN_FAULT names a fault to
show. `install` lays it out as the two packages.
"""

import os
import random
import sys
from itertools import count, permutations
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from envs.rlbench.child.kinematics import Kinematics
from maniegs.geometry.poses import matrix_to_pose, pose_to_matrix
from maniegs.robots.kinematics import Link, link_frames

TASKS = (
    "open_drawer",
    "close_jar",
    "push_buttons",
    "sweep_to_dustpan_of_size",
    "stack_wine",
    "open_box",
)
_PLUGINS = ("DynamicsBullet-2-78", "Geometric", "OMPL", "ReflexxesTypeII")
_MODULES = (
    "pyrep.backend pyrep.const pyrep.errors pyrep.objects rlbench.action_modes.action_mode "
    "rlbench.action_modes.arm_action_modes rlbench.action_modes.gripper_action_modes "
    "rlbench.backend.exceptions rlbench.backend.utils rlbench.environment "
    "rlbench.backend.waypoints rlbench.observation_config"
)


def install(folder):
    """Write the packages and a CoppeliaSim folder into `folder`, and return the latter."""
    files = {
        f"{name.replace('.', '/')}/__init__.py": f"from {__name__} import *"
        for name in _MODULES.split()
    }
    files |= dict.fromkeys(["pyrep/__init__.py", "rlbench/__init__.py"], "__version__ = '0.0'")
    files |= {
        f"rlbench/{name}": ""
        for task in TASKS
        for name in (f"tasks/{task}.py", f"task_ttms/{task}.ttm")
    }
    files |= {
        f"coppeliasim/{name}": "" for name in ("libcoppeliaSim.so", "simAddOnScript_PyRep.lua")
    }
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text)
    return Path(folder, "coppeliasim")


def _shows(fault):
    """`name` is shown always; `name:file` as often as that file has characters."""
    name, _, counter = os.environ.get("STAND_IN_FAULT", "").partition(":")
    if name != fault or (counter and not (left := os.path.getsize(counter))):
        return False
    if counter:
        os.truncate(counter, left - 1)
    return True


colors = ["maroon", "green", "blue"]
color_permutations = list(permutations(colors))[::-1]  # as if shuffled on import

sim = SimpleNamespace(
    sim_intparam_program_version=1,
    simGetSimulationTime=count(0, 0.05).__next__,
    ffi=SimpleNamespace(new=lambda kind: [], string=str.encode, NULL=None),
    lib=SimpleNamespace(
        simGetModuleName=lambda index, _: [*(p for p in _PLUGINS if not _shows(p)), None][index],
        simGetInt32Parameter=lambda _, out: out.append(40600 if _shows("version") else 40100),
    ),
)
RenderMode, ObjectType = SimpleNamespace(OPENGL=0), SimpleNamespace(SHAPE=0)
CameraConfig = ObservationConfig = dict
IKError, ConfigurationPathError, InvalidActionError, DemoError = (
    type(name, (Exception,), {}) for name in ("IK", "Path", "InvalidAction", "Demo")
)


def task_file_to_task_class(name):
    return type(name, (), {})


class Point:
    def start_of_path(self):
        pass


class PredefinedPath(Point):
    pass


class Discrete:
    def action(self, scene, action):
        # Like the real one on the jar's lid, it takes that grasp for an open hand.
        if action[0] > 0.5 and scene.name != "close_jar":
            scene.release()
        scene.held |= action[0] <= 0.5 and np.linalg.norm(scene.pose[:3] - scene.block) < 0.02
        scene.opened = float(action[0] > 0.5)


class EndEffectorPoseViaPlanning:
    def set_callable_each_step(self, callback):
        pass


def MoveArmThenGripper(arm, gripper):  # noqa: N802
    return gripper


class Arm:
    """A Panda, whose tip is wherever the gripper was at the start."""

    home = np.array([0, 0.175, 0, -0.873, 0, 1.222, 0.785])
    links = tuple(
        Link(a, d, alpha, 0)
        for a, d, alpha in zip(
            (0, 0, 0, 0.0825, -0.0825, 0, 0.088),
            (0.333, 0, 0.316, 0, 0.384, 0, 0),
            (0, -90, 90, 90, -90, 90, 90),
            strict=True,
        )
    )

    def __init__(self, pose):
        self.posture, tip = self.home, pose_to_matrix(pose)
        self.joints = [SimpleNamespace(get_matrix=frame.copy) for frame in self._frames()]
        self._tool = np.linalg.inv(self._frames()[-1]) @ tip
        self.get_tip = lambda: SimpleNamespace(get_matrix=tip.copy)
        self._kinematics = Kinematics(self)

    def get_joint_positions(self):
        return list(self.posture)

    get_joint_target_positions = get_joint_positions

    def set_joint_target_positions(self, posture):
        self.posture = np.array(posture)

    def get_joint_intervals(self):
        return None, [(-3.5, 7)] * 7

    def get_joint_upper_velocity_limits(self):
        return [2] * 7

    def get_joint_velocities(self):
        return [0] * 7

    def pose(self):
        return matrix_to_pose(self._frames()[-1] @ self._tool)

    def reach(self, pose):
        found = self._kinematics.posture(np.array(pose), self.posture)
        self.posture = self.posture if found is None else found

    def _frames(self):
        return (
            pose_to_matrix([-0.269, 0, 0.752, 0, 0, 0, 1])
            @ link_frames(self.links, self.posture)[1:]
        )


class Environment:
    """It plays RLBench's environment, task, scene and gripper all at once."""

    def __init__(self, gripper, obs_config, headless):
        self._gripper, self._callback = gripper, lambda: None
        self._scene = self.task = VisionSensor.scene = self
        self.robot = SimpleNamespace(gripper=self)
        self.pyrep = SimpleNamespace(
            step=lambda: None,
            get_objects_in_tree=lambda object_type: [],
            get_simulation_timestep=lambda: 0.05,
        )
        VisionSensor.side = obs_config["front_camera"]["image_size"][0]

    def launch(self):
        if _shows("launch"):
            sys.exit("could not load the Qt platform plugin")

    def get_task(self, task_class):
        self.name = task_class.__name__
        return self

    def variation_count(self):
        return 3

    def set_variation(self, variation):
        self._variation = variation

    def register_step_callback(self, callback):
        self._callback = callback

    def reset(self):
        if _shows("placement"):
            raise RuntimeError("Could not place the task")
        self.block = np.array([*np.random.uniform((0.1, -0.2), (0.4, 0.2)), 0.8])
        self.block[0] += random.uniform(0, 0.05) * (self.name == "open_box")
        self.pose, self.opened, self.held = np.array([0.28, 0, 1.4, 0, 1, 0, 0]), 1.0, False
        self.robot.arm = Arm(self.pose)
        self._waypoints = [Point(), PredefinedPath() if self.name == "open_box" else Point()]
        return [f"lift the {color_permutations[self._variation][0]} block"], self.get_observation()

    def get_waypoints(self):
        return self._waypoints

    def release(self):
        self.held = False

    joints = ("left", "right")  # of the fingers

    def actuate(self, amount, velocity):
        self.opened = float(amount > 0.5)
        return True

    def get_graspable_objects(self):
        return [self.block]

    def grasp(self, block):
        self.held = np.linalg.norm(self.pose[:3] - block) < 0.02

    def success(self):
        if self.name == "stack_wine":  # solved while the block is still held, and on its way
            return (self.block[2] > 0.85,) * 2
        return (self.block[2] > 0.95 and not self.held,) * 2

    def step(self, action=None):
        if action is None:  # the scene's step, and not the task's
            self._move(self.robot.arm.pose())
            return self._callback()
        if action[2] < 0.752:
            raise InvalidActionError("the target is outside of workspace")
        for _ in range(8):
            self._move(self.pose + (action[:7] - self.pose) / 2)
            self._callback()
            if self.success()[0]:
                break
        else:
            self._move(action[:7])
        self._gripper.action(self, action[7:8])
        if not self.held and self.block[2] < 0.95:  # short of the shelf, it falls
            self.block = np.array([*self.block[:2], 0.8])
        return self.get_observation(), 0.0, self.success()[1]

    def get_demo(self, record, callable_each_step):
        if _shows("demo"):
            raise DemoError
        for waypoint, height, opened in zip(self._waypoints, (0.8, 1.0), (0.0, 1.0), strict=True):
            waypoint.start_of_path()
            path = np.linspace(self.pose, [*self.block[:2], height, 0, 1, 0, 0], 10)
            if self.name == "open_box":  # both paths bow: the planner's, and the prescribed one
                path[:, 0] += 0.06 * np.sin(np.linspace(0, np.pi, 10))
            for pose in path:
                self._move(pose)
                callable_each_step(scene=self, obs=self.get_observation(speed=1))
            self.actuate(opened, 0.04)
            self.held = not opened
            callable_each_step(self.get_observation())

    def get_observation(self, speed=0):
        return SimpleNamespace(
            gripper_pose=self.pose,
            gripper_open=self.opened,
            gripper_joint_positions=np.full(2, 0.04 * self.opened),
            joint_positions=np.array([0, 0.175, 0, -0.873, 0, 1.222, 0.785]),
            joint_velocities=np.full(7, speed),
        )

    def _move(self, pose):
        self.pose = pose
        self.robot.arm.reach(pose)
        self.block = pose[:3] if self.held else self.block


class VisionSensor:
    """Looks straight down at the table, with the block as a raised red square."""

    def __init__(self, name, side=None):
        self.name, self.side = name, side or self.side
        self.matrix = np.array([[-1, 0, 0, 0.25], [0, 1, 0, 0], [0, 0, -1, 1.75], [0, 0, 0, 1]])

    @classmethod
    def create(cls, resolution, **_):
        return cls("spare", resolution[0])

    def handle_explicitly(self):
        point = np.linalg.solve(self.matrix, [*self.scene.block, 1])[:3]
        column, row, _ = self.get_intrinsic_matrix() @ point / point[2]
        rows, columns = np.indices((self.side, self.side))
        self._block = np.maximum(abs(rows - row), abs(columns - column)) < self.side / 24
        self._depth = np.where(self._block, point[2], 1.0)

    def capture_rgb(self):
        filled = _shows("filled") and self.name == "cam_front"
        dark = _shows("dark") and self.scene._variation == 1
        lit = not (filled or dark or _shows("blank"))
        return np.where(self._block[..., None], [1, 0, 0], 0.5) * lit

    def capture_depth(self):
        return np.full_like(self._depth, 0.5) if _shows("flat") else self._depth / 4

    def get_intrinsic_matrix(self):
        return np.array([[-1, 0, 0.5], [0, -1, 0.5], [0, 0, 1 / self.side]]) * self.side

    def get_matrix(self):
        return self.matrix

    def set_matrix(self, matrix):
        self.matrix = matrix

    def get_resolution(self):
        return [self.side, self.side]

    def set_resolution(self, resolution):
        self.side = resolution[0]

    def get_near_clipping_plane(self):
        return 0.0

    def get_far_clipping_plane(self):
        return 4.0

    def get_perspective_angle(self):
        return 53.0

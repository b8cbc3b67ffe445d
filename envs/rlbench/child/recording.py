"""Recording RLBench's expert. Images are slow, so only frames that may be keyframes get them."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from pyrep.backend import sim
from rlbench.backend.exceptions import DemoError
from rlbench.backend.waypoints import PredefinedPath

from envs.rlbench.child.following import WIDE_OPEN
from envs.rlbench.child.kinematics import Kinematics
from maniegs.data.observation import View
from maniegs.data.rlbench.keyframes import bows, may_become_keyframe, with_bends, with_solving_moves
from maniegs.data.rlbench.state import robot_state

_INSTANT = 0.01  # seconds


def record_demo(scene: Any, look: Callable[[], dict[str, View]]) -> dict[str, Any] | None:
    """The expert's states, with "views" of the start and the keyframes; None if it fails."""
    scene.pyrep.step()  # as RLBench does before a demo's first frame
    frames, views = [scene.get_observation()], {0: look()}
    solved, bends = [False], []
    arm, gripper, opening = scene.robot.arm, scene.robot.gripper, 1.0
    kinematics = Kinematics(arm)
    commands = [(sim.simGetSimulationTime(), arm.get_joint_positions(), opening)]
    leg_start: int | None = None  # only on a curve that the task prescribes: a planner's are chance

    def begin(waypoint: Any, its_own_start: Callable[[], None]) -> None:
        nonlocal leg_start
        leg_start = len(frames) - 1 if isinstance(waypoint, PredefinedPath) else None
        its_own_start()

    def actuate(amount: float, velocity: float) -> bool:
        nonlocal opening
        opening = amount
        return bool(type(gripper).actuate(gripper, amount, velocity))

    def note(obs: Any, **_: Any) -> None:  # ManiGaussian's copy passes the scene too, by keyword
        nonlocal leg_start
        obs.gripper_open *= opening > WIDE_OPEN  # on a wide thing, closed fingers pass for open
        frames.append(obs)
        commands.append((sim.simGetSimulationTime(), arm.get_joint_target_positions(), opening))
        now = len(frames) - 1
        opened = np.array([frame.gripper_open for frame in frames])
        velocities = np.array([frame.joint_velocities for frame in frames])
        solved.append(bool(scene.task.success()[0]))
        if leg_start is not None and bows(
            np.array([f.gripper_pose[:3] for f in frames[leg_start:]])
        ):
            bends.append(leg_start := now)
        if solved[-1] or now in bends or may_become_keyframe(opened, velocities):
            views[now] = look()

    for waypoint in scene.task.get_waypoints():
        waypoint.start_of_path = partial(begin, waypoint, waypoint.start_of_path)
    gripper.actuate = actuate
    try:
        scene.get_demo(record=False, callable_each_step=note)
    except DemoError:
        return None
    finally:
        del gripper.actuate
    views[len(frames) - 1] = look()
    times, joints, openings = zip(*commands, strict=True)
    state = robot_state(frames)
    state |= {
        # A frame may follow another at once, if the fingers had nothing to do.
        "times": np.cumsum([0, *np.diff(times).clip(min=_INSTANT)]),
        "commanded": np.column_stack([[*map(kinematics.pose, np.array(joints))], openings]),
    }
    keyframes = with_solving_moves(state["keyframes"], state["gripper_open"], solved)
    state["keyframes"] = with_bends(keyframes, bends, state["gripper_pose"][:, :3])
    return state | {"views": {frame: views[frame] for frame in (0, *state["keyframes"])}}

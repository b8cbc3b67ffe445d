"""A simulated person who steers the tabletop's gripper along the expert's route.

Each move speeds up and slows down smoothly, and bows to one side. Where the fingers need not act,
the next move often begins before the last has ended, which rounds the corner. The hand shakes
throughout, the fingers take their time, and the physics decides where the gripper really goes.
"""

from dataclasses import dataclass

import mujoco
import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from envs.tabletop.env import TabletopEnv
from maniegs.data.rlbench.state import BASE_POSE

_OPEN, _CLOSED = 0.04, -0.01  # what the fingers are told
_CRUISING_HEIGHT = 1.35


@dataclass(frozen=True)
class Person:
    fps: int = 20
    tremor: float = 0.002  # metres along each axis, as a standard deviation; a degree for 2 mm
    pace: float = 1.0  # at 1, a move of 20 cm takes about 1.4 s
    rounding: float = 0.5  # chance of not stopping at a corner
    bow: float = 0.03  # of a move's length, along each axis, as a standard deviation
    jitter: float = 0.005  # of the fingers' range, on their measured positions


@dataclass(frozen=True)
class Demonstration:
    stream: list[dict]  # observations without `gripper_open`
    expert: np.ndarray  # [K, 8]: where the expert's gripper is after each action, and if open
    success: bool
    touching: np.ndarray  # [T]: whether the gripper, or what it holds, touches anything else


def demonstrate(task, seed, person=None, cameras=()):
    person = person or Person()
    env = TabletopEnv(task, cameras)
    route, expert = _route(env, seed)
    _, info = env.reset(seed=seed)
    simulation, rng = env._simulation, np.random.default_rng(seed)
    step = simulation.model.opt.timestep
    poses, fingers = _commands(simulation.gripper_pose, route, person, step, rng)

    stream, touching, success = [], [], False
    for tick, (pose, finger) in enumerate(zip(poses, fingers, strict=True)):
        simulation.data.mocap_pos[0], simulation.data.mocap_quat[0] = pose[:3], pose[3:]
        simulation.data.ctrl[:], simulation.is_open = finger, finger > (_OPEN + _CLOSED) / 2
        mujoco.mj_step(simulation.model, simulation.data)
        if tick * step * person.fps >= len(stream):
            env.task.watch(simulation)
            success = env.task.succeeded(simulation)
            touching.append(_touches(simulation))
            jitter = rng.normal(0, person.jitter * _OPEN)
            stream.append(
                {
                    "cameras": {name: env._view(name) for name in cameras},
                    "gripper_pose": simulation.gripper_pose,
                    "base_pose": np.array(BASE_POSE),
                    "finger_positions": simulation.finger_positions + jitter,
                    "instruction": info["instructions"][0],
                }
            )
    return Demonstration(stream, expert, success, np.array(touching))


def _touches(simulation):
    bodies, own = simulation.model.geom_bodyid, simulation._on_gripper
    if simulation.holds_something():
        own = own | np.isin(bodies, list(simulation._touched_bodies(simulation.data)))
    pairs = own[simulation.data.contact.geom]
    jointed = simulation.model.body_dofnum[simulation.model.body_weldid[bodies[own]]] == 1
    is_hinged = (jointed & ~simulation._on_gripper[own]).any()  # a drawer or a tap
    return bool(is_hinged or (pairs[:, 0] != pairs[:, 1]).any())


def _route(env, seed):
    """The expert's waypoints, with those of its detours over obstacles; and its keyframes."""
    observation, _ = env.reset(seed=seed)
    route, keyframes = [], []
    for action in env.expert_actions():
        now = np.append(observation["gripper_pose"], observation["gripper_open"])
        if not action[8] and env._simulation._blocked(now[:7], action[:7]):
            height = max(_CRUISING_HEIGHT, now[2], action[2])
            route += [np.array([*pose[:2], height, *pose[3:7], now[7]]) for pose in (now, action)]
        observation, *_ = env.step(action)
        route.append(action[:8])
        keyframes.append(np.append(observation["gripper_pose"], action[7]))
    return route, np.array(keyframes)


def _commands(start, route, person, step, rng):
    """A pose (with MuJoCo's wxyz) and a finger position for each step of the physics."""
    moves, grips, clock, last = [], [], rng.uniform(0.3, 1), np.append(start, 1)
    for waypoint in route:
        shift = waypoint[:3] - last[:3]
        turn = (Rotation.from_quat(waypoint[3:7]) * Rotation.from_quat(last[3:7]).inv()).as_rotvec()
        length = np.linalg.norm(shift) + 0.1 * np.linalg.norm(turn)
        seconds = (0.5 + 2 * np.sqrt(length)) * rng.uniform(0.8, 1.25) / person.pace
        moves.append((clock, seconds, shift, turn))
        clock += seconds
        if waypoint[7] != last[7]:
            closing = rng.uniform(0.3, 0.8)
            clock += rng.uniform(0, 0.4)
            grips.append((clock, closing, waypoint[7] - last[7]))
            clock += closing + rng.uniform(0.1, 0.4)
        elif rng.random() < person.rounding:
            clock -= rng.uniform(0.2, 0.4) * min(seconds, 1.5 / person.pace)
        else:
            clock += rng.uniform(0, 0.6)
        last = waypoint

    times = np.arange(0, max(clock, moves[-1][0] + moves[-1][1]) + rng.uniform(0.4, 1), step)
    positions, rotations = np.tile(start[:3], (len(times), 1)), Rotation.from_quat(start[3:])
    for begin, seconds, shift, turn in moves:
        time = np.clip((times - begin) / seconds, 0, 1)[:, None]
        done = 10 * time**3 - 15 * time**4 + 6 * time**5  # the least jerk
        bow = rng.normal(0, person.bow * np.linalg.norm(shift), 3)
        positions += done * shift + np.sin(np.pi * done) * bow
        rotations = Rotation.from_rotvec(done * turn) * rotations
    shake = person.tremor * _tremor(len(times), step, rng)
    rotations = Rotation.from_rotvec(shake[:, 3:] / 0.002, degrees=True) * rotations
    opened = 1 + sum(
        (way * np.clip((times - at) / span, 0, 1) for at, span, way in grips), 0 * times
    )
    poses = np.hstack([positions + shake[:, :3], rotations.as_quat(scalar_first=True)])
    return poses, _CLOSED + opened * (_OPEN - _CLOSED)


def _tremor(count, step, rng):
    """[count, 6] with a standard deviation of 1: a quick shake, and a slow sway of equal size."""
    quick, slow = (
        gaussian_filter1d(rng.normal(size=(count, 6)), seconds / step, axis=0, mode="wrap")
        for seconds in (0.02, 0.2)
    )
    return (quick / quick.std(0) + slow / slow.std(0)) / np.sqrt(2)

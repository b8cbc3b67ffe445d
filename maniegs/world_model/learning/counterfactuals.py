"""Outcomes that demos lack, made from those that they have: misses, open fingers, other ways."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from maniegs.base.arrays import Array
from maniegs.geometry.poses import rigid_matrix, transform_points
from maniegs.scene.hand import Hand
from maniegs.world_model.contact import push, support_under, sweep
from maniegs.world_model.learning.outcomes import Outcome
from maniegs.world_model.state import Command, State

_MISS_METRES, _CLEAR_MISS = (0.03, 0.12), 0.035
_WAY_METRES, _WAY_RADIANS = (0.03, 0.3), 0.4
_LONG_ENOUGH, _STRAIGHT = 0.03, 0.15  # metres and radians, of a recorded move
_RELEASING = 0.4  # the share of made-up carries that end by letting go
_ON_THE_TABLE, _RUN_UP = 0.015, (0.02, 0.08)  # metres
_PULLS = 8  # a demo has few, and of a drawer the camera sees little
_GENTLE_FALL = 0.3  # metres


def missed(state: State, rng: np.random.Generator) -> State | None:
    """The fingers closed on nothing, a little way off."""
    pose = _shifted(state.hand.pose, _way(_MISS_METRES, rng))
    if np.linalg.norm(state.points - pose[:3, 3], axis=1).min() < _CLEAR_MISS:
        return None
    return replace(state, hand=replace(state.hand, pose=pose))


def other_outcomes(
    recorded: Outcome, outline: tuple[Array, Array], rng: np.random.Generator
) -> Iterator[Outcome]:
    """Of a demo's step in which the gripper holds something and moves it."""
    state, held = recorded.state, recorded.state.held
    travel = recorded.reached[:3, 3] - state.hand.tip
    if recorded.in_play or np.linalg.norm(travel) < _LONG_ENOUGH or not recorded.moved[held].any():
        return
    empty = replace(
        state, hand=Hand(state.hand.pose, True, state.finger_travel), held=np.zeros_like(held)
    )
    target = recorded.command.target if rng.random() < 0.5 else _elsewhere(state, rng)
    yield Outcome(empty, Command(target, True, True), np.zeros_like(state.points), target)
    turn = Rotation.from_matrix(recorded.reached[:3, :3] @ state.hand.pose[:3, :3].T)
    # A pull straight back does not show that a thing is loose. A lift or a move aside does.
    aside = np.linalg.norm(state.hand.local(recorded.reached[:3, 3])[:2])
    if not recorded.sliding and max(aside, abs(travel[2])) > _LONG_ENOUGH:
        yield _carried(state, _elsewhere(state, rng), rng)
        yield _carried(_held_at(state, _elsewhere(state, rng)), state.hand.pose, rng)
        if state.points[held, 2].min() < state.floor + _ON_THE_TABLE:
            yield _pushed(state, outline, rng)
    elif recorded.sliding and turn.magnitude() < _STRAIGHT:
        yield from (_on_its_rail(state, travel, rng) for _ in range(_PULLS))


def _held_at(state: State, pose: Array) -> State:
    moved = state.moved([np.flatnonzero(state.held)], [pose @ np.linalg.inv(state.hand.pose)])
    return replace(moved, hand=replace(state.hand, pose=pose))


def _carried(state: State, target: Array, rng: np.random.Generator) -> Outcome:
    """A loose thing follows the gripper up from where it is, or back, and falls if it is let go."""
    held = state.held
    ends = transform_points(target @ np.linalg.inv(state.hand.pose), state.points[held])
    height = ends[:, 2].min() - support_under(ends, state.points[~held], state.floor)
    if opens := rng.random() < _RELEASING and height < _GENTLE_FALL:
        ends[:, 2] -= height
    command = Command(target, bool(opens), rng.random() < 0.5)
    return _outcome(state, command, ends - state.points[held])


def _pushed(state: State, outline: tuple[Array, Array], rng: np.random.Generator) -> Outcome:
    """What can be carried off the table can be pushed along it, as geometry proposes."""
    points, heading = state.points[state.held], rng.uniform(-np.pi, np.pi)
    down = Rotation.from_euler("yz", [np.pi, heading + rng.choice([0, np.pi / 2])]).as_matrix()
    way, middle = np.array([np.cos(heading), np.sin(heading), 0]), points.mean(0)
    aim = (middle + rng.choice(points)) / 2
    aim[2] = state.floor + rng.uniform(0.2, 0.7) * (points[:, 2].max() - state.floor)
    behind = ((aim - points) @ way).max() + rng.uniform(*_RUN_UP)
    hand = Hand(rigid_matrix(down, aim - behind * way), False, 0.0)
    command = Command(rigid_matrix(down, aim + rng.uniform(0, 0.2) * way), False, True)
    free = replace(state, hand=hand, held=np.zeros_like(state.held)).let_go(state.held)
    slid = push(points, state.normals[state.held], state.floor, sweep(free, command, outline))
    ends = Rotation.from_rotvec([0, 0, slid.yaw]).apply(points - middle) + middle + slid.shift
    return replace(_outcome(state, command, ends - points), state=free)


def _on_its_rail(state: State, rail: Array, rng: np.random.Generator) -> Outcome:
    """A part that slid within something follows only the share of a move that is along its rail."""
    along = rail * rng.random() ** 0.5 * (rng.random() < 0.7)
    across = _way(_WAY_METRES, rng) * rng.random()
    across -= rail * (across @ rail) / (rail @ rail)
    command = Command(_shifted(state.hand.pose, along + across), False, rng.random() < 0.5)
    return _outcome(state, command, along)


def _outcome(state: State, command: Command, of_held: Array) -> Outcome:
    displacements = np.zeros_like(state.points)
    displacements[state.held] = of_held
    return Outcome(state, command, displacements, command.target)


def _elsewhere(state: State, rng: np.random.Generator) -> Array:
    way = _way(_WAY_METRES, rng)
    way = np.array([*way[:2] * (rng.random() < 0.7), abs(way[2])])
    turn = Rotation.from_rotvec(
        rng.normal(0, _WAY_RADIANS, 3) * [0.3, 0.3, 1] * (rng.random() < 0.5)
    )
    return rigid_matrix(turn.as_matrix() @ state.hand.pose[:3, :3], state.hand.tip + way)


def _way(metres: tuple[float, float], rng: np.random.Generator) -> Array:
    direction = rng.normal(size=3)
    return direction * rng.uniform(*metres) / np.linalg.norm(direction)


def _shifted(pose: Array, way: Array) -> Array:
    return rigid_matrix(pose[:3, :3], pose[:3, 3] + way)

"""A path: timed poses and the fingers' opening, between which a robot moves in straight lines."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d, median_filter
from scipy.spatial.transform import Rotation, Slerp

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError, reading
from maniegs.data.episode import Episode
from maniegs.data.observation import (
    ACTION_OPEN,
    ACTION_POSE,
    Observation,
    check_numbers,
    check_poses,
    holding_action,
)
from maniegs.geometry.poses import matrix_to_pose, pose_to_matrix, turn_between

# A row is seconds from now, a pose, and the opening that the fingers are told to take, from 0 to 1.
PATH_TIME, PATH_POSE, PATH_OPENING = 0, slice(1, 8), 8
PATH_POSITION, PATH_QUATERNION = slice(1, 4), slice(4, 8)

LEVER = 0.1  # metres that a radian of turn counts as
FINGER_SECONDS = 0.5  # for opening or closing, where no demo tells
LAG_SECONDS = 0.25  # by which an arm may follow its command
_SPEED, _SHORTEST = 0.25, 0.1  # metres a second, and seconds, where no demo tells
_STRIDE, _LEAST_LEAD = 0.01, 0.003  # metres
_LONGEST_SECONDS = 600
_SAME_POSE = 1e-3  # metres
_TOLERANCE = 0.001  # metres by which a compressed path may stray
_FINGER_METRES = 0.02  # that the whole opening counts as
_STEADY, _TREMOR_SECONDS = 0.0002, 0.1  # metres of noise that need no smoothing, and its width
_UNTIMED_FRAME = 0.1  # seconds: slower than most recordings, which is the safe error


def still_path(observation: Observation) -> Array:
    """Of one row, which leaves the robot as it is."""
    return np.array([[0, *holding_action(observation)[: ACTION_OPEN + 1]]])


def path_at(path: Array, times: Array) -> Array:
    """The rows for other times. Outside its own, the path stands still."""
    if len(path) == 1:
        return np.column_stack([times, np.repeat(path[:, 1:], len(times), 0)])
    own = path[:, PATH_TIME]
    rows = np.column_stack([times, *(np.interp(times, own, column) for column in path.T[1:])])
    turning = Slerp(own, Rotation.from_quat(path[:, PATH_QUATERNION]))
    rows[:, PATH_QUATERNION] = turning(np.clip(times, own[0], own[-1])).as_quat()
    return rows


def ticks_of(path: Array, period: float) -> Array:
    """The rows that a controller with this period takes, one after another, to the path's end."""
    count = max(1, int(np.ceil(path[-1, PATH_TIME] / period - 1e-6)))
    return path_at(path, period * np.arange(1, count + 1))


def moved_path(motion: Array, path: Array) -> Array:
    """The path in another frame, to which the rigid `motion` [4, 4] leads."""
    turn, moved = Rotation.from_matrix(motion[:3, :3]), path.copy()
    moved[:, PATH_POSITION] = turn.apply(path[:, PATH_POSITION]) + motion[:3, 3]
    moved[:, PATH_QUATERNION] = (turn * Rotation.from_quat(path[:, PATH_QUATERNION])).as_quat()
    return moved


def coordinates_of(poses: Array) -> Array:
    """[N, 6] in metres: the position, and the turn from the last pose.

    In them, the shortest motion to the last pose is a straight line.
    """
    turns = (Rotation.from_quat(poses[:, 3:]) * Rotation.from_quat(poses[-1, 3:]).inv()).as_quat()
    flips = np.where(np.sum(turns[1:] * turns[:-1], 1) < 0, -1, 1)
    turns *= np.cumprod([np.sign(turns[-1, 3]), *flips[::-1]])[::-1, None]
    halves = np.arctan2(np.linalg.norm(turns[:, :3], axis=1), turns[:, 3])
    vectors = 2 * turns[:, :3] / np.sinc(halves / np.pi).clip(min=1e-3)[:, None]
    return np.hstack([poses[:, :3], LEVER * vectors])


def poses_of(coordinates: Array, last: Array) -> Array:
    """The inverse of `coordinates_of`, for the `last` pose [7]."""
    turns = Rotation.from_rotvec(coordinates[:, 3:] / LEVER) * Rotation.from_quat(last[3:])
    return np.hstack([coordinates[:, :3], turns.as_quat()])


def distances_along(path: Array) -> Array:
    """Metres from its start to each row, with turns counted in."""
    legs = np.linalg.norm(np.diff(coordinates_of(path[:, PATH_POSE]), axis=0), axis=1)
    return np.cumsum([0, *legs])


def subdivided(path: Array) -> Array:
    """With further rows, so that no two in a row are more than a stride apart."""
    counts = np.ceil(np.diff(distances_along(path)) / _STRIDE).clip(min=1).astype(int)
    rows = np.cumsum([0, *counts])
    return path_at(path, np.interp(np.arange(rows[-1] + 1), rows, path[:, PATH_TIME]))


def pose_distance(pose: Array, other: Array) -> float:
    """Metres between two poses [4, 4], with the turn counted in."""
    return float(np.hypot(np.linalg.norm((pose - other)[:3, 3]), LEVER * turn_between(pose, other)))


def straight_path(ends: Array, opening: float, then: float) -> Array:
    """Between two poses [2, 4, 4]. The fingers go from one opening to the other at its end."""
    poses = np.array([matrix_to_pose(each) for each in ends])
    seconds = max(_SHORTEST, pose_distance(*ends) / _SPEED)
    rows = [[0, *poses[0], opening], [seconds, *poses[1], opening]]
    fingers = [[seconds + FINGER_SECONDS, *poses[1], then]] * int(then != opening)
    return np.array(rows + fingers, float)


def largest_lead(episodes: Iterable[Episode]) -> float:
    """Metres by which their commands led the arm, beyond its lag: a press, friction and sag."""
    leads = [_LEAST_LEAD]
    for episode in episodes:
        if episode.commanded is not None and episode.times is not None:
            reached, told = (
                [*map(pose_to_matrix, each[:, :7])]
                for each in (episode.gripper_pose, episode.commanded)
            )
            speeds = np.array([*map(pose_distance, reached, reached[1:])]) / np.diff(episode.times)
            beyond = np.array([*map(pose_distance, reached[1:], told[1:])]) - LAG_SECONDS * speeds
            leads.append(float(median_filter(beyond, 5, mode="nearest").max()))  # it must last
    return round(max(_LEAST_LEAD, float(np.median(leads[1:] or leads))), 4)


def compressed(path: Array, tolerance: float = _TOLERANCE) -> Array:
    """The fewest rows that Douglas and Peucker's method needs, to be as near at every time."""
    times = path[:, PATH_TIME]
    points = np.column_stack(
        [coordinates_of(path[:, PATH_POSE]), _FINGER_METRES * path[:, PATH_OPENING]]
    )
    kept = sorted({0, len(path) - 1})
    while True:
        between = np.transpose([np.interp(times, times[kept], each[kept]) for each in points.T])
        if (errors := np.linalg.norm(points - between, axis=1)).max() <= tolerance:
            return path[kept]
        kept = sorted([*kept, int(errors.argmax())])


def has_paths(episode: Episode) -> bool:
    """Whether it shows the way between its keyframes."""
    return episode.commanded is not None or len(episode.gripper_pose) > len(episode.stops) + 1


def recorded_path(episode: Episode, first: int, last: int) -> Array:
    """From the pose reached at one frame: what was commanded, or else reached, up to another."""
    frames = slice(first, last + 1)
    times = _UNTIMED_FRAME * np.arange(last + 1) if episode.times is None else episode.times
    path = np.column_stack([times[frames] - times[first], commands_of(episode)[frames]])
    path[0, PATH_POSE] = episode.gripper_pose[first]
    tremor = _noise(path[:, PATH_POSITION])
    if tremor > _STEADY:
        path[:, PATH_POSE] = _smoothed(path)
    path = compressed(path, _TOLERANCE + tremor)
    if episode.commanded is None:  # nothing tells how long the fingers took
        needed = FINGER_SECONDS * np.abs(np.diff(path[:, PATH_OPENING]))
        path[1:, PATH_TIME] = np.cumsum(np.maximum(np.diff(path[:, PATH_TIME]), needed))
    return path


def check_path(source: Path | str, path: object, action: Array) -> Array:
    """As an array, if a robot can follow it to `action`."""
    with reading(source, "its path", ValueError, TypeError):
        rows = np.array(path, dtype=np.float64, ndmin=2)
    check_numbers(source, "its path", rows, (max(1, len(rows)), 9))
    check_poses(source, "a pose of its path", rows[:, PATH_POSE], (len(rows),))
    times, openings = rows[:, PATH_TIME], rows[:, PATH_OPENING]
    if times[0] < 0 or (np.diff(times) <= 0).any() or times[-1] > _LONGEST_SECONDS:
        raise InputError(f"{source}: its path's times must rise within 0 to {_LONGEST_SECONDS} s")
    if ((openings < 0) | (openings > 1)).any():
        raise InputError(f"{source}: its path's openings must be from 0 to 1")
    ends = coordinates_of(np.array([rows[-1, PATH_POSE], action[ACTION_POSE]]))
    if np.linalg.norm(ends[0] - ends[1]) > _SAME_POSE:
        raise InputError(f"{source}: its path must end at its action's pose")
    return rows


def commands_of(episode: Episode) -> Array:
    """Its `commanded`, or the best that can be made of what was reached."""
    if episode.commanded is not None:
        return episode.commanded
    # Closed fingers stop at what they hold, and must go on squeezing it.
    widths = np.abs(episode.finger_positions).sum(1)
    openings = widths / widths.max() if np.ptp(widths) else np.ones_like(widths)
    return np.column_stack([episode.gripper_pose, openings * (episode.gripper_open > 0.5)])


def _noise(positions: Array) -> float:
    """From third differences, which a machine's smooth or straight motions hardly have."""
    jerks = np.linalg.norm(np.diff(positions, 3, axis=0), axis=1)
    return float(np.quantile(jerks, 0.25) / 20**0.5) if len(jerks) > 4 else 0.0


def _smoothed(path: Array) -> Array:
    """Mirrored about its ends, so that they stay where they are."""
    points, count = coordinates_of(path[:, PATH_POSE]), len(path)
    padded = np.pad(points, ((count, count), (0, 0)), "reflect", reflect_type="odd")
    frames = min(_TREMOR_SECONDS * (count - 1) / path[-1, PATH_TIME], count / 4)
    return poses_of(gaussian_filter1d(padded, frames, axis=0)[count:-count], path[-1, PATH_POSE])

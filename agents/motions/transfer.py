"""Carrying the demos' motions over to a new start and target, and keeping what they agree on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from agents.motions.motion import Motion
from agents.templates.template import SAME_LEVEL, SAME_TILT
from maniegs.base.arrays import Array
from maniegs.base.kernels import kernel
from maniegs.data.paths import (
    PATH_OPENING,
    PATH_TIME,
    coordinates_of,
    poses_of,
)
from maniegs.geometry.poses import matrix_to_pose, turn_between, yaw_between
from maniegs.geometry.registration import yaw_matrix

_MOST_DEMOS = 5
_UNLIKE = 4.0  # of `unlikeness`: such a motion is another step's
_NOISE = 0.002  # metres
_LONGEST_PAUSE = 0.5  # seconds, in free space


@dataclass(frozen=True, eq=False)
class _Carried:
    """A motion that has been turned into one frame, and bent to the present ends."""

    motion: Motion
    points: Array  # [rows, 6], the `coordinates_of` of the new path
    bend: float  # metres by which its start was moved


def like_motions(
    motions: Sequence[Motion], ends: Array, fingers: tuple[bool, bool]
) -> list[Motion]:
    """Those of the step that leads between the `ends` [2, 4, 4], one from each of a few demos."""
    best: dict[int, Motion] = {}
    rated = {m: unlikeness(m.ends, ends) for m in motions if (m.was_open, m.opens) == fingers}
    for motion in sorted(rated, key=rated.__getitem__):
        if rated[motion] < min(_UNLIKE, min(rated.values()) + _UNLIKE / 2):
            best.setdefault(motion.demo, motion)
    return list(best.values())[:_MOST_DEMOS]


def transferred(
    motions: Sequence[Motion], ends: Array, *, first: bool = False
) -> tuple[Motion, Array]:
    """The `first` motion or the most typical one, and its path between the `ends`.

    Two ways are never averaged.
    """
    start, target = map(matrix_to_pose, ends)
    present = coordinates_of(np.array([start, target]))
    yaws = np.transpose([_yaws(motion.ends, ends) for motion in motions])
    frames = [_carried(motions, present, each) for each in yaws]
    gaps = [_gaps([each.points for each in carried]) for carried in frames]
    costs = [
        [gap.mean() + each.bend / 10 for gap, each in zip(own, carried, strict=True)]
        for own, carried in zip(gaps, frames, strict=True)
    ]
    frame = int(np.mean(costs, 1).argmin())
    typical = frames[frame][index := 0 if first else int(np.argmin(costs[frame]))]
    return typical.motion, _straightened(typical, gaps[frame][index], target)


def unlikeness(ends: Array, other: Array) -> float:
    (start, end), (other_start, other_end) = ends, other
    travel, other_travel = (end - start)[:3, 3], (other_end - other_start)[:3, 3]
    far, other_far = np.hypot(*travel[:2]), np.hypot(*other_travel[:2])
    differences = [
        (end - other_end)[2, 3] / SAME_LEVEL / 2,
        (travel - other_travel)[2] / SAME_LEVEL / 2,
        (far - other_far) / (SAME_LEVEL + (far + other_far) / 4),
        yaw_between(end[:3, :3], other_end[:3, :3])[1] / SAME_TILT,
        turn_between(start, end) - turn_between(other_start, other_end),
    ]
    return float(np.linalg.norm(differences))


def _yaws(own: Array, present: Array) -> list[float]:
    """The turns that match the base, the gripper at each end, and the heading between those."""
    headings = [np.arctan2(*(end - start)[1::-1, 3]) for start, end in (own, present)]
    grippers = [yaw_between(a[:3, :3], b[:3, :3])[0] for a, b in zip(own, present, strict=True)]
    return [0.0, *grippers[::-1], headings[1] - headings[0]]


def _carried(motions: Sequence[Motion], present: Array, yaws: Array) -> list[_Carried]:
    """Each point follows the start or the target, as far as the demos vary less about that."""
    offsets = [
        (motion.offsets.reshape(-1, 3) @ yaw_matrix(yaw).T).reshape(-1, 6)
        for motion, yaw in zip(motions, yaws, strict=True)
    ]
    about_start, about_end = (_gaps([each - each[end] for each in offsets]) for end in (0, -1))
    carried = []
    for motion, offset, early, late in zip(motions, offsets, about_start, about_end, strict=True):
        shares = (gone := motion.progress) / gone[-1]
        late = late + _NOISE * (1 - shares)
        with_start = np.minimum.accumulate(late / (late + early + _NOISE * shares))
        if motion.leaving + motion.arriving < gone[-1] - 5 * _NOISE:  # no bend where it touches
            free = np.interp(gone, [motion.leaving, gone[-1] - motion.arriving], [1, 0])
            with_start = np.where(
                (free == 0) | (free == 1), free, np.clip(with_start, 2 * free - 1, 2 * free)
            )
        bend = present[0] - present[1] - offset[0]
        points = present[1] + offset + with_start[:, None] * bend
        carried.append(_Carried(motion, points, float(np.linalg.norm(bend))))
    return carried


def _gaps(curves: Sequence[Array]) -> list[Array]:
    """For each one's points, the usual distance to the other curves, whatever their timing."""
    if len(curves) == 1:
        return [np.zeros(len(curves[0]))]
    points, ends = np.concatenate(curves), np.cumsum([len(each) for each in curves])
    # The least is a point's distance to its own curve.
    others = np.sort([_distances(points, curve) for curve in curves], 0)[1:]
    return np.split((others[len(others) // 2] + others[(len(others) - 1) // 2]) / 2, ends[:-1])


@kernel(fastmath=True)
def _distances(points: Array, curve: Array) -> Array:
    """To the leg that leaves the curve's nearest point, or to the one that arrives there."""
    found = np.empty(len(points))
    for n in range(len(points)):
        nearest, least = 0, 1e9
        for row in range(len(curve)):
            squared = 0.0
            for axis in range(6):
                squared += (points[n, axis] - curve[row, axis]) ** 2
            if squared < least:
                nearest, least = row, squared
        gain = 0.0
        for row in (max(nearest - 1, 0), min(nearest + 1, len(curve) - 1)):
            along, length = 0.0, 1e-12
            for axis in range(6):
                leg = curve[row, axis] - curve[nearest, axis]
                along += (points[n, axis] - curve[nearest, axis]) * leg
                length += leg**2
            share = min(max(along / length, 0.0), 1.0)
            gain = max(gain, share * (2 * along - share * length))
        found[n] = np.sqrt(max(least - gain, 0.0))
    return found


def _straightened(carried: _Carried, gaps: Array, target: Array) -> Array:
    """In free space, a bend that the other demos lack is a planner's detour or a person's whim."""
    points, motion = carried.points, carried.motion
    rows, gone = motion.rows, motion.progress

    def through(kept: Array) -> Array:
        return np.transpose([np.interp(gone, gone[kept], each[kept]) for each in points.T])

    free = (gone > motion.leaving + _NOISE) & (gone < gone[-1] - motion.arriving - _NOISE)
    chord = through(~free)
    agreed = np.linalg.norm(points - chord, axis=1) > 2 * gaps + _NOISE
    points = through(~free | agreed)

    # Each leg keeps its demo's speed, and the fingers the time that they took.
    seconds, legs = np.diff(rows[:, PATH_TIME]), np.linalg.norm(np.diff(points, axis=0), axis=1)
    idle = free[1:] & (np.diff(rows[:, PATH_OPENING]) == 0)
    stretch = (legs + _NOISE / 2) / (np.diff(gone) + _NOISE / 2)
    seconds = np.where(idle, seconds.clip(max=_LONGEST_PAUSE) * stretch, seconds * stretch.clip(1))
    return np.column_stack(
        [np.cumsum([0, *seconds]), poses_of(points, target), rows[:, PATH_OPENING]]
    )

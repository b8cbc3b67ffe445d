"""Carrying the demos' motions over to a new start and target, and keeping what they agree on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from agents.motions.clearance import distances_along, subdivided
from agents.motions.motion import Motion
from agents.templates.template import SAME_LEVEL, SAME_TILT, yaw_between
from maniegs.base.arrays import Array
from maniegs.data.paths import PATH_OPENING, PATH_POSE, PATH_TIME, coordinates_of, poses_of
from maniegs.geometry.poses import matrix_to_pose, turn_between
from maniegs.geometry.registration import yaw_matrix

_MOST_DEMOS = 5
_UNLIKE = 4.0  # of `_unlikeness`: such a motion is another step's
_PHASES = np.linspace(0, 1, 33)
_NOISE = 0.002  # metres
_LONGEST_PAUSE = 0.5  # seconds, in free space


@dataclass(frozen=True, eq=False)
class _Carried:
    """A motion that has been turned into one frame, and bent to the present ends."""

    motion: Motion
    rows: Array  # its own path, subdivided
    points: Array  # [rows, 6], the `coordinates_of` of the new path
    bend: float  # metres by which its start was moved


def like_motions(
    motions: Sequence[Motion], ends: Array, fingers: tuple[bool, bool]
) -> list[Motion]:
    """Those of the step that leads between the `ends` [2, 4, 4], one from each of a few demos."""
    best: dict[int, Motion] = {}
    rated = {m: _unlikeness(m.ends, ends) for m in motions if (m.was_open, m.opens) == fingers}
    for motion in sorted(rated, key=rated.__getitem__):
        if rated[motion] < min(_UNLIKE, min(rated.values()) + _UNLIKE / 2):
            best.setdefault(motion.demo, motion)
    return list(best.values())[:_MOST_DEMOS]


def transferred(motions: Sequence[Motion], ends: Array) -> tuple[Motion, Array]:
    """The most typical motion, and its path between the `ends`. Two ways are never averaged."""
    start, target = map(matrix_to_pose, ends)
    present = coordinates_of(np.array([start, target]))
    rows = [subdivided(motion.path) for motion in motions]
    yaws = np.transpose([_yaws(motion.ends, ends) for motion in motions])
    frames = [_carried(motions, rows, present, each) for each in yaws]
    gaps = [_gaps(carried) for carried in frames]
    costs = [
        [gap.mean() + each.bend / 10 for gap, each in zip(own, carried, strict=True)]
        for own, carried in zip(gaps, frames, strict=True)
    ]
    frame = int(np.mean(costs, 1).argmin())
    typical = frames[frame][index := int(np.argmin(costs[frame]))]
    return typical.motion, _straightened(typical, gaps[frame][index], target)


def _unlikeness(ends: Array, other: Array) -> float:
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


def _carried(
    motions: Sequence[Motion], rows: Sequence[Array], present: Array, yaws: Array
) -> list[_Carried]:
    """Each point follows the start or the target, as far as the demos vary less about that."""
    offsets, phases = [], []
    for motion, own, yaw in zip(motions, rows, yaws, strict=True):
        points = coordinates_of(np.vstack([own[:, PATH_POSE], motion.reached]))
        offsets.append((points[:-1] - points[-1]) @ np.kron(np.eye(2), yaw_matrix(yaw).T))
        gone = distances_along(own) + 1e-9 * np.arange(len(own))
        phases.append(gone / gone[-1])
    aligned = np.array(
        [
            [np.interp(_PHASES, at, x) for x in each.T]
            for at, each in zip(phases, offsets, strict=True)
        ]
    )
    about_start, about_target = (
        np.median(np.linalg.norm(each - np.median(each, 0), axis=1), 0)
        for each in (aligned - aligned[..., :1], aligned - aligned[..., -1:])
    )
    about_start, about_target = (
        about_start + _NOISE * _PHASES,
        about_target + _NOISE * _PHASES[::-1],
    )
    with_start = np.minimum.accumulate(about_target / (about_start + about_target))
    carried = []
    for motion, own, offset, at in zip(motions, rows, offsets, phases, strict=True):
        bend = present[0] - present[1] - offset[0]
        points = present[1] + offset + np.interp(at, _PHASES, with_start)[:, None] * bend
        carried.append(_Carried(motion, own, points, float(np.linalg.norm(bend))))
    return carried


def _gaps(carried: Sequence[_Carried]) -> list[Array]:
    """For each one's points, the usual distance to the others' curves, whatever their timing."""
    return [
        np.median(
            [cdist(each.points, o.points).min(1) for o in carried if o is not each]
            or [0 * each.rows[:, 0]],
            0,
        )
        for each in carried
    ]


def _straightened(carried: _Carried, gaps: Array, target: Array) -> Array:
    """In free space, a bend that the other demos lack is a planner's detour or a person's whim."""
    points, rows, motion = carried.points, carried.rows, carried.motion
    gone = distances_along(rows) + 1e-9 * np.arange(len(rows))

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

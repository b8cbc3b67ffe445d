"""A camera's pose from many shots, with no more than a rough guess; and how sure that is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np
from scipy.spatial.transform import Rotation

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError
from maniegs.calibration.fitting import (
    OnRobot,
    OnScene,
    Shot,
    Term,
    fitted,
    inliers,
    normal_equations,
    on_robot,
    thinned,
)
from maniegs.demos.importing.state import Surface
from maniegs.geometry.poses import rigid_matrix, transform_points, turn_between

# Lengths are metres.
_IN_FRONT = 0.025  # of what a pixel usually shows
_ROUGH_SHOTS, _ROUGH_POINTS, _ROUGH_MODEL, _POINTS = 10, 80, 2500, 600
_FEWEST_POINTS, _LEAST_SHARE = 300, 0.4
_ROUGH, _FINER, _FINE = np.geomspace(0.25, 0.05, 7), np.geomspace(0.05, 0.015, 8), np.full(6, 0.012)
_FINALISTS, _RIVAL = 5, 0.93  # a pose elsewhere with this share of the inliers leaves it open
_MOST_ROUNDS, _SETTLED = 20, 3e-4  # the last is in metres and radians a round
_KEPT = 0.99  # of the scene's inliers
_SURE_METRES, _SURE_DEGREES = 0.008, 1.0
_FLOOR = 0.005  # each point is taken to be off by so much, as its neighbours share its error
_SHOW_THE_ARM = (
    "Record the arm in full view of it, moving all over the workspace, with pauses. If it is in "
    "view, check the joints, the intrinsics and depth_unit"
)
_TURN_THE_WRIST = (
    "Record the camera looking at a few objects while the wrist tilts by 20° or more to all sides, "
    "and turns, with pauses"
)


@dataclass(frozen=True, eq=False)
class Solution:
    pose: Array  # [4, 4] on its mount, in OpenCV's axes
    # Bounds at 95 %, from how the shots disagree. An error that they all share is not in them.
    metres: float  # at the hand's places
    degrees: float


def solve_fixed(
    shots: Sequence[Shot], surfaces: Sequence[Surface], guess: Array | None
) -> Solution:
    """What moves in the images is the arm, which gives the fit its start."""
    moving = [(shot, points) for shot, points in _moving(shots) if len(points) > _ROUGH_POINTS / 4]
    if len(moving) < 3:
        raise InputError(f"sees nothing move. {_SHOW_THE_ARM}")
    every = 1 + sum(len(points) for points, _ in surfaces) // _ROUGH_MODEL
    some = moving[:: -(-len(moving) // _ROUGH_SHOTS)]
    terms = [OnRobot(s, thinned(p, _ROUGH_POINTS), s.robot(surfaces, every)) for s, p in some]
    seen = np.mean([points.mean(0) for _, points in some], 0)
    middle = np.mean([shot.links[len(shot.links) // 2 :, :3, 3].mean(0) for shot, _ in some], 0)
    starts = [rigid_matrix(turn, middle - turn @ seen) for turn in _turns(guess)]
    rough = [
        fitted(terms, start, _ROUGH) for start in (*starts, *([] if guess is None else [guess]))
    ]
    rough.sort(key=lambda pose: -inliers(terms, pose)[0])
    terms = [
        OnRobot(s, thinned(p, 2 * _ROUGH_POINTS), s.robot(surfaces, 1 + every // 6))
        for s, p in some
    ]
    pose = _clear_best(
        terms, [fitted(terms, each, _FINER) for each in rough[:_FINALISTS]], _SHOW_THE_ARM
    )
    for reach in (0.03, 0.02):
        terms = [on_robot(shot, surfaces, pose, reach, _POINTS) for shot in shots]
        pose = _settled(terms, pose, _FINE, _SHOW_THE_ARM)
    places = transform_points(np.linalg.inv(pose), np.array([s.links[-1, :3, 3] for s in shots]))
    return _judged(terms, pose, places, _SHOW_THE_ARM)


def solve_on_wrist(
    shots: Sequence[Shot], surfaces: Sequence[Surface], guesses: Sequence[Array]
) -> Solution:
    """It sees little of the robot, so the scene must also stand still from one shot to the next."""
    still = dict(_moving(shots, either_way=True))
    terms: list[Term] = [
        OnScene(shot, thinned(still[shot], _POINTS // 2), other, thinned(still[other], 8 * _POINTS))
        for shot, other in pairwise(shots)
        if shot.episode == other.episode
        and min(len(still[shot]), len(still[other])) > _ROUGH_POINTS
    ]
    if len(terms) < 3:
        raise InputError(f"sees too little of the scene. {_TURN_THE_WRIST}")
    poses = [fitted(terms, each, np.append(_ROUGH / 2, _FINER)) for each in guesses]
    pose = max(poses, key=lambda each: inliers(terms, each)[0])
    every, most = terms, inliers(terms, pose)[0]
    for reach in (0.04, 0.015, 0.006):
        both = [*terms, *(on_robot(shot, surfaces, pose, reach, _POINTS // 4) for shot in shots)]
        # A finger that the URDF's chain lacks may pass for the robot, and must not spoil the fit.
        if inliers(terms, better := fitted(both, pose, np.full(5, reach)))[0] > _KEPT * most:
            every, pose = both, better
    pose = _settled(every, pose, _FINE / 2, _TURN_THE_WRIST)
    places = np.array([np.median(points, 0) for points in still.values() if len(points)])
    return _judged(every, pose, places, _TURN_THE_WRIST)


def _moving(shots: Sequence[Shot], either_way: bool = False) -> Iterator[tuple[Shot, Array]]:
    """The points that lie before what their pixel shows at other times of the episode.

    On the wrist it is the scene that moves, `either_way`, and the hand that stays.
    """
    for _, group in groupby(shots, lambda shot: shot.episode):
        own = list(group)
        depths = np.array([shot.grid[..., 2] for shot in own])
        ordered = np.sort(np.nan_to_num(depths), 0)
        farthest = ordered[-min(2, len(own))]  # the very farthest may be noise
        margin = _IN_FRONT * np.maximum(1, farthest**2)
        for shot, depth in zip(own, depths, strict=True):
            varies = np.isfinite(depth) & (farthest - np.fmin.reduce(depths, 0) > margin)
            yield shot, shot.grid[varies if either_way else depth < farthest - margin]


def _turns(guess: Array | None) -> list[Array]:
    """Of a camera that looks at the robot from any side, and from above or aslant."""
    angles = [(tilt, 0, yaw) for tilt in (-115, -155) for yaw in range(0, 360, 30)]
    turns = list(Rotation.from_euler("xyz", angles, degrees=True).as_matrix())
    return turns if guess is None else [guess[:3, :3], *turns]


def _clear_best(terms: Sequence[Term], poses: Sequence[Array], advice: str) -> Array:
    (most, count), best = max(((inliers(terms, pose), pose) for pose in poses), key=lambda p: p[0])
    if most < _LEAST_SHARE * count:
        raise InputError(f"sees nothing that moves as the arm does. {advice}")
    if any(
        turn_between(pose, best) > 0.2 and inliers(terms, pose)[0] > _RIVAL * most for pose in poses
    ):
        raise InputError(f"could be in two places. {advice}")
    return best


def _settled(terms: Sequence[Term], pose: Array, reaches: Array, advice: str) -> Array:
    """A fit may creep for many rounds, and seem sure of itself all the while."""
    for _ in range(_MOST_ROUNDS):
        before, pose = pose, fitted(terms, pose, reaches)
        if np.abs(pose - before).max() < _SETTLED:
            return pose
    raise InputError(f"has no pose on which the images agree. {advice}")


def _judged(terms: Sequence[Term], pose: Array, places: Array, advice: str) -> Solution:
    """By the sandwich estimate over the terms, since the errors within one image go together."""
    matrices, vectors = map(np.array, zip(*normal_equations(terms, pose, 0.012), strict=True))
    count = inliers(terms, pose)[0]
    inverse = np.linalg.inv(matrices.sum(0) + 1e-9 * np.eye(6))
    covariance = inverse @ (vectors.T @ vectors + _FLOOR**2 * matrices.sum(0)) @ inverse
    levers = [np.hstack([-np.cross(np.eye(3), place).T, np.eye(3)]) for place in places]
    metres = 2 * np.sqrt(np.mean([np.trace(each @ covariance @ each.T) for each in levers]))
    degrees = 2 * np.degrees(np.sqrt(np.trace(covariance[:3, :3])))
    if count < _FEWEST_POINTS or metres > _SURE_METRES or degrees > _SURE_DEGREES:
        raise InputError(
            f"cannot be placed to better than {min(1000 * metres, 999):.0f} mm and "
            f"{min(degrees, 180):.1f}°. {advice}"
        )
    return Solution(pose, float(metres), float(degrees))


def displacement(shot: Shot, surfaces: Sequence[Surface], pose: Array) -> float:
    """Metres by which the robot is seen beside its place, at the hand. 0 unless that is plain."""
    terms = [on_robot(shot, surfaces, pose, 0.06, _POINTS)]
    better = fitted(terms, pose, np.geomspace(0.06, 0.012, 10))
    before, after = (inliers(terms, each)[0] for each in (pose, better))
    if after < max(_FEWEST_POINTS / 2, 1.5 * before):
        return 0.0
    robot = thinned(shot.visible(shot.robot(surfaces), better)[0], _POINTS)
    moved = transform_points(shot.mount @ pose @ np.linalg.inv(shot.mount @ better), robot)
    return float(np.linalg.norm(moved - robot, axis=1).mean()) if len(robot) else 0.0

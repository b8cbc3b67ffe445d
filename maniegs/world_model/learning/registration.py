"""Where each Gaussian went between two observations, found from the images alone."""

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from maniegs.base.arrays import Array
from maniegs.geometry.poses import rigid_matrix, transform_points
from maniegs.world_model.grasp import may_hold
from maniegs.world_model.segments import segment_means
from maniegs.world_model.sight import Sight
from maniegs.world_model.state import State

_MATCH = 0.012  # metres
_SAME_MOTION = 0.006  # metres
_NEIGHBOURS = 8
_CLEAR = 0.3  # by so much must the best motion's support lead
_PREFERENCES = {"rest": 0.0, "carried": -0.05, "fitted": -0.2}
_FEWEST = 4  # Gaussians that can be fitted
_MOST_STARTS, _MOST_FITTED = 4, 200
_ROUNDS = (0.04, 0.03, 0.02, 0.015, 0.012, 0.012, 0.012, 0.012)  # how far a match may be


def displacements(state: State, sight: Sight) -> Array:
    """[N, 3], with NaN where the next observation cannot tell.

    A Gaussian has stayed, or has been carried, or has moved as its body can be fitted to.
    """
    points, tints, count = state.points, state.tints, len(state.points)
    carry = sight.state.hand.pose @ np.linalg.inv(state.hand.pose)
    ends, preferences = [points], [_PREFERENCES["rest"]]
    if may_hold(state.hand):
        ends.append(transform_points(carry, points))
        preferences.append(_PREFERENCES["carried"])
    supports = [_support(end, tints, sight) for end in ends]
    # What has stayed is in the very same pixel, and not merely beside something that has.
    supports[0] = np.where(sight.on_surface(points), supports[0], -1.0 * sight.in_view(points))
    if not count or (supports[0].min() >= 0 and len(ends) == 1):
        return np.where(supports[0][:, None] > 0, np.zeros((count, 3)), np.nan)

    fitted = np.full((count, 3), np.nan)
    arrivals = _arrivals(state, sight)
    for members in state.bodies:
        unexplained = members[np.max(supports, 0)[members] <= 0]
        if (supports[0][unexplained] < 0).sum() >= max(_FEWEST, 0.1 * len(members)):
            turns = [np.eye(3), carry[:3, :3]][: len(ends)]
            motion = _fit(points[members], tints[members], sight, turns, arrivals)
            fitted[members] = transform_points(motion, points[members])
    tried = np.isfinite(fitted[:, 0])
    ends.append(np.where(tried[:, None], fitted, points))
    supports.append(np.where(tried, _support(ends[-1], tints, sight), supports[0]))

    # A Gaussian that is hidden, or that slides along its own surface, goes as its neighbours do.
    scores = np.stack(supports, 1)
    neighbours = KDTree(points).query(points, [*range(1, min(_NEIGHBOURS, count) + 1)])[1]
    nearby = scores[neighbours].mean(1)
    whole = segment_means(scores, state.segments.pieces)
    scores = (scores + nearby + np.where(state.segments.large[:, None], nearby, whole)) / 3
    scores += [*preferences, _PREFERENCES["fitted"]]
    rows, best, choices = np.arange(count), scores.argmax(1), np.stack(ends, 1)
    chosen = choices[rows, best]
    rivals = np.linalg.norm(choices - chosen[:, None], axis=-1) > _SAME_MOTION
    score, runner_up = scores[rows, best], np.where(rivals, scores, -1).max(1)
    seen_there, nowhere_else = score > _CLEAR / 2, rivals.any(1) & (score > -_CLEAR / 2)
    known = (score - runner_up > _CLEAR) & (seen_there | nowhere_else)
    return np.where(known[:, None], chosen - points, np.nan)


def _support(points: Array, tints: Array, sight: Sight) -> Array:
    """Up to 1 where a Gaussian is seen, -1 where it is seen to be absent, and 0 where hidden."""
    distances = sight.nearest(points, tints, _MATCH)[0]
    return np.where(
        np.isfinite(distances), 1 - 0.5 * distances / _MATCH, -1.0 * sight.in_view(points)
    )


def _arrivals(state: State, sight: Sight) -> list[tuple[Array, Array]]:
    """The middle and tint of each body that is seen where nothing like it was."""
    after = sight.state
    new = np.isinf(Sight(state, [], sight.workspace).nearest(after.points, after.tints, _MATCH)[0])
    return [
        (after.points[members].mean(0), after.tints[members].mean(0))
        for members in after.bodies
        if new[members].sum() >= max(_FEWEST, 0.3 * len(members))
    ]


def _fit(
    points: Array,
    tints: Array,
    sight: Sight,
    turns: list[Array],
    arrivals: list[tuple[Array, Array]],
) -> Array:
    """The best supported motion, by closest points from a few starts. Short ones are preferred."""
    points, tints = points[:_MOST_FITTED], tints[:_MOST_FITTED]
    middle, tint = points.mean(0), tints.mean(0)
    alike = sorted(
        arrivals,
        key=lambda a: float(np.linalg.norm(a[1] - tint) + 0.2 * np.linalg.norm(a[0] - middle)),
    )
    places = [middle, *(place for place, _ in alike[:_MOST_STARTS])]
    motions = [
        _refined(rigid_matrix(turn, place - turn @ middle), points, tints, sight)
        for place in places
        for turn in turns
    ]

    def worth(motion: Array) -> float:
        ends = transform_points(motion, points)
        return float(
            _support(ends, tints, sight).mean() - 0.3 * np.linalg.norm(ends - points, axis=1).mean()
        )

    return max(motions, key=worth)


def _refined(motion: Array, points: Array, tints: Array, sight: Sight) -> Array:
    """Things mostly stay upright, so it fits a shift and a turn about the vertical."""
    for within in _ROUNDS:
        ends = transform_points(motion, points)
        distances, nearest = sight.nearest(ends, tints, within)
        usable = np.isfinite(distances) & (sight.in_view(ends) | (distances < _SAME_MOTION))
        if usable.sum() < _FEWEST:
            break
        source, target = ends[usable], sight.state.points[nearest[usable]]
        first, second = ((each - each.mean(0))[:, :2] @ [1, 1j] for each in (source, target))
        turn = Rotation.from_rotvec([0, 0, np.angle(second @ first.conj())]).as_matrix()
        motion = rigid_matrix(turn, target.mean(0) - turn @ source.mean(0)) @ motion
    return motion

"""Scene flow: where each Gaussian went between two observations, found from the images alone."""

import numpy as np
from scipy.spatial import KDTree

from maniegs.base.arrays import Array
from maniegs.geometry.poses import transform_points
from maniegs.geometry.registration import placed
from maniegs.geometry.sampling import within
from maniegs.scene.locating import NEARBY
from maniegs.scene.scene import Scene
from maniegs.scene.segments import segment_means
from maniegs.scene.shape import Shape
from maniegs.world_model.state import State

_MATCH = 0.012  # metres
_SAME_MOTION = 0.006  # metres
_NEIGHBOURS = 8
_CLEAR = 0.3  # by so much must the best motion's support lead
_PRIORS = {"rest": 0.0, "carried": -0.15, "fitted": -0.3}
_FEWEST = 4  # Gaussians that can be fitted
_MOST_STARTS = 3


def displacements(state: State, scene: Scene) -> Array:
    """[N, 3], with NaN where the next scene cannot tell.

    A Gaussian has stayed, or has been carried, or has moved as its body can be fitted to.
    """
    points, tints, count = state.points, state.tints, len(state.points)
    carry = scene.hand.pose @ np.linalg.inv(state.hand.pose)
    ends = {"rest": points}
    if state.hand.is_holding:
        ends["carried"] = transform_points(carry, points)
    supports = [scene.evidence(end, tints, _MATCH) for end in ends.values()]
    # What has stayed is in the very same place, and not merely beside something that has.
    supports[0] = np.minimum(supports[0], scene.surfaces.evidence(points))
    if not count or (supports[0].min() >= 0 and len(ends) == 1):
        return np.where(supports[0][:, None] > 0, np.zeros((count, 3)), np.nan)

    fitted, arrivals = points.copy(), _arrivals(state, scene)
    for members in state.bodies:
        gone = (supports[0][members] < 0) & (np.max(supports, 0)[members] <= 0)
        if gone.sum() >= max(_FEWEST, 0.1 * len(members)):
            attitudes = [end[members] for end in ends.values()]
            fitted[members] = _fit(attitudes, tints[members], scene, arrivals)
    tried, ends["fitted"] = (fitted != points).any(1), fitted
    supports.append(np.where(tried, scene.evidence(fitted, tints, _MATCH), supports[0]))

    # A Gaussian that is hidden, or that slides along its own surface, goes as its neighbours do.
    scores = np.stack(supports, 1).astype(float)
    neighbours = KDTree(points).query(points, [*range(1, min(_NEIGHBOURS, count) + 1)])[1]
    nearby = scores[neighbours].mean(1)
    whole = segment_means(scores, state.segments.regions)
    scores = (scores + nearby + np.where(state.segments.large[:, None], nearby, whole)) / 3
    scores += [_PRIORS[motion] for motion in ends]
    rows, best, choices = np.arange(count), scores.argmax(1), np.stack([*ends.values()], 1)
    chosen = choices[rows, best]
    rivals = np.linalg.norm(choices - chosen[:, None], axis=-1) > _SAME_MOTION
    score, runner_up = scores[rows, best], np.where(rivals, scores, -1).max(1)
    seen_there, nowhere_else = score > _CLEAR / 2, rivals.any(1) & (score > -_CLEAR)
    known = (score - runner_up > _CLEAR) & (seen_there | nowhere_else)
    return np.where(known[:, None], chosen - points, np.nan)


def _arrivals(state: State, scene: Scene) -> list[tuple[Array, Array]]:
    """The middle and tint of each body that is seen where there was none."""
    new = ~within(scene.points, state.points, _MATCH)
    return [
        (scene.points[members].mean(0), scene.tints[members].mean(0))
        for members in State.of(scene).bodies
        if new[members].sum() >= max(_FEWEST, 0.3 * len(members))
    ]


def _fit(
    attitudes: list[Array], tints: Array, scene: Scene, arrivals: list[tuple[Array, Array]]
) -> Array:
    """A body's best supported place, in any of its attitudes. The first is where it was."""
    points, tint = attitudes[0], tints.mean(0)
    middle = points.mean(0)
    alike = sorted(
        arrivals,
        key=lambda a: float(np.linalg.norm(a[1] - tint) + 0.2 * np.linalg.norm(a[0] - middle)),
    )
    found = [points]
    for attitude in attitudes:
        shape = Shape(attitude - attitude.mean(0), points[:0])
        for place in (middle, *(place for place, _ in alike[:_MOST_STARTS])):
            found += [
                placed(shape.core, p) for p in scene.locate(shape, np.append(place, 0), NEARBY)
            ]

    def worth(ends: Array) -> float:
        way = np.linalg.norm(ends - points, axis=1).mean()
        return float(scene.evidence(ends, tints, _MATCH).mean() - way)

    return max(found, key=worth)

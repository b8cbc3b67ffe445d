"""The parts of a scene that a step may concern: those that the gripper or its load comes to."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from scipy.spatial import KDTree

from agents.task_model.learning.demos import Demo
from maniegs.base.arrays import Array
from maniegs.geometry.poses import transform_points
from maniegs.geometry.sampling import one_per_cell
from maniegs.scene.segments import FLAT, segment, tints_of

# Lengths are metres.
TOUCHED = 0.05  # from a target to a thing
NUCLEUS = 0.07  # of a large thing, around its point that is nearest to the target

_CONCERNED = 0.25
_AHEAD = 0.4  # a target often hovers over its thing, so distance in that direction counts less


def remoteness(points: Array, demo: Demo, step: int) -> Array:
    """From the gripper at a step's target, or from what it carries there."""
    local = transform_points(np.linalg.inv(demo.targets[step]), points)
    ahead = np.where(local[:, 2] > 0, _AHEAD * local[:, 2], local[:, 2])
    distances = np.sqrt(np.square(local[:, :2]).sum(1) + ahead**2)
    if len(load := demo.scenes[step].load):
        distances = np.minimum(distances, KDTree(load).query(local)[0])
    return distances + TOUCHED * (
        points[:, 2] < demo.scenes[step].floor + FLAT
    )  # marks are not met


def key_steps(demo: Demo) -> list[int]:
    """Those that grasp, release or end the demo, and those that come to another thing."""
    steps, touched = [], np.full(3, np.inf)
    for step, motion in enumerate(demo.motions):
        away = remoteness(points := standing_points(demo, step), demo, step)
        nearest = points[away.argmin()] if away.min(initial=np.inf) < TOUCHED else None
        is_new = nearest is not None and np.linalg.norm(nearest - touched) > NUCLEUS
        if motion.grips or motion.is_last or is_new:
            steps.append(step)
        touched = touched if nearest is None else nearest
    return sorted(steps, key=lambda step: not demo.motions[step].grips)


def standing_points(demo: Demo, step: int) -> Array:
    """Unless the step grips, without what may be on its way, as a lid is that the hand lifts."""
    points = demo.scenes[step].known.sparse
    return (
        points
        if demo.motions[step].grips
        else points[demo.scenes[0].surfaces.evidence(points) >= 0]
    )


def nuclei_at(demo: Demo, step: int) -> Iterator[tuple[Array, Array]]:
    """Each with its whole: the nearest thing, its nearest part of one colour, and the next."""
    scene = demo.scenes[step]
    kept = one_per_cell(scene.known.points, 1.5 * scene.matcher.blur)
    points, away = scene.known.points[kept], remoteness(scene.known.points[kept], demo, step)
    if not len(points):
        return
    if not demo.motions[step].grips:  # it may be on its way, as a lid is that the hand lifts
        away[demo.scenes[0].surfaces.evidence(points) < 0] = np.inf
    parts = segment(points, tints_of(scene.known.colours[kept] / 255), scene.floor)
    tried: list[Array] = []
    for rank, labels in list(product(range(3), (parts.components, parts.regions)))[:-1]:
        sizes, order = np.bincount(labels), np.argsort(away)
        order = order[(sizes[labels[order]] > 1) & (away[order] < _CONCERNED)]
        firsts = order[np.sort(np.unique(labels[order], return_index=True)[1])]
        for first in firsts[rank : rank + 1]:
            own = labels == labels[first]
            if all(np.sum(own != other) > 0.3 * np.sum(own | other) for other in tried):
                tried.append(own)
                yield (
                    points[own & (np.linalg.norm(points - points[first], axis=1) < NUCLEUS)],
                    points[own],
                )

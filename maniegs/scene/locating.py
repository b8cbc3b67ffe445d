"""Finding a shape among the seen surfaces. Points, starts and rounds are all bounded in number."""

import numpy as np

from maniegs.base.arrays import Array
from maniegs.geometry.registration import placed, unplaced
from maniegs.scene.shape import BAND, Shape
from maniegs.scene.surfaces import Surfaces

NEARBY = 0.05  # metres, within which things are taken to be in one place
ROUGH, FINE = 0.005, 0.002  # tolerances, in metres

LEAST_SEEN = 0.25  # of a shape
_MOST_POINTS, _MOST_PEAKS = 1000, 4
_SAME_TURN = np.pi / 5
_PROMISING = 0.8  # of the best overlap in a place


def locate(shape: Shape, surfaces: Surfaces, near: Array, radius: float = 0) -> list[Array]:
    """The placements at which enough of the shape is seen.

    One fit starts from `near`. Others start level with it, at any turn and within `radius`, which
    may be infinite.
    """
    starts = _distinct(
        [near, *(_search(shape, surfaces, near, radius) if radius else ())], BAND / 2
    )

    def seen(placement: Array) -> float:
        return surfaces.coverage(placed(shape.probes, placement))[0]

    found = [register(shape, surfaces, start) for start in starts if seen(start) >= LEAST_SEEN / 3]
    return [placement for placement in _distinct(found, FINE) if seen(placement) >= LEAST_SEEN]


def register(shape: Shape, surfaces: Surfaces, start: Array) -> Array:
    """The placement near `start` that brings most of the seen points onto the shape."""
    sparse = surfaces.sparse[shape.encloses(unplaced(surfaces.sparse, start))]
    rough = shape.field.fit(thinned(sparse), start, ROUGH)
    return shape.field.fit(thinned(surfaces.points[points_at(shape, surfaces, rough)]), rough, FINE)


def points_at(shape: Shape, surfaces: Surfaces, placement: Array) -> Array:
    """The indices of the seen points that lie on the shape, or just beside it."""
    near = np.flatnonzero(shape.field.is_near(surfaces.points, placement))
    return near[shape.encloses(unplaced(surfaces.points[near], placement))]


def thinned(points: Array) -> Array:
    return points[:: 1 + len(points) // _MOST_POINTS]


def _search(shape: Shape, surfaces: Surfaces, near: Array, radius: float) -> list[Array]:
    if np.isinf(radius) and len(seen := surfaces.sparse[:, :2]):
        near = np.array([*(seen.min(0) + seen.max(0)) / 2, *near[2:]])
        radius = float(np.linalg.norm(np.ptp(seen, axis=0))) / 2 + shape.radius
    offsets, heights = surfaces.sparse - near[:3], shape.core[:, 2]
    points = surfaces.sparse[
        (np.linalg.norm(offsets[:, :2], axis=1) < radius + shape.radius)
        & (offsets[:, 2] > heights.min() - ROUGH)
        & (offsets[:, 2] < heights.max() + ROUGH)
    ]
    if not len(points):
        return []
    placements, overlaps = shape.field.search(thinned(points), near[:3], radius, ROUGH)
    if radius > NEARBY:  # the largest object would take every peak
        places = _peaks(placements, overlaps, _MOST_PEAKS, 1.5 * NEARBY, 2 * np.pi)
        nearer = (np.append(place[:3], near[3]) for place in places)
        return [start for each in nearer for start in _search(shape, surfaces, each, NEARBY)]
    overlaps[overlaps < _PROMISING * overlaps.max()] = 0
    peaks = _peaks(placements, overlaps, _MOST_PEAKS, BAND, _SAME_TURN)
    # A round thing is found at any turn, and then the one that was asked for is as good.
    return [np.append(best[:3], near[3]) for best in peaks[:1]] + peaks


def _peaks(
    placements: Array, overlaps: Array, count: int, metres: float, radians: float
) -> list[Array]:
    """The best placements that are not alike."""
    peaks: list[Array] = []
    while len(peaks) < count and overlaps.any():
        peaks.append(placements[overlaps.argmax()])
        overlaps = overlaps * ~_alike(placements, peaks[-1], metres, radians)
    return peaks


def _distinct(placements: list[Array], metres: float) -> list[Array]:
    ranks = np.arange(len(placements), 0, -1)
    return _peaks(np.array(placements), ranks, len(placements), metres, metres * _SAME_TURN / BAND)


def _alike(placements: Array, other: Array, metres: float, radians: float) -> Array:
    offsets = placements - other
    turns = np.abs((offsets[..., 3] + np.pi) % (2 * np.pi) - np.pi)
    return (np.linalg.norm(offsets[..., :2], axis=-1) < metres) & (turns < radians)

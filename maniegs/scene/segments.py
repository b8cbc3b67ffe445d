"""Which Gaussians belong together, as far as one frame can tell."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from maniegs.base.arrays import Array

_TOUCHING = 0.018  # metres: on a slanted surface, neighbours lie about two cells apart
_SAME_TINT = 0.06
_TINT_SPREAD, _SHADE_SPREAD = 0.09, 0.6  # the latter is of the brightness's logarithm
FLAT = 0.005  # metres above the table
_FURNITURE = 0.17  # metres from its middle: so large a thing carries other things


@dataclass(frozen=True, eq=False)
class Segments:
    """Labels [N] of the Gaussians."""

    components: Array  # what touches
    regions: Array  # what touches and has one colour
    bodies: Array  # a small component, or a region of a large one
    large: Array  # whether its component is, so that its body may be several things


def segment(points: Array, tints: Array, floor: float) -> Segments:
    pairs = KDTree(points).query_pairs(_TOUCHING, output_type="ndarray")
    first, second = pairs.T
    flat = points[:, 2] < floor + FLAT
    alike = np.linalg.norm(tints[first] - tints[second], axis=1) < _SAME_TINT
    # A mark on the table is no part of the block that stands on it.
    components = _connected(pairs[alike | ~(flat[first] | flat[second])], len(points))
    regions = _connected(pairs[alike], len(points))
    radii = np.zeros(len(points))
    np.maximum.at(
        radii, components, np.linalg.norm(points - segment_means(points, components), axis=1)
    )
    large = radii[components] > _FURNITURE
    return Segments(components, regions, np.where(large, len(points) + regions, components), large)


def components_of(points: Array) -> Array:
    return _connected(KDTree(points).query_pairs(_TOUCHING, output_type="ndarray"), len(points))


def tints_of(rgb: Array) -> Array:
    """Colours [N, 3] without their shading. Dark ones have little tint."""
    return rgb / (rgb.sum(1, keepdims=True) + 0.15)


def looks_of(colours: Array) -> Array:
    """[N, 4], in which a distance of 1 is what light and noise do to one colour."""
    shade = np.log(colours.max(1, initial=0) + 0.15)
    return np.column_stack([tints_of(colours) / _TINT_SPREAD, shade / _SHADE_SPREAD])


def segment_means(values: Array, labels: Array) -> Array:
    """For each row of `values` [N, C], the mean of the rows with its label."""
    sums = np.stack([np.bincount(labels, column) for column in values.T], 1)
    return sums[labels] / np.bincount(labels)[labels, None]


def _connected(pairs: Array, count: int) -> Array:
    graph = coo_array((np.ones(len(pairs), dtype=bool), tuple(pairs.T)), (count, count))
    return connected_components(graph, directed=False)[1]

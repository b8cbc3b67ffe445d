import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from maniegs.geometry.registration import DistanceField, placed, unplaced


def box_surface(low, high, count, rng):
    points = rng.uniform(low, high, (count, 3))
    axes, sides = rng.integers(3, size=count), rng.integers(2, size=count)
    points[np.arange(count), axes] = np.array([low, high])[sides, axes]
    return points


def bracket(count, rng):
    arms = [([0, 0, 0], [0.08, 0.02, 0.02]), ([0, 0.02, 0], [0.02, 0.05, 0.02])]
    return np.concatenate([box_surface(*arm, count, rng) for arm in arms]) - 0.02


def test_a_placement_is_a_turn_about_the_vertical_and_then_a_shift():
    points, placement = np.random.default_rng(0).normal(size=(5, 3)), np.array([1, 2, 3, 0.7])
    expected = Rotation.from_euler("z", 0.7).apply(points) + placement[:3]
    np.testing.assert_allclose(placed(points, placement), expected)
    np.testing.assert_allclose(unplaced(expected, placement), points)


@pytest.mark.parametrize("seed", range(8))
def test_a_shape_is_found_from_a_sparse_view_of_one_side_among_clutter(seed):
    rng = np.random.default_rng(seed)
    truth = rng.uniform([0, -0.4, 0, -3], [0.8, 0.4, 0.3, 3])
    seen = bracket(200, rng)
    seen = seen[(seen[:, 2] > -0.0199) & (seen[:, 0] > -0.0199)]
    points = placed(np.concatenate([seen, rng.uniform(-0.1, 0.1, (100, 3))]), truth)
    field, found = (
        DistanceField(bracket(1500, rng)),
        truth + rng.uniform(-1, 1, 4) * [0.007, 0.007, 0.005, 0.2],
    )
    for tolerance in (0.005, 0.002):
        found = field.fit(points, found, tolerance)
    assert np.linalg.norm(found[:3] - truth[:3]) < 0.0015
    assert abs(np.degrees(found[3] - truth[3])) < 1.5


@pytest.mark.parametrize("seed", range(4))
def test_a_search_gives_the_overlaps_that_each_placement_has_alone(seed):
    rng = np.random.default_rng(seed)
    truth, field = (
        rng.uniform([-0.2, -0.2, 0, -3], [0.2, 0.2, 0, 3]),
        DistanceField(bracket(900, rng)),
    )
    points = np.concatenate([placed(bracket(100, rng), truth), rng.uniform(-0.3, 0.3, (300, 3))])
    placements, overlaps = field.search(points, np.zeros(3), 0.3, 0.005)
    alone = [field.overlap(points, each, 0.005) for each in placements]
    np.testing.assert_allclose(overlaps, alone, atol=0.08 * max(alone))
    best = placements[overlaps.argmax()]
    assert np.linalg.norm(best[:3] - truth[:3]) < 0.01
    assert np.cos(best[3] - truth[3]) > np.cos(0.2)


def test_with_nothing_to_fit_the_start_stands():
    field, start = DistanceField(bracket(50, np.random.default_rng(0))), np.array([1, 2, 3, 0.5])
    for points in (np.empty((0, 3)), np.zeros((4, 3))):
        np.testing.assert_allclose(field.fit(points, start, 0.005), start)

import numpy as np
import pytest
from scipy.stats import binomtest

from maniegs.reporting.intervals import paired_interval, stratified_interval, wilson_interval


@pytest.mark.parametrize("successes", [0, 1, 13, 25])
def test_wilsons_interval_is_scipys(successes):
    expected = binomtest(successes, 25).proportion_ci(method="wilson")
    assert wilson_interval(successes / 25, 25) == pytest.approx(tuple(expected))
    assert stratified_interval([successes / 25], [25]) == pytest.approx(tuple(expected))


@pytest.mark.parametrize("rates", [[0.1, 0.5, 0.9], [0.8, 0.95, 1.0], [0.05, 0.2, 0.9, 0.95] * 2])
def test_the_interval_of_the_mean_covers_it_95_times_in_100(rates):
    drawn = np.random.default_rng(0).binomial(25, rates, (2000, len(rates))) / 25
    low, high = np.array([stratified_interval(row, [25] * len(rates)) for row in drawn]).T
    assert 0.92 < np.mean((low <= np.mean(rates)) & (np.mean(rates) <= high)) < 0.98


@pytest.mark.parametrize("chances", [(0.1, 0.1), (0.2, 0.05), (0.03, 0.01)])
def test_the_paired_interval_covers_the_difference_95_times_in_100(chances):
    drawn = np.random.default_rng(0).multinomial(200, [*chances, 1 - sum(chances)], 2000)
    low, high = np.array([paired_interval(gained, lost, 200) for gained, lost, _ in drawn]).T
    difference = chances[0] - chances[1]
    assert 0.93 < np.mean((low <= difference) & (difference <= high)) < 0.98


def test_a_perfect_score_keeps_a_width():
    assert stratified_interval([1, 1, 1], [25, 25, 25]) == pytest.approx(wilson_interval(1, 75))

"""How well a template fits a scene at one placement, beside how well it fitted its demos."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from math import inf

import numpy as np

from agents.templates.template import Template
from maniegs.base.arrays import Array
from maniegs.geometry.registration import placed, unplaced
from maniegs.scene.locating import FINE, ROUGH, points_at, thinned
from maniegs.scene.surfaces import Surfaces

# What noise alone does to a residual, to an inlier margin and to a hue.
_RESIDUAL_NOISE, _MARGIN_NOISE, _HUE_NOISE = 0.006, 0.02, 0.03
_GREY = 25  # gives black a hue


@dataclass(frozen=True, eq=False)
class Fit:
    template: Template
    placement: Array
    near: Array  # indices of the seen points that lie on it, or just beside it
    seen: float  # the share of the template that is
    residual: float  # the share of it that is missing, plus that of `near` which is not on it
    hue: Array  # [3], the direction of its median colour, which shading leaves as it is
    margin: float = 0.0  # the share by which another placement on the same object fits better
    least_residual: float = inf  # of all the placements on that object

    @classmethod
    def at(cls, template: Template, surfaces: Surfaces, placement: Array) -> "Fit":
        some = thinned(near := points_at(template, surfaces, placement))
        local = unplaced(surfaces.points[some], placement)
        gaps = template.tree.query(local, distance_upper_bound=2 * ROUGH)[0]
        on, beside = gaps <= 2 * (FINE + surfaces.noise), np.isfinite(gaps)
        seen, missing = surfaces.coverage(placed(template.probes, placement))
        residual = missing + (beside & ~on).sum() / (1 + beside.sum())
        colour = _GREY + np.median(surfaces.colours[some[on]] if on.any() else [[0] * 3], 0)
        return cls(template, placement, near, seen, residual, colour / np.linalg.norm(colour))

    # Each excess is in units of what is usual, so that templates compare.
    @property
    def excess_residual(self) -> float:
        usual = self.template.usual_residual
        return max(0.0, self.residual - usual) / (_RESIDUAL_NOISE + usual / 3)

    @property
    def excess_margin(self) -> float:
        return max(0.0, self.margin - _MARGIN_NOISE - self.template.usual_margin) / (
            _MARGIN_NOISE / 2
        )

    @property
    def excess_hue(self) -> float:
        spread, unlike = self.template.hue_spread, np.linalg.norm(self.hue - self.template.hue)
        excess = (unlike - 2 * spread) / (_HUE_NOISE + spread)
        return float(np.clip(excess, 0, 5))  # the light may have changed

    @property
    def excess(self) -> float:
        return self.excess_residual + self.excess_margin + self.excess_hue**2

    @property
    def knows_object(self) -> bool:
        """Whether the template fits this object well, at this placement or at another."""
        return replace(self, residual=min(self.residual, self.least_residual)).excess_residual < 1

    def shares_object_with(self, other: "Fit") -> bool:
        return np.isin(self.near, other.near, kind="table").sum() > len(self.near) / 2


def fits_at(template: Template, surfaces: Surfaces, placements: Sequence[Array]) -> list[list[Fit]]:
    """A list for each object that the template was found on."""
    objects: list[list[Fit]] = []
    for fit in (Fit.at(template, surfaces, placement) for placement in placements):
        same = next((fits for fits in objects if fit.shares_object_with(fits[0])), None)
        if same is None:
            objects.append(same := [])
        same.append(fit)
    return [_compared(fits, surfaces) for fits in objects]


def _compared(fits: list[Fit], surfaces: Surfaces) -> list[Fit]:
    """The residual judges the object, and the margin the placements on it.

    A margin counts inliers among one common set of seen points, less all of the core that is
    seen to be missing, so that even a mug's handle shows. An inlier need only lie above or below
    the core, since no demo may have shown that side. Fits to different objects cannot be compared
    so, as the cameras see more of one of them.
    """
    if len(fits) == 1:
        return fits
    template, near = fits[0].template, reduce(np.union1d, (fit.near for fit in fits))
    points, core = surfaces.points[near], thinned(template.core)
    for fit in fits:
        points = points[template.encloses(unplaced(points, fit.placement))]
    inliers, missing = np.zeros((2, len(fits)))
    for index, fit in enumerate(fits):
        local = unplaced(thinned(points), fit.placement)[:, :2]
        gaps = template.footprint.query(local, distance_upper_bound=2 * ROUGH)[0]
        inliers[index] = np.isfinite(gaps).sum()
        missing[index] = surfaces.coverage(placed(core, fit.placement))[1]
    scores, least = inliers / max(1, inliers.max()) - missing, min(f.residual for f in fits)
    # Within the noise, a residual cannot choose. Beyond it, the worse fit is no rival.
    noise = 3 * _RESIDUAL_NOISE + template.usual_residual
    residuals = np.array([max(least, fit.residual - noise) for fit in fits])
    return [
        replace(
            fit,
            residual=residual,
            least_residual=least,
            margin=float(scores[residuals <= residual].max() - score),
        )
        for fit, residual, score in zip(fits, residuals.tolist(), scores, strict=True)
    ]

"""Finding one template in a scene: from a start, around a place, or anywhere."""

from dataclasses import dataclass

import numpy as np

from agents.templates.template import BAND, SPARSE, Template
from maniegs.base.arrays import Array
from maniegs.geometry.sampling import one_per_cell
from maniegs.perception.surfaces import Surfaces

SEEN = 0.25  # the share of a template that must be
SEARCHED = 0.05  # metres around a place

_COARSE, _FINE = 0.005, 0.002  # tolerances, in metres
_PLACES, _TURNS = 5, 4  # of a search that are fitted
_OTHER_TURN = np.pi / 5
_PROMISING = 0.8  # of a search's best overlap
_MOST_POINTS = 1200
_MISFIT, _TINT = 0.006, 0.03
_OTHER_COLOUR = 5.0  # the most that it costs: the light may have changed
_GREY = 25  # gives black a hue
_NOISE, _NOISY_POINTS = 0.02, 2  # of the points on a fit: a share, and a count


@dataclass(frozen=True, eq=False)
class Fit:
    placement: Array
    near: Array  # indices of the seen points
    misfit: float
    hue: Array  # [3], the direction of their median colour, which shading leaves as it is

    def shares_object_with(self, other: "Fit") -> bool:
        return np.isin(self.near, other.near, kind="table").sum() > len(self.near) / 2


class Finder:
    """Gathers the fits of one template in one scene. Costs are like negative log probabilities."""

    def __init__(self, template: Template, surfaces: Surfaces) -> None:
        self.template, self.surfaces = template, surfaces
        self.fits: list[Fit] = []
        self.usual = template  # whose measures say what to expect of a fit
        self._leads: dict[tuple[Fit, Fit], float] = {}

    def fitted(self, start: Array) -> Fit:
        template, near = self.template, self.template.near(self.surfaces, start)
        points, field = self.surfaces.points[near], template.field
        rough = field.fit(points[one_per_cell(points, SPARSE)], start, _COARSE)
        found = field.fit(points, rough, _FINE)
        gaps = template.gaps(points, found)
        own = self.surfaces.colours[near[gaps < _COARSE]]
        colour = _GREY + np.median(own if len(own) else [[0] * 3], 0)
        misfit = template.misfit(self.surfaces, gaps, found)
        return Fit(found, near, misfit, colour / np.linalg.norm(colour))

    def try_at(self, start: Array) -> None:
        if (
            self.seen(start) >= SEEN / 3
            and self.seen((fit := self.fitted(start)).placement) >= SEEN
        ):
            self.fits.append(fit)

    def try_around(self, position: Array) -> None:
        """At any turn, and level with `position`."""
        placements, overlaps = self._search(position, SEARCHED)
        overlaps[overlaps < _PROMISING * overlaps.max()] = 0
        for start in _peaks(placements, overlaps, _TURNS, BAND, _OTHER_TURN):
            if not any(_alike(f.placement, start, BAND / 2, _OTHER_TURN / 2) for f in self.fits):
                self.try_at(start)

    def try_anywhere(self, height: float) -> None:
        if len(points := self.surfaces.points[:, :2]):
            low, high = points.min(0), points.max(0)
            radius = float(np.linalg.norm(high - low)) / 2 + self._radius
            found = self._search(np.append((low + high) / 2, height), radius)
            for place in _peaks(*found, _PLACES, SEARCHED, 2 * np.pi):
                self.try_around(place[:3])

    def seen(self, placement: Array) -> float:
        return self.template.evidence(self.surfaces, placement)[0]

    def cost(self, fit: Fit) -> float:
        usual, allowed = self.usual, _NOISE + self.usual.usual_lead
        outdone = max(0, self.lead_over(fit) - allowed) / (0.7 * allowed)
        tint = np.linalg.norm(fit.hue - usual.hue) / (_TINT + 3 * usual.hue_spread)
        return self.misfit_cost(fit.misfit) + outdone + min(_OTHER_COLOUR, float(tint**2))

    def misfit_cost(self, misfit: float) -> float:
        usual = self.usual.usual_misfit
        return max(0, misfit - usual) / (_MISFIT + usual / 3)

    def lead_over(self, fit: Fit) -> float:
        """The share by which more points lie on another fit to the same object.

        A mug's handle is too small a part to show in the misfit. Fits to different objects cannot
        be compared so, since the cameras see more of one than of another.
        """
        plausible = self.misfit_cost(fit.misfit) + 1
        rivals = (o for o in self.fits if o is not fit and self.misfit_cost(o.misfit) < plausible)
        return max((self._lead(rival, fit) for rival in rivals), default=0.0)

    def _lead(self, rival: Fit, fit: Fit) -> float:
        if (rival, fit) not in self._leads:
            lead, template = 0.0, self.template
            if fit.shares_object_with(rival):
                points = self.surfaces.points[np.union1d(fit.near, rival.near)]
                points = points[template.reaches(points, fit.placement)]
                points = points[template.reaches(points, rival.placement)]
                theirs, own = (
                    template.field.overlap(points, each.placement, _FINE) for each in (rival, fit)
                )
                lead = max(0.0, theirs - own - _NOISY_POINTS) / max(1.0, theirs)
            self._leads[rival, fit] = lead
        return self._leads[rival, fit]

    @property
    def _radius(self) -> float:
        return float(np.linalg.norm(self.template.core[:, :2], axis=1).max())

    def _search(self, centre: Array, radius: float) -> tuple[Array, Array]:
        offsets, heights = self.surfaces.points - centre, self.template.core[:, 2]
        points = self.surfaces.points[
            (np.linalg.norm(offsets[:, :2], axis=1) < radius + self._radius)
            & (offsets[:, 2] > heights.min() - _COARSE)
            & (offsets[:, 2] < heights.max() + _COARSE)
        ]
        points = points[one_per_cell(points, SPARSE)]
        points = points[:: 1 + len(points) // _MOST_POINTS]
        return self.template.field.search(points, centre, radius, _COARSE)


def _peaks(
    placements: Array, overlaps: Array, count: int, metres: float, radians: float
) -> list[Array]:
    """The best placements that are not alike."""
    peaks: list[Array] = []
    while len(peaks) < count and overlaps.any():
        peaks.append(placements[overlaps.argmax()])
        overlaps = overlaps * ~_alike(placements, peaks[-1], metres, radians)
    return peaks


def _alike(placements: Array, other: Array, metres: float, radians: float) -> Array:
    offsets = placements - other
    turns = np.abs((offsets[..., 3] + np.pi) % (2 * np.pi) - np.pi)
    return (np.linalg.norm(offsets[..., :2], axis=-1) < metres) & (turns < radians)

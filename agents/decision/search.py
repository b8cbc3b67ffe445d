"""Looking for the templates where the network's modes make them likely."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf, log

import numpy as np

from agents.decision.candidates import (
    SHIFT_FLOOR,
    Candidate,
    aim_of,
    fitted,
    on_one_object,
    unaided,
)
from agents.decision.terms import Terms
from agents.network.heads.prediction import Mode
from agents.templates.fit import Fit, fits_at
from agents.templates.template import SAME_LEVEL, Template
from maniegs.scene.locating import LEAST_SEEN, NEARBY
from maniegs.scene.scene import Scene

_MOST_SEARCHES = 20  # which bounds an action's time
_NEGLIGIBLE = 2.5  # a cost, above that of the best candidate
_SEEN_NOISE, _SEEN_BY_CHANCE = 0.08, 0.6  # shares of a template


@dataclass(frozen=True, eq=False)
class _Search:
    template: Template
    mode: Mode
    anywhere: bool = False

    def least_cost(self, weights: Terms) -> float:
        return -weights.mass * log(self.mode.mass) + weights.shift * SHIFT_FLOOR * self.anywhere

    def candidates(self, scene: Scene) -> Iterator[Candidate]:
        template, mode, aim = self.template, self.mode, aim_of(self.mode, self.template)
        near = np.array([*aim[:2], template.unique_at, aim[3]]) if self.anywhere else aim
        rise = SAME_LEVEL * (1 + template.is_due_at(aim[2]))
        found = scene.locate(template, near, inf if self.anywhere else NEARBY)
        level = [each for each in found if abs(each[2] - aim[2]) <= rise]
        for fits in fits_at(template, scene.standing, level):
            yield from on_one_object(fits, mode, scene)
        if level and not self.anywhere:  # a correction needs evidence against the network's pose
            fit = Fit.at(template, scene.standing, aim)
            if fit.seen > LEAST_SEEN:
                kept = replace(fitted(fit, mode, scene.hand), pose=mode.pose)
                # A vague template would add more error than it corrects.
                yield kept.with_terms(unmoved=1 / (1 + kept.terms.vagueness))


def candidates_in(
    scene: Scene, modes: Sequence[Mode], templates: Sequence[Template], weights: Terms
) -> list[Candidate]:
    """The likeliest searches come first, and those that could not matter are left out."""
    first, found, best = modes[0], list[Candidate](), inf
    searches = [
        _Search(template, mode)
        for mode in modes
        for template in templates
        if template.applies(scene.hand.is_open, mode.opens, mode.pose)
    ]
    due = [s for s in searches if s.mode is first and s.template.is_due_at(first.pose[2, 3])]
    searches += [replace(search, anywhere=True) for search in due]
    for search in sorted(searches, key=lambda each: each.least_cost(weights))[:_MOST_SEARCHES]:
        if search.least_cost(weights) < best + _NEGLIGIBLE * (not search.anywhere):
            found += search.candidates(scene)
            best = min((each.cost(weights) for each in found), default=inf)
    seen = any(each.mode is first for each in found)
    shared = [each.with_terms(margin=_margin_at(each, found)) for each in found]
    every = [*shared, *(unaided(mode, scene.hand, seen, bool(due)) for mode in modes)]
    return [each.with_terms(unseen=_unseen_at(each, found)) for each in every]


def _unseen_at(candidate: Candidate, found: Sequence[Candidate]) -> float:
    """A wrong fit can hide half of a template inside its object, where nothing refutes it."""
    own, shares = candidate.fit, [0.0]
    for each in found:
        near = np.linalg.norm((each.pose - candidate.pose)[:3, 3]) < NEARBY
        if each.fit and near and (each.fit.template is own.template if own else True):
            shares.append(each.fit.seen)
    return max(0.0, max(shares) - (own.seen + _SEEN_NOISE if own else _SEEN_BY_CHANCE))


def _margin_at(candidate: Candidate, found: Sequence[Candidate]) -> float:
    """What one template sees against a pose also counts for those that lack the telling part."""
    margins: dict[Template, float] = {}
    for each in filter(candidate.is_at, found):
        if each.fit and each.fit.knows_object and not each.terms.unmoved:
            margins[each.fit.template] = min(each.terms.margin, margins.get(each.fit.template, inf))
    return max([candidate.terms.margin, *margins.values()])

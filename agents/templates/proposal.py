"""One of the network's actions, and the best that one template makes of it."""

from dataclasses import dataclass
from math import inf, log1p, pi, radians, remainder

import numpy as np
import torch
from torch import Tensor

from agents.network.heads.prediction import Action
from agents.templates.finding import SEEN, Finder, Fit
from agents.templates.template import RISE, SPARSE, Template, yaw_between
from maniegs.base.arrays import Array
from maniegs.geometry.poses import rigid_matrix
from maniegs.geometry.registration import changed, difference, yaw_matrix
from maniegs.geometry.rigid import Pose
from maniegs.geometry.sampling import one_per_cell
from maniegs.perception.surfaces import Surfaces
from maniegs.robots.gripper import Gripper

_TILT = radians(20)
_SHARP, _ROUND = 0.0015, 0.004  # metres of a template's own error: in all, and in its turn
_AHEAD, _BLOCKING = 0.1, 6  # metres before open fingers, and the sparse points that block them
# Costs are like negative log probabilities. The network's errors have long tails.
_TAIL, _TURN = 2.0, radians(10)
_SCATTER = np.array([2, 2, 1])  # of the network's errors, in its own spreads
_UNCHANGED, _ELSEWHERE, _BLOCKED = 1.5, 3.0, 5.0


@dataclass(frozen=True, eq=False)
class _Option:
    fit: Fit
    toll: float  # what it costs besides the fit
    pose: Pose


class Proposal:
    """Each look may lower its `cost`, and change its `pose`."""

    def __init__(
        self,
        template: Template,
        surfaces: Surfaces,
        action: Action,
        spread: float,
        handicap: float,
        grip: Tensor,
        gripper: Gripper,
    ) -> None:
        """`spread` is the error that the network expects of `action`, in metres."""
        yaw, tilt = yaw_between(template.rotation, action.pose.rotation.numpy())
        fingers = bool(grip[0]), bool(action.flags[0])
        self.applies = tilt <= _TILT and fingers == (template.was_open, template.opens)
        self.action, self.finder = action, Finder(template, surfaces)
        self.cost, self.pose = inf, action.pose
        self._template, self._spread, self._handicap = template, spread, handicap
        self._gripper, self._opening = gripper, float(grip[1])
        self._proposed = np.append(action.pose.position.numpy(), yaw)
        self._options: list[_Option] = []
        # The action's height then says which step is meant, and only one object fits that step.
        height = template.unique_at
        self.unmistakable = height is not None and abs(height - self._proposed[2]) < RISE

    def look_there(self) -> None:
        finder, proposed = self.finder, self._proposed
        finder.try_at(proposed)
        # A large correction needs evidence against the network's own pose.
        if finder.fits and finder.seen(proposed) > SEEN:
            fit, surfaces = finder.fits[0], finder.surfaces
            gaps = self._template.gaps(surfaces.points[fit.near], proposed)
            misfit = self._template.misfit(surfaces, gaps, proposed)
            worse = finder.misfit_cost(misfit) - finder.misfit_cost(fit.misfit)
            self._options.append(_Option(fit, _UNCHANGED + worse, self.action.pose))
        self._weigh(finder.fits, searched=False)

    def look_around(self) -> None:
        known = len(self.finder.fits)
        self.finder.try_around(self._proposed[:3])
        self._weigh_found(known)

    def look_anywhere(self) -> None:
        known, height = len(self.finder.fits), self._template.unique_at
        if self.unmistakable and height is not None:
            self.finder.try_anywhere(height)
            self._weigh_found(known)

    def _weigh_found(self, known: int) -> None:
        finder = self.finder
        if finder.fits[known:] and self._template.error[3, 3] > _ROUND**2:  # found at any turn
            best = min(finder.fits[known:], key=finder.cost)
            finder.try_at(np.append(best.placement[:3], self._proposed[3]))
        self._weigh(finder.fits[known:], searched=True)

    def _weigh(self, fits: list[Fit], searched: bool) -> None:
        self._options += [option for fit in fits if (option := self._option(fit, searched))]
        costs = {option: self.finder.cost(option.fit) + option.toll for option in self._options}
        if costs:
            best = min(costs, key=costs.__getitem__)
            if self._blocked(best.fit):
                equal = [option for option in costs if option.fit.shares_object_with(best.fit)]
                best = min([best, *equal], key=lambda each: costs[each] + self._blocked(each.fit))
            self.cost, self.pose = self._handicap + min(costs.values()), best.pose

    def _option(self, fit: Fit, searched: bool) -> _Option | None:
        proposed, error = self._proposed, self._template.error
        shift = fit.placement[:3] - proposed[:3]
        turn = remainder(fit.placement[3] - proposed[3], 2 * pi)
        if abs(shift[2]) > RISE * (1 + self.unmistakable):
            return None
        toll = _TAIL * log1p(np.square(shift / (self._spread * _SCATTER)).sum())
        toll = min(toll, _ELSEWHERE) if self.unmistakable else toll
        toll += log1p(abs(turn) / _TURN)
        if searched:  # a template that is unsure of itself may be found by chance
            toll += log1p(error.diagonal()[: 3 + (abs(turn) > _TURN)].sum() / _SHARP**2)
        shift[2] /= 1 + (2 / self._spread) ** 2 * error[2, 2]  # heights are the network's strength
        found = proposed + np.append(shift, turn)
        return _Option(fit, toll, self._pose(_towards(found, proposed, error)))

    def _blocked(self, fit: Fit) -> float:
        """Of equal grasps, the best is one whose open fingers meet no other object on their way."""
        if not self._template.was_open:
            return 0.0
        points, at = self.finder.surfaces.points, fit.placement
        pose = rigid_matrix(yaw_matrix(at[3]) @ self._template.rotation, at[:3])
        points = points[self._gripper.before_fingers(points, pose, self._opening, _AHEAD)]
        others = points[np.isinf(self._template.gaps(points, at))]
        return _BLOCKED * min(1.0, len(one_per_cell(others, SPARSE)) / _BLOCKING)

    def _pose(self, placement: Array) -> Pose:
        rotation = yaw_matrix(placement[3]) @ self._template.rotation
        return Pose(torch.tensor(rotation).float(), torch.tensor(placement[:3]).float())


def _towards(found: Array, proposed: Array, error: Array) -> Array:
    """Where the template is unsure, as of the turn about a round thing, the network decides."""
    variances, directions = np.linalg.eigh(error)
    back = difference(proposed, found) @ directions
    return changed(found, directions @ (back * np.minimum(1, variances / (back**2 + 1e-12))))

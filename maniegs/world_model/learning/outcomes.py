"""Recorded steps, each with what came of it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np

from maniegs.base.arrays import Array
from maniegs.data.episode import Episode
from maniegs.geometry.poses import transform_points
from maniegs.world_model.grasp import may_hold
from maniegs.world_model.learning.registration import displacements
from maniegs.world_model.model import WorldModel
from maniegs.world_model.sight import Sight
from maniegs.world_model.state import Command, State

MOVED = 0.005  # metres
_MATCH, _HANDLE = 0.015, 0.05  # metres
_TRAILING = 0.7  # the share of the way that what the gripper holds has left behind
_DRAWN_OUT, _UNEXPLAINED = 100, 15  # Gaussians


@dataclass(frozen=True, eq=False)
class Outcome:
    state: State
    command: Command
    displacements: Array  # [N, 3]; NaN where unknown
    reached: Array  # [4, 4], by the gripper
    sliding: bool = False  # what is held came out of something, as a drawer does
    lost_grip: bool = False  # closed fingers ended shut, or open
    in_play: bool = False

    @property
    def moved(self) -> Array:
        return np.linalg.norm(self.displacements, axis=1) > MOVED


def recorded_outcomes(episode: Episode, world: WorldModel) -> Iterator[Outcome]:
    sights = (world.look(episode.observation(stop, world.cameras)) for stop in episode.stops)
    untouched = None
    for step, (now, then) in enumerate(pairwise(sights)):
        state, command = now.state, now.state.command(episode.command(step))
        outcome_of = partial(_outcome, command, then, _slides_out(now, then), episode.is_play)
        yield (outcome := outcome_of(state))
        if untouched is not None and may_hold(state.hand):
            # A rollout knows the object as it was before the hand came to hide it.
            yield outcome_of(replace(untouched, hand=state.hand))
        untouched = state if state.hand.is_open and not outcome.moved.any() else None


def _outcome(command: Command, then: Sight, sliding: bool, in_play: bool, state: State) -> Outcome:
    found, reached = displacements(state, then), then.state.hand.pose
    if sliding:  # a drawer hides its own handle once it is out
        handle = np.linalg.norm(state.points - state.hand.tip, axis=1) < _HANDLE
        found[handle & np.isnan(found[:, 0])] = reached[:3, 3] - state.hand.tip
    return Outcome(state, command, found, reached, sliding, not may_hold(then.state.hand), in_play)


def _slides_out(now: Sight, then: Sight) -> bool:
    """Whether the gripper draws out more than it was seen to hold, into what was empty space."""
    start, after = now.state.hand, then.state
    travel = after.hand.tip - start.tip
    if not may_hold(start) or np.linalg.norm(travel) < _HANDLE:
        return False
    shares = (after.points - start.tip) @ travel / (travel @ travel)
    uncarried = transform_points(start.pose @ np.linalg.inv(after.hand.pose), after.points)
    new, not_carried = (
        np.isinf(now.nearest(earlier, after.tints, _MATCH)[0])
        for earlier in (after.points, uncarried)
    )
    trailing = new & (shares > 0) & (shares < _TRAILING) & now.in_view(after.points)
    return bool(trailing.sum() >= _DRAWN_OUT and (trailing & not_carried).sum() >= _UNEXPLAINED)

"""Recorded steps, each with what came of it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np

from maniegs.base.arrays import Array
from maniegs.data.episode import Episode
from maniegs.geometry.poses import transform_points
from maniegs.scene.scene import Scene
from maniegs.world_model.learning.flow import displacements
from maniegs.world_model.model import WorldModel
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
    scenes = (Scene(episode.observation(s, world.cameras), world.perception) for s in episode.stops)
    untouched = None
    for step, (now, then) in enumerate(pairwise(scenes)):
        state = world.state_of(now)
        command = state.command(episode.command(step))
        outcome_of = partial(_outcome, command, now, then, episode.is_play)
        yield (outcome := outcome_of(state))
        if untouched is not None and state.hand.is_holding:
            # A rollout knows the object as it was before the hand came to hide it.
            yield outcome_of(replace(untouched, hand=state.hand))
        untouched = state if state.hand.is_open and not outcome.moved.any() else None


def _outcome(command: Command, now: Scene, then: Scene, in_play: bool, state: State) -> Outcome:
    found, reached = displacements(state, then), then.hand.pose
    if sliding := _slides_out(now, then):  # a drawer hides its own handle once it is out
        handle = np.linalg.norm(state.points - state.hand.tip, axis=1) < _HANDLE
        found[handle & np.isnan(found[:, 0])] = reached[:3, 3] - state.hand.tip
    return Outcome(state, command, found, reached, sliding, not then.hand.is_holding, in_play)


def _slides_out(now: Scene, then: Scene) -> bool:
    """Whether the gripper draws out more than it was seen to hold, into what was empty space."""
    start, travel = now.hand, then.hand.tip - now.hand.tip
    if not start.is_holding or np.linalg.norm(travel) < _HANDLE:
        return False
    shares = (then.points - start.tip) @ travel / (travel @ travel)
    uncarried = transform_points(start.pose @ np.linalg.inv(then.hand.pose), then.points)
    was_there, was_held = (now.evidence(p, then.tints, _MATCH) for p in (then.points, uncarried))
    trailing = (was_there < 0) & (shares > 0) & (shares < _TRAILING)
    return bool(trailing.sum() >= _DRAWN_OUT and (trailing & (was_held < 1)).sum() >= _UNEXPLAINED)

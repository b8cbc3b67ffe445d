"""How far chosen actions are from recorded ones."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import roma
import torch

from agents.agent import Agent
from agents.learning.transitions import recorded_action
from agents.network.heads.prediction import Action
from maniegs.base.errors import InputError
from maniegs.data.episode import Episode
from maniegs.data.observation import is_open

_NEAR = 0.02  # metres
_STILL_METRES, _STILL_DEGREES = 0.005, 2


class ActionError(NamedTuple):
    metres: float
    degrees: float
    gripper_right: bool
    collisions_right: bool

    @classmethod
    def between(cls, chosen: Action, recorded: Action) -> "ActionError":
        angle = roma.rotmat_geodesic_distance(chosen.pose.rotation, recorded.pose.rotation)
        distance = (chosen.pose.position - recorded.pose.position).norm()
        return cls(
            float(distance), float(angle.rad2deg()), *(chosen.flags == recorded.flags).tolist()
        )


def summarise(errors: Sequence[ActionError]) -> dict[str, float]:
    metres, degrees, gripper, collisions = np.array(errors).T
    return {
        "samples": len(errors),
        "position_within_2cm": float(np.mean(metres <= _NEAR)),
        "position_median_m": float(np.median(metres)),
        "rotation_median_deg": float(np.median(degrees)),
        "gripper_accuracy": float(gripper.mean()),
        "collision_accuracy": float(collisions.mean()),
    }


class ActionTally:
    """The errors of each task: over all steps, and over the grasps and the releases alone."""

    def __init__(self) -> None:
        self._errors: dict[str, dict[str, list[ActionError]]] = defaultdict(
            lambda: {"steps": [], "grasps": [], "releases": []}
        )
        self._arrival: tuple[Action, Action] | None = None  # the last move: chosen, and recorded
        self.holds: list[str] = []  # where, and why

    def add(self, task: str, chosen: Action, recorded: Action, was_open: bool) -> None:
        """An episode's steps must come in their order."""
        errors = self._errors[task]
        errors["steps"].append(ActionError.between(chosen, recorded))
        # Where only the fingers move, the precision was needed in the move that led there.
        if self._arrival is None or not _same_pose(self._arrival[1], recorded):
            self._arrival = chosen, recorded
        aimed, wanted = self._arrival
        error = ActionError.between(aimed, wanted)
        if was_open and not recorded.opens:
            # Empty fingers may swap places. Once they hold something, it would turn with them.
            swapped = ActionError.between(_half_turned(aimed), wanted)
            errors["grasps"].append(min(error, swapped, key=lambda either: either.degrees))
        elif not was_open and recorded.opens:
            errors["releases"].append(error)

    def figures(self) -> dict[str, Any]:
        tasks = {task: _figures([errors]) for task, errors in self._errors.items()}
        return {**_figures(list(self._errors.values())), "tasks": tasks}


def tally_actions(agent: Agent, demos: Iterable[Episode]) -> ActionTally:
    """The agent is shown each demo's steps in turn. A hold counts as the action that it gives."""
    errors = ActionTally()
    for demo in demos:
        agent.reset()
        for stop, keyframe in pairwise(demo.stops):
            seen = demo.observation(stop, [n for n in agent.cameras if n in demo.cameras_at(stop)])
            try:
                decision = agent.decide(seen)
            except InputError as error:
                raise InputError(f"{demo.source}, frame {stop}: {error}") from error
            if decision.status == "hold":
                errors.holds.append(f"{demo.source}, frame {stop}: {decision.warnings[0]}")
            chosen = Action.in_base(decision.action, demo.base_pose)
            errors.add(demo.task, chosen, recorded_action(demo, keyframe), is_open(seen))
    return errors


def _figures(tasks: Sequence[dict[str, list[ActionError]]]) -> dict[str, Any]:
    def joined(kind: str) -> list[ActionError]:
        return [error for errors in tasks for error in errors[kind]]

    grips = {kind: _precision(joined(kind)) for kind in ("grasps", "releases")}
    return summarise(joined("steps")) | grips


def _precision(errors: Sequence[ActionError]) -> dict[str, float] | None:
    if not errors:
        return None
    metres, degrees = np.array(errors).T[:2]
    return {
        "samples": len(errors),
        "position_median_m": float(np.median(metres)),
        "position_p90_m": float(np.quantile(metres, 0.9)),
        "rotation_median_deg": float(np.median(degrees)),
        "rotation_p90_deg": float(np.quantile(degrees, 0.9)),
    }


def _same_pose(first: Action, second: Action) -> bool:
    apart = ActionError.between(first, second)
    return apart.metres < _STILL_METRES and apart.degrees < _STILL_DEGREES


def _half_turned(action: Action) -> Action:
    """About the direction of approach."""
    rotation = action.pose.rotation * torch.tensor([-1.0, -1.0, 1.0])
    return replace(action, pose=replace(action.pose, rotation=rotation))

"""Running a policy so that its faults end one episode, and nothing else."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from traceback import extract_tb
from typing import Any, get_args

import numpy as np

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError
from maniegs.data.observation import (
    ACTION_POSE,
    check_numbers,
    check_poses,
    holding_action,
)
from maniegs.data.paths import PATH_POSITION, PATH_TIME, check_path, still_path
from maniegs.evaluation.rollout import Actor, Decision, PolicyError, Status, decision_of

_LIBRARIES = (sys.prefix, sys.base_prefix, str(Path(__file__).parent), "<")
_AT_HAND = 0.005  # metres


class UnreachableError(InputError):
    """A served policy cannot be asked. That says nothing of its skill, so it is no failure."""


class Guarded:
    """An actor that either gives a well-formed decision or raises `PolicyError`."""

    def __init__(self, actor: Actor) -> None:
        self._actor = actor
        self.cameras = actor.cameras

    def reset(self) -> None:
        with policy_faults():
            self._actor.reset()

    def act(self, observation: Any) -> Array:
        return self.decide(observation).action

    def decide(self, observation: Any) -> Decision:
        with policy_faults():
            # Results and videos are made from the original.
            decision = _checked(decision_of(self._actor, deepcopy(observation)))
            if decision.status == "move":
                return _with_checked_path(decision, observation)
            # A robot's driver may read nothing but the action or the path.
            still = holding_action(observation), still_path(observation)
            return replace(decision, action=still[0], path=still[1], needs_planner=False)


@contextmanager
def policy_faults() -> Iterator[None]:
    """Turn whatever a policy's code raises into a `PolicyError` of one line."""
    try:
        yield
    except (PolicyError, UnreachableError):
        raise
    except (Exception, SystemExit) as fault:
        raise PolicyError(one_line(fault)) from fault


def one_line(fault: BaseException) -> str:
    """Its message, and for one that is not meant for users, its type and where it arose."""
    if isinstance(fault, InputError):
        return str(fault)
    cause = ": ".join([type(fault).__name__, *str(fault).strip().splitlines()[:1]])
    frames = extract_tb(fault.__traceback__)
    if own := [frame for frame in frames if not frame.filename.startswith(_LIBRARIES)]:
        cause += f" ({Path(own[-1].filename).name}, line {own[-1].lineno})"
    return cause


def _checked(decision: Decision) -> Decision:
    action, confidence = np.array(decision.action, dtype=np.float64), decision.confidence
    check_numbers("the policy", "its action", action, (9,))
    check_poses("the policy", "its pose", action[ACTION_POSE])
    if confidence is not None and not 0 <= (confidence := float(confidence)) <= 1:
        raise PolicyError(f"the policy: its confidence must be from 0 to 1, not {confidence}")
    if isinstance(decision.warnings, str):
        raise PolicyError("the policy: its warnings must be a list of sentences")
    if (status := decision.status) not in get_args(Status):
        raise PolicyError(f"the policy: its status must be move, done or hold, not {status!r:.40}")
    warnings = [str(warning) for warning in decision.warnings]
    path, needs_planner = getattr(decision, "path", None), getattr(decision, "needs_planner", False)
    return Decision(action, confidence, warnings, status, path, bool(needs_planner or path is None))


def _with_checked_path(decision: Decision, observation: Any) -> Decision:
    if decision.path is None:
        return decision
    path = check_path("the policy", decision.path, decision.action)
    away = np.linalg.norm(path[0, PATH_POSITION] - observation["gripper_pose"][:3])
    if path[0, PATH_TIME] or away > _AT_HAND:  # or the robot would leap there
        raise PolicyError("the policy: its path must begin at time 0, at the gripper's pose")
    return replace(decision, path=path)

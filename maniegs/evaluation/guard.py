"""Running a policy so that its faults end one episode, and nothing else."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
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
from maniegs.evaluation.rollout import Actor, Decision, PolicyError, Status, decision_of

_LIBRARIES = (sys.prefix, sys.base_prefix, str(Path(__file__).parent), "<")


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
            if decision.status != "move":  # a robot's driver may read nothing but the action
                decision.action[:] = holding_action(observation)
            return decision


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
    return Decision(action, confidence, [str(warning) for warning in decision.warnings], status)

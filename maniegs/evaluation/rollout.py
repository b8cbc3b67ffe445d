"""One closed-loop episode."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any, Literal, Protocol, cast

import gymnasium

from maniegs.base.arrays import Array

Env = gymnasium.Env[Any, Array]
Status = Literal["move", "done", "hold"]

# A simulator ends an episode as soon as it is solved, so a policy that stops has failed.
_ENDINGS = {"hold": "held", "done": "premature_done"}


@dataclass(frozen=True, eq=False)
class Decision:
    action: Array
    confidence: float | None  # the probability that the action is right. An agent gives one
    warnings: list[str]  # sentences
    status: Status = "move"  # otherwise the action is the present pose and grip


class Actor(Protocol):
    """One that also has `decide(observation) -> Decision` is asked through that."""

    @property
    def cameras(self) -> Sequence[str]: ...

    def reset(self) -> None: ...

    def act(self, observation: Any) -> Array: ...


class PolicyError(Exception):
    """The policy raised an exception or gave no action, which fails its episode."""


@dataclass(frozen=True, eq=False)
class Rollout:
    observations: list[dict[str, Any]]  # one more than there are actions
    actions: list[Array]
    clips: list[list[Array]]  # each decision's video frames, if the environment renders
    info: dict[str, Any]  # of the reset, joined with that of the last step
    decisions: list[Decision] = field(default_factory=list)  # with the last, if it was to stop

    @property
    def success(self) -> bool:
        return bool(self.info["end"] == "success")


def decision_of(actor: Actor, observation: Any) -> Decision:
    if hasattr(actor, "decide"):
        return cast(Decision, actor.decide(observation))
    return Decision(actor.act(observation), None, [])


def roll_out(
    env: Env, actor: Actor, seed: int, options: dict[str, Any] | None = None, rephrase: bool = False
) -> Rollout:
    """With `rephrase`, the seed picks one of the task's other phrasings, if it has any."""
    observation, start = env.reset(seed=seed, options=options)
    others = start["instructions"][1:] if rephrase else []
    wording = {"instruction": Random(seed).choice(others)} if others else {}
    observations, actions, clips, decisions = [observation | wording], [], [], []
    try:
        actor.reset()
        while True:
            decisions.append(decision := decision_of(actor, observations[-1]))
            if ending := _ENDINGS.get(decision.status):
                clips.append(_clip(env))  # a stop at the first step still shows its scene
                info = {"end": ending, "detail": " ".join(decision.warnings) or None}
                break
            actions.append(decision.action)
            observation, _, terminated, truncated, info = env.step(decision.action)
            observations.append(observation | wording)
            clips.append(_clip(env))
            if terminated or truncated:
                break
    except PolicyError as fault:
        info = {"end": "policy_error", "detail": str(fault)}
    return Rollout(observations, actions, clips, start | info, decisions)


def _clip(env: Env) -> list[Array]:
    return cast(list[Array], env.render()) if env.render_mode else []

"""One closed-loop episode."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any, Literal, Protocol, cast

import gymnasium

from maniegs.base.arrays import Array

Env = gymnasium.Env[Any, Array]
Status = Literal["move", "done", "hold"]


@dataclass(frozen=True, eq=False)
class Decision:
    action: Array
    # 0 to 1: the chance that the position is within 3 cm of a demonstrator's. An agent gives one.
    confidence: float | None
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
    clips: list[list[Array]]  # each action's video frames, if the environment renders
    info: dict[str, Any]  # of the reset, joined with that of the last step
    decisions: list[Decision] = field(default_factory=list)  # none from an actor that only acts

    @property
    def success(self) -> bool:
        return bool(self.info["end"] == "success")


def roll_out(
    env: Env, actor: Actor, seed: int, options: dict[str, Any] | None = None, rephrase: bool = False
) -> Rollout:
    """With `rephrase`, the seed picks one of the task's other phrasings, if it has any."""
    observation, start = env.reset(seed=seed, options=options)
    others = start["instructions"][1:] if rephrase else []
    wording = {"instruction": Random(seed).choice(others)} if others else {}
    observations, actions, clips, decisions = [observation | wording], [], [], []
    decide = getattr(actor, "decide", None)
    try:
        actor.reset()
        while True:
            if decide:
                decisions.append(decide(observations[-1]))
            actions.append(decisions[-1].action if decide else actor.act(observations[-1]))
            observation, _, terminated, truncated, info = env.step(actions[-1])
            observations.append(observation | wording)
            clips.append(cast(list[Array], env.render()) if env.render_mode else [])
            if terminated or truncated:
                break
    except PolicyError as fault:
        info = {"end": "policy_error", "detail": str(fault)}
    return Rollout(observations, actions, clips, start | info, decisions)

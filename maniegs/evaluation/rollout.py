"""One closed-loop episode."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any, Literal, Protocol, cast

import gymnasium

from maniegs.base.arrays import Array

Env = gymnasium.Env[Any, Any]
Status = Literal["move", "done", "hold"]


@dataclass(frozen=True, eq=False)
class Decision:
    action: Array
    confidence: float | None  # the probability that the action is right. An agent gives one
    warnings: list[str]  # sentences
    status: Status = "move"  # otherwise the action is the present pose and grip
    path: Array | None = None  # [N, 9], from the present pose to the action's
    needs_planner: bool = False  # no demo showed the way, so the path is only a straight line


class Actor(Protocol):
    """One that also has `decide(observation) -> Decision` is asked through that."""

    @property
    def cameras(self) -> Sequence[str]: ...

    def reset(self) -> None: ...

    def act(self, observation: Any) -> Array: ...


@dataclass(frozen=True)
class Rules:
    rephrase: bool = False  # the seed picks one of the task's other phrasings, if it has any
    keyframes: bool = False  # the simulator finds its own way to each action
    until_done: bool = False  # the policy ends the episode, and the task is judged then


DEFAULT_RULES = Rules()


class PolicyError(Exception):
    """The policy raised an exception or gave no action, which fails its episode."""


@dataclass(frozen=True, eq=False)
class Rollout:
    observations: list[dict[str, Any]]  # one more than there are actions
    actions: list[Array]
    clips: list[list[Array]]  # each decision's video frames, if the environment renders
    info: dict[str, Any]  # of the reset, joined with that of the last step
    decisions: list[Decision] = field(default_factory=list)  # with the last, if it was to stop
    followed: list[bool] = field(default_factory=list)  # whether each action's path was
    solved_after: int | None = None  # so many actions, for the first time

    @property
    def success(self) -> bool:
        return bool(self.info["end"] == "success")


def decision_of(actor: Actor, observation: Any) -> Decision:
    if hasattr(actor, "decide"):
        return cast(Decision, actor.decide(observation))
    return Decision(actor.act(observation), None, [])


def roll_out(
    env: Env,
    actor: Actor,
    seed: int,
    options: dict[str, Any] | None = None,
    rules: Rules = DEFAULT_RULES,
) -> Rollout:
    options = {**(options or {}), "until_done": rules.until_done}
    observation, start = env.reset(seed=seed, options=options)
    others = start["instructions"][1:] if rules.rephrase else []
    wording = {"instruction": Random(seed).choice(others)} if others else {}
    observations, actions, clips, decisions = [observation | wording], [], [], []
    infos: list[dict[str, Any]] = []
    info: dict[str, Any] = {}
    try:
        actor.reset()
        # After its last step, a policy may still say that it is done.
        while "end" not in info or (rules.until_done and info["end"] == "step_limit"):
            decisions.append(decision := decision_of(actor, observations[-1]))
            if decision.status != "move" or "end" in info:
                clips.append(_clip(env))  # a stop at the first step still shows its scene
                end = _ending(decision.status, info.get("solved", False), infos)
                info = info | {"end": end, "detail": " ".join(decision.warnings) or None}
                break
            actions.append(action := decision.action)
            along = decision.path is not None and not (decision.needs_planner or rules.keyframes)
            observation, *_, info = env.step((action, decision.path) if along else action)
            infos.append(info)
            observations.append(observation | wording)
            clips.append(_clip(env))
    except PolicyError as fault:
        info = {"end": "policy_error", "detail": str(fault)}
    solved = (step for step, each in enumerate(infos, 1) if each.get("was_solved"))
    followed = [each.get("followed", False) for each in infos]
    return Rollout(
        observations, actions, clips, start | info, decisions, followed, next(solved, None)
    )


def _ending(status: Status, solved: bool, infos: Sequence[dict[str, Any]]) -> str:
    if status == "hold":
        return "held"
    was_solved = any(each.get("was_solved") for each in infos)
    if status == "move":
        return "never_done" if was_solved else "step_limit"
    return "success" if solved else "undone" if was_solved else "premature_done"


def _clip(env: Env) -> list[Array]:
    return cast(list[Array], env.render()) if env.render_mode else []

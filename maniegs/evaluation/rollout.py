"""One closed-loop episode."""

from dataclasses import dataclass
from typing import Any, Protocol

import gymnasium

from maniegs.geometry.poses import Array


class Actor(Protocol):
    def reset(self) -> None: ...

    def act(self, observation: Any) -> Array: ...


@dataclass(frozen=True, eq=False)
class Contestant:
    """A trained policy, with what an evaluation must know about it."""

    actor: Actor
    name: str
    sha256: str  # of its checkpoint
    cameras: list[str]
    trained_on: list[str]  # episodes' fingerprints


@dataclass(frozen=True, eq=False)
class Rollout:
    variation: int
    instructions: list[str]
    observations: list[dict[str, Any]]  # one more than there are actions
    actions: list[Array]
    end: str

    @property
    def success(self) -> bool:
        return self.end == "success"


def roll_out(env: gymnasium.Env[Any, Array], actor: Actor, seed: int) -> Rollout:
    observation, start = env.reset(seed=seed)
    actor.reset()
    observations, actions = [observation], []
    while True:
        actions.append(actor.act(observations[-1]))
        observation, _, terminated, truncated, info = env.step(actions[-1])
        observations.append(observation)
        if terminated or truncated:
            return Rollout(
                start["variation"], start["instructions"], observations, actions, info["end"]
            )

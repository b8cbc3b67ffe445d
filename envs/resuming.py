"""Noticing that a policy has changed since it began an evaluation, though its name has not."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from envs.faults import scene_faults
from envs.simulator import Simulator
from maniegs.base.arrays import Array
from maniegs.base.errors import InputError, SimulatorError
from maniegs.evaluation.guard import Guarded
from maniegs.evaluation.policies import PolicyUnderTest
from maniegs.evaluation.results import Results
from maniegs.evaluation.rollout import Env, PolicyError
from maniegs.evaluation.scenes import Trial

_TOLERANCE = 1e-3  # of each value of an action: another processor rounds differently


def check_same_policy(
    policy: PolicyUnderTest,
    results: Results,
    simulator: Simulator,
    trials: Mapping[str, Sequence[Trial]],
) -> None:
    """Ask again for a recorded first action, since no hash covers the weights of a user's policy.

    A policy that does not even repeat its own answer is random, and cannot be told from another.
    """
    line = next((line for line in results.episodes if line.get("moves")), None)
    if line is None or policy.checkpoint_sha256:
        return
    trial = trials[line["task"]][line["episode"]]
    env = simulator.make(trial.task, results.run["cameras"])
    with env, suppress(SimulatorError, PolicyError):
        now = _first_action(policy, env, trial, line)
        if np.allclose(now, line["moves"][0]["action"], atol=_TOLERANCE):
            return
        if np.array_equal(now, _first_action(policy, env, trial, line)):
            raise InputError(
                f"{results.folder}: {policy.name} no longer acts as it did in {trial.task}, "
                f"episode {line['episode']}. If its weights have changed, choose another --out"
            )


def _first_action(policy: PolicyUnderTest, env: Env, trial: Trial, line: dict[str, Any]) -> Array:
    with scene_faults(env):
        observation, info = env.reset(seed=trial.scene.seed, options=trial.reset_options())
    if info.get("layout") != line.get("layout"):
        raise SimulatorError("the scene is laid out differently")
    with policy.borrow_actor() as actor:
        (guarded := Guarded(actor)).reset()
        return guarded.act(observation | {"instruction": line["instruction"]})

"""A stored run as an agent, or as the policy that `eval` and `serve` are given."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

import numpy as np

from agents.agent import Agent
from agents.checkpoint import read_policies
from agents.policy import Policy
from maniegs.base.devices import choose_device
from maniegs.data.paths import largest_lead
from maniegs.evaluation.policies import Envelope, PolicyUnderTest
from maniegs.training.checkpoint import Checkpoint, read_trained


def load_agent(run: Path | str, device: str | None = None) -> Agent:
    """The agent of a checkpoint file, or of a training folder whose run has finished."""
    return Agent(read_policies(read_trained(Path(run)), choose_device(device)))


def load_for_evaluation(run: Path, device: str | None) -> PolicyUnderTest:
    checkpoint = read_trained(run)
    sha256 = checkpoint.sha256()
    policies = read_policies(checkpoint, choose_device(device))
    agent = Agent(policies)
    return PolicyUnderTest(
        lambda: nullcontext(Agent(policies)),
        str(checkpoint.path),
        agent.cameras,
        checkpoint.description["trained_on"],
        checkpoint_sha256=sha256,
        method=_method(checkpoint),
        warm_up=agent.warm_up,
        envelope=_envelope(policies, checkpoint),
    )


def _envelope(policies: Sequence[Policy], checkpoint: Checkpoint) -> Envelope:
    low, high = np.array([policy.config.scene.workspace for policy in policies]).swapaxes(0, 1)
    lead = checkpoint.description.get("lead", largest_lead([]))
    return Envelope(low.min(0).tolist(), high.max(0).tolist(), lead)


def _method(checkpoint: Checkpoint) -> str:
    """A digest of how it was trained, but for the seed."""
    stored = checkpoint.description
    recipe = stored["config"] | {"seed": None}, stored.get("data"), "init" in stored
    text = json.dumps([*recipe, checkpoint.step], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16]

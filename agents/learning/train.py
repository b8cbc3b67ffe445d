"""Training an agent on a dataset, or resuming that."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from omegaconf import OmegaConf
from torch import Tensor

from agents.config import AgentConfig
from agents.learning.action_errors import ActionError, summarise
from agents.learning.objective import losses
from agents.learning.sampler import Sampler
from agents.learning.transitions import keyframe_transitions, training_transitions
from agents.migration import config_as_of, stored_config
from agents.policy import Policy
from maniegs.console import say, track
from maniegs.data.dataset import read_dataset
from maniegs.data.episode import Episode
from maniegs.errors import InputError
from maniegs.evaluation.leaks import warn_if_trained_on
from maniegs.files import check_unchanged, claimed, write_text
from maniegs.pretrained import pinned_revision
from maniegs.training import processes
from maniegs.training.cache import Cache
from maniegs.training.checkpoint import Checkpoint, checkpoints_in, read_checkpoint
from maniegs.training.loop import fit

_VALIDATION_SAMPLES = 400


def train(
    config: AgentConfig, data: Path, run: Path, validation: Path | None, device: torch.device
) -> Path:
    """Train into the folder `run`, from its newest checkpoint if any. Returns the last one."""
    episodes = read_dataset(data)
    held_out = read_dataset(validation) if validation else []
    _check_shares(config)
    with claimed(run) if processes.is_first() else nullcontext():
        resume = read_checkpoint(run) if checkpoints_in(run) else None
        config = _with_pinned_text(config, resume)
        if resume is not None:
            config = config_as_of(resume, asdict(config))
        description: dict[str, Any] = {
            "config": asdict(config),
            "data": _digest(episodes),
            "trained_on": [episode.fingerprint() for episode in episodes],
        }
        if resume is not None:
            stored = asdict(stored_config(resume)) | {"data digest": resume.description["data"]}
            check_unchanged(run, stored, asdict(config) | {"data digest": description["data"]})
            if resume.step == config.train.steps:
                say(f"{run} is already trained")
                return resume.path
        warn_if_trained_on(description["trained_on"], [e.fingerprint() for e in held_out])

        policy = Policy.untrained(config, device)
        validate = _validator(policy, held_out) if held_out and processes.is_first() else None
        store = Cache(fallback=run)
        transitions = training_transitions(episodes, config, device, store)
        store.drop_unused()
        sampler = Sampler(transitions, policy.text, config)
        parameters = sum(weights.numel() for weights in policy.network.parameters())
        say(
            f"Training {parameters:,} parameters on {device}: "
            f"{len(transitions):,} samples from {len(episodes):,} episodes"
        )
        if processes.is_first():
            write_text(run / "config.yaml", OmegaConf.to_yaml(description["config"]))

        def step_losses(step: int) -> dict[str, Tensor]:
            share = sampler.batch(step)[processes.rank() :: processes.count()]
            return losses(policy.network, share.to(device), config.loss, step)

        fit(
            policy.network,
            step_losses,
            config.train,
            run,
            description,
            validate=validate,
            resume=resume,
        )
        return checkpoints_in(run)[-1]


def _check_shares(config: AgentConfig) -> None:
    """Each process takes every n-th sample of a batch, and so as many of the world model's."""
    sizes = {
        "train.batch_size": config.train.batch_size,
        "loss.world_samples": config.world_samples,
    }
    for key, size in sizes.items():
        if size % processes.count():
            raise InputError(f"{key} is {size}, which {processes.count()} processes cannot share")


def _with_pinned_text(config: AgentConfig, resume: Checkpoint | None) -> AgentConfig:
    """Fix the text model: a run keeps its revision even if the hub has moved on since."""
    text = config.text
    if Path(text.model).is_dir():
        text = replace(text, model=str(Path(text.model).resolve()))
    if resume is not None and text.revision is None:
        revision = stored_config(resume).text.revision
    else:
        revision = pinned_revision(text.model, text.revision)
    return replace(config, text=replace(text, revision=revision))


def _digest(episodes: Sequence[Episode]) -> str:
    """Changes when episodes, their order, actions, sentences or cameras do."""
    digest = hashlib.sha256()
    for episode in episodes:
        actions = [episode.action(keyframe).tolist() for keyframe in episode.keyframes]
        digest.update(
            repr((episode.task, episode.instructions, actions, list(episode.views))).encode()
        )
    return digest.hexdigest()[:16]


def _validator(policy: Policy, episodes: Sequence[Episode]) -> Callable[[], dict[str, float]]:
    """Action errors on an even spread of the held-out episodes."""
    total = sum(len(episode.keyframes) for episode in episodes)
    count = max(1, min(len(episodes), len(episodes) * _VALIDATION_SAMPLES // total))
    chosen = [episodes[index] for index in np.linspace(0, len(episodes) - 1, count).astype(int)]
    samples = [
        sample
        for episode in track(chosen, "Preparing validation")
        for sample in keyframe_transitions(episode, policy.config)
    ]

    def validate() -> dict[str, float]:
        errors = []
        for sample in samples:
            action, _ = policy.decide(sample.now.frame, sample.instructions[0], sample.step)
            errors.append(ActionError.between(action, sample.action))
        return {name: value for name, value in summarise(errors).items() if name != "samples"}

    return validate

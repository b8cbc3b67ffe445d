"""Training an agent on a dataset, or resuming that."""

from contextlib import nullcontext
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from agents.checkpoint import load_policies, packed
from agents.config import AgentConfig
from agents.learning.augment.made_demos import bearings_of
from agents.learning.digest import data_digest
from agents.learning.earlier import (
    config_to_start_from,
    policies_to_keep,
    still_needed,
    take_weights,
)
from agents.learning.effort import Effort, decided_as
from agents.learning.episodes import read_demos, suited_to
from agents.learning.objective import losses
from agents.learning.repertoire import repertoire_of
from agents.learning.sampler import Sampler
from agents.learning.shares import check_shares
from agents.learning.summary import write_summary
from agents.learning.task_models import by_request, task_models_of
from agents.learning.transitions import training_transitions
from agents.learning.validation import Validator, action_validator
from agents.migration import stored_config
from agents.policy import Policy
from agents.task_model.storage import stored_task_models
from agents.text_model import keep_text_model, with_text_model_found
from maniegs.base.console import say
from maniegs.base.errors import InputError
from maniegs.base.files import check_unchanged, claimed
from maniegs.base.hub import folder_digest, pinned_revision
from maniegs.base.presets import write_settings
from maniegs.data.paths import largest_lead
from maniegs.demos.checks import check_for_training
from maniegs.evaluation.leaks import warn_if_trained_on
from maniegs.rendering import gsplat_backend
from maniegs.training import processes
from maniegs.training.cache import Cache
from maniegs.training.checkpoint import (
    FORMAT_VERSION,
    Checkpoint,
    check_same_data,
    checkpoints_in,
    read_checkpoint,
    read_trained,
)
from maniegs.training.loop import fit
from maniegs.training.prefetch import drawing_processes, prefetched


def train(
    config: AgentConfig,
    data: Path,
    run: Path,
    validation: Path | None,
    device: torch.device,
    *,
    init: Path | None = None,
    validator: Validator = action_validator,
) -> Path:
    """Train into the folder `run`, from its newest checkpoint if any. Returns the last one.

    A new run starts from the weights of the run `init`, if given, and keeps its policies.
    """
    episodes = read_demos(data, config.data.demos)
    start = read_trained(init) if init else None
    config = config_to_start_from(start, config) if start else config
    held_out = read_demos(validation) if validation else []
    check_shares(config, processes.count())
    with claimed(run) if processes.is_first() else nullcontext():
        resume = read_checkpoint(run) if checkpoints_in(run) else None
        if resume and not resume.finished and resume.version < FORMAT_VERSION:
            raise InputError(
                f"{run}: an earlier release began this run, so it cannot be resumed. To go on from "
                f"its weights, train with --init {resume.path} and another --out"
            )
        config = _with_pinned_models(suited_to(config, episodes), resume)
        store = Cache(fallback=run)
        description: dict[str, Any] = {
            "lead": max(largest_lead(alike) for alike in by_request(episodes)),
            "data": data_digest(episodes, store),
            "trained_on": [episode.fingerprint() for episode in episodes],
        }
        if start is not None:
            description["init"] = start.sha256()
            description["lead"] = max(description["lead"], start.description.get("lead", 0))
            description["trained_on"] += start.description.get("trained_on", [])
        if resume is not None:
            config = decided_as(config, stored_config(resume))
            check_unchanged(run, asdict(stored_config(resume)), asdict(config))
            check_same_data(resume, description["data"])
            check_unchanged(run, resume.description, {"init": description.get("init")})
            if resume.finished:
                say(f"{run} is already trained")
                return resume.path
        earlier = policies_to_keep(start) if start else []
        if processes.is_first():  # the others, which started later, catch up meanwhile
            check_for_training([*episodes, *held_out], config.scene)
        warn_if_trained_on(description["trained_on"], [e.fingerprint() for e in held_out])

        policy = Policy.untrained(with_text_model_found(config, run), device)
        if start is not None:
            take_weights(policy.network, start)
        processes.wait_for_all()  # nobody prepares data that may yet be refused
        models = task_models_of(episodes, config, store)
        config = (effort := Effort.of(episodes, models)).applied(config)
        policy, description["config"] = (
            replace(policy, config=effort.applied(policy.config)),
            asdict(config),
        )
        unled = {demo.task for demo in episodes} - effort.led.keys()
        transitions = training_transitions(episodes, config, device, store, unled)
        store.drop_unused()
        bearings = bearings_of(episodes, transitions, models)
        sampler = Sampler(transitions, policy.text, config, bearings, effort.samples)
        parameters = sum(weights.numel() for weights in policy.network.parameters())
        say(
            f"Training {parameters:,} parameters on {device}: "
            f"{len(transitions):,} samples from {len(episodes):,} episodes"
        )
        arrays: dict[str, Tensor] = {}
        validate = None
        if processes.is_first():
            repertoire = repertoire_of(episodes, transitions, config.scene)
            policy = replace(policy, repertoire=repertoire, task_models=models)
            description["repertoire"] = repertoire.as_json()
            arrays = stored_task_models(models)
            say(write_summary(models, run))
            if earlier := still_needed(earlier, repertoire.skills):
                description["earlier"], more = packed(earlier)
                arrays |= more
            policies = load_policies(earlier, device, newer=policy)
            write_settings(run, description["config"])
            for each in policies:
                keep_text_model(each.config.text, run)
            validate = validator(policies, held_out) if held_out else None

        if config.world_samples and device.type == "cuda":
            with processes.first_ahead():  # or all would build gsplat at once, in one folder
                gsplat_backend.obstacle(torch.zeros(1, device=device))

        draw = prefetched(sampler.batch, config.train.steps, drawing_processes(device))
        fit(
            policy.network,
            lambda step: losses(policy.network, draw(step).to(device), config.loss, step),
            config.train,
            run,
            description,
            validate=validate,
            resume=resume,
            arrays=arrays,
        )
        return checkpoints_in(run)[-1]


def _with_pinned_models(config: AgentConfig, resume: Checkpoint | None) -> AgentConfig:
    """Fix the pretrained models: a run keeps their revisions even if the hub has moved on since."""
    text, world = config.text, config.world
    stored = stored_config(resume) if resume else config

    def revision(name: str, asked: str | None, earlier: str | None) -> str | None:
        if Path(name).is_dir() and not (resume and earlier and asked == earlier):
            return folder_digest(Path(name))
        return earlier if resume and asked in (None, earlier) else pinned_revision(name, asked)

    text = replace(text, revision=revision(text.model, text.revision, stored.text.revision))
    if Path(text.model).is_dir():
        same = resume and text.revision and text.revision == stored.text.revision
        text = replace(text, model=stored.text.model if same else str(Path(text.model).resolve()))
    if config.world_samples and config.loss.semantic:
        name, earlier = world.semantic_model, stored.world.semantic_revision
        world = replace(world, semantic_revision=revision(name, world.semantic_revision, earlier))
    return replace(config, text=text, world=world)

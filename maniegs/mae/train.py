"""Pretraining and fine-tuning, or resuming them."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from maniegs.base.console import say, track
from maniegs.base.errors import InputError
from maniegs.base.files import check_unchanged, claimed
from maniegs.base.presets import write_settings
from maniegs.mae.config import MaeConfig
from maniegs.mae.data.prepared import Prepared, preparer
from maniegs.mae.data.shape import Shape
from maniegs.mae.pictures import draw_rebuilding
from maniegs.mae.recogniser import Recogniser
from maniegs.mae.sampler import Sampler
from maniegs.mae.scores import score_as_stored, three_columns
from maniegs.training.cache import Cache
from maniegs.training.checkpoint import check_same_data, checkpoints_in, read_checkpoint
from maniegs.training.loop import fit


@dataclass(frozen=True)
class _Job:
    """What a model learns from."""

    task: str
    config: MaeConfig
    shapes: list[Shape]
    prepare: Callable[[Shape], Prepared]
    categories: dict[str, list[int]]
    pretrained: Path | None = None
    validation: Sequence[Shape] = ()


def pretrain(config: MaeConfig, shapes: Sequence[Shape], run: Path, device: torch.device) -> Path:
    """Returns the picture of what it rebuilds."""
    training, held_out = split(shapes, replace(config, data=replace(config.data, labels=1)), False)
    with claimed(run):
        prepare = preparer(config.input, Cache(fallback=run))
        recogniser = _learn(_Job("pretrain", config, training, prepare, {}), run, device)
        shown = held_out or training
        samples = [prepare(shape).sample for shape in shown[:: max(1, len(shown) // 4)][:4]]
        draw_rebuilding(picture := run / "rebuilt.png", recogniser, samples)
    return picture


def fine_tune(
    task: str,
    config: MaeConfig,
    shapes: Sequence[Shape],
    run: Path,
    pretrained: Path | None,
    retrain: bool,
    device: torch.device,
) -> dict[str, Any]:
    """Returns the scores on the held-out objects."""
    training, held_out = split(shapes, config, task == "segment")
    if not held_out:
        raise InputError("the data holds no test objects; set data.validation=0.1 to hold some out")
    if unknown := {shape.category for shape in held_out} - {shape.category for shape in training}:
        raise InputError(f"no training object is of the class {min(unknown)}")
    with claimed(run):
        prepare = preparer(config.input, Cache(fallback=run))
        categories = _categories(task, training, prepare)
        validation = held_out if config.data.validation else []
        job = _Job(task, config, training, prepare, categories, pretrained, validation)
        canonical, moved = _learn(job, run, device), None
        if retrain or config.model.backbone == "plain":
            moved = _learn(job, run / "moved", device, moved=True)
    return three_columns(canonical, moved, held_out, prepare)


def split(
    shapes: Sequence[Shape], config: MaeConfig, with_parts: bool
) -> tuple[list[Shape], list[Shape]]:
    """The objects that train, and those that are scored. Shares are taken class by class."""
    if with_parts and not all(shape.parts for shape in shapes):
        raise InputError("the data has no parts: segmenting needs ShapeNetPart's layout")
    by_category, training, validation = defaultdict(list), [], []
    for shape in shapes:
        by_category[shape.category].append(shape if with_parts else replace(shape, parts=None))
    tests = [shape for own in by_category.values() for shape in own if shape.is_test]
    rng = np.random.default_rng(config.seed)
    for own in by_category.values():
        own = [own[index] for index in rng.permutation(len(own)) if not own[index].is_test]
        held = round(config.data.validation * len(own))
        validation += own[:held]
        training += own[held:][: max(1, round(config.data.labels * (len(own) - held)))]
    if not training:
        raise InputError(f"data.validation={config.data.validation} leaves no object to train on")
    return training, validation if config.data.validation else tests


def _categories(
    task: str, shapes: list[Shape], prepare: Callable[[Shape], Prepared]
) -> dict[str, list[int]]:
    names = sorted({shape.category for shape in shapes})
    if task == "classify":
        return {name: [number] for number, name in enumerate(names)}
    parts: dict[str, set[int]] = {name: set() for name in names}
    for shape in track(shapes, "Reading parts"):
        parts[shape.category].update(prepare(shape).parts.unique().tolist())
    return {name: sorted(own) for name, own in parts.items()}


def _learn(job: _Job, run: Path, device: torch.device, moved: bool = False) -> Recogniser:
    config = job.config
    recogniser = Recogniser.untrained(job.task, config, job.categories, device)
    start = _start_from(job.pretrained, recogniser) if job.pretrained else None
    digest = _digest(job)
    description: dict[str, Any] = {
        "mae": job.task,
        "config": asdict(config),
        "categories": job.categories,
        "data": digest,
        "pretrained": start,
        "moved": moved,
    }
    run.mkdir(exist_ok=True)
    resume = read_checkpoint(run) if checkpoints_in(run) else None
    if resume is not None:
        check_unchanged(run, resume.description | {"data": digest}, description)
        check_same_data(resume, digest)
        if resume.step == config.train.steps:
            say(f"{run} is already trained")
            return Recogniser.load(run, device)
    model = recogniser.model
    sampler = Sampler(job.shapes, job.prepare, recogniser.labels, config)
    parameters = sum(weights.numel() for weights in model.parameters())
    say(f"Training {parameters:,} parameters on {device}: {len(job.shapes):,} objects")
    write_settings(run, description["config"])

    def losses(step: int) -> dict[str, torch.Tensor]:
        return model.losses(sampler.batch(step, moved).to(device))

    validate = None
    if job.validation:
        validate = partial(score_as_stored, recogniser, job.validation, job.prepare)
    fit(model, losses, config.train, run, description, validate=validate, resume=resume)
    return recogniser


def _digest(job: _Job) -> str:
    """Of all that training reads."""
    whole, labelled = hashlib.sha256(), hashlib.sha256()
    for shape in track(job.shapes, "Preparing objects"):
        prepared = job.prepare(shape)
        labelled.update(shape.category.encode())
        for values in (prepared.sample.means, prepared.sample.sh, prepared.parts):
            labelled.update(values.numpy().tobytes())
        for values in (*vars(prepared.sample).values(), *vars(prepared.queries).values()):
            whole.update(values.numpy().tobytes())
    whole.update(labelled.digest())
    return whole.hexdigest()[:16]


def _start_from(pretrained: Path, recogniser: Recogniser) -> str:
    """Take its backbone. Returns a digest of those weights."""
    source, own = Recogniser.load(pretrained, recogniser.device), recogniser.config
    theirs, ours = (
        asdict(replace(config.model, decoder_blocks=1)) | {"sh_degree": config.input.sh_degree}
        for config in (source.config, own)
    )
    changes = [f"{k} is {theirs[k]}, not {ours[k]}" for k in ours if ours[k] != theirs[k]]
    if changes:
        raise InputError(f"{pretrained}: is another backbone: {'; '.join(changes)}")
    recogniser.model.backbone.load_state_dict(weights := source.model.backbone.state_dict())
    content = b"".join(w.cpu().numpy().tobytes() for w in weights.values())
    return hashlib.sha256(content).hexdigest()[:16]

"""A run's world model, which lies in a folder of its own beside the policy's checkpoints."""

from dataclasses import asdict, fields, replace
from hashlib import sha256
from pathlib import Path
from typing import Any

import torch

from maniegs.base.console import say
from maniegs.base.errors import InputError, reading, writing
from maniegs.base.files import write_bytes
from maniegs.base.presets import settings_from
from maniegs.training.checkpoint import (
    Checkpoint,
    checkpoints_in,
    read_checkpoint,
    write_checkpoint,
)
from maniegs.world_model.hinges import Hinge
from maniegs.world_model.model import WorldModel, WorldModelConfig

FOLDER = "world"
_ASSUMED_IN_FORMAT_5 = {"finger_travel": 0.04}


def find_checkpoint(run: Path) -> Checkpoint | None:
    """Of a training folder, or of the one that a policy's checkpoint lies in."""
    folder = (run.parent if run.is_file() else run) / FOLDER
    return read_checkpoint(folder) if checkpoints_in(folder) else None


def world_of(checkpoint: Checkpoint) -> WorldModel:
    with reading(checkpoint.path, "the world model's settings", KeyError, TypeError, ValueError):
        stored = _ASSUMED_IN_FORMAT_5 | checkpoint.description["world_model"]
    world = WorldModel.untrained(settings_from(WorldModelConfig, stored, checkpoint.path))
    # Up to format 5, an MLP to compare with was stored too.
    weights = {k: v for k, v in checkpoint.weights.items() if not k.startswith("baseline.")}
    replace(checkpoint, weights=weights).load_into(world.network)
    with reading(checkpoint.path, "the hinges", KeyError, ValueError):
        hinges = [
            Hinge(
                *(checkpoint.arrays[f"hinge.{n}.{f.name}"].double().numpy() for f in fields(Hinge))
            )
            for n in range(len(checkpoint.arrays) // len(fields(Hinge)))
        ]
    return replace(world, hinges=hinges)


def load_world_model(run: Path | str) -> WorldModel:
    """The world model of a training folder, or of the one that a checkpoint file lies in."""
    if found := find_checkpoint(Path(run)):
        return world_of(found)
    if "world_model" in (checkpoint := read_checkpoint(Path(run))).description:
        return world_of(checkpoint)
    folder = checkpoint.path.parent
    raise InputError(
        f"{folder}: holds no world model. To add one in a few minutes, run "
        f"`maniegs train --only-world --data DATA --out {folder}`"
    )


def write_world(run: Path, world: WorldModel, description: dict[str, Any]) -> Path:
    """The run's earlier one is set aside."""
    with writing(folder := run / FOLDER):
        folder.mkdir(exist_ok=True)
    earlier, steps = checkpoints_in(folder), world.config.dynamics.steps
    for old in earlier:
        content = old.read_bytes()
        aside = folder / "replaced" / f"{old.stem}-{sha256(content).hexdigest()[:8]}{old.suffix}"
        aside.parent.mkdir(exist_ok=True)
        write_bytes(aside, content)
        say(f"The earlier world model is now {aside}")
    description = {"world_model": asdict(world.config), **description}
    arrays = {
        f"hinge.{number}.{name}": torch.tensor(values).float()
        for number, hinge in enumerate(world.hinges)
        for name, values in vars(hinge).items()
    }
    path = write_checkpoint(folder, steps, description, world.network.state_dict(), {}, arrays)
    for old in set(earlier) - {path}:
        old.unlink(missing_ok=True)
    return path

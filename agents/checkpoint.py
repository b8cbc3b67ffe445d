"""The policies of a checkpoint: its own, and those that `--init` kept for the earlier tasks.

Each kept policy is a whole checkpoint within the new one, with its own format version and world
model. So whatever a description holds is kept, and is migrated as it would be in its own file.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import torch
from torch import Tensor

from agents.config import TextConfig
from agents.decision.terms import DEFAULT_WEIGHTS
from agents.language.encoder import TextEncoder
from agents.migration import current_weights, stored_config, stored_repertoire
from agents.motions.storage import read_motions
from agents.policy import Policy, new_network
from agents.repertoire import Repertoire, Skill
from agents.task_model.storage import read_task_models
from agents.templates.storage import read_templates
from agents.templates.template import request_in
from agents.text_model import with_text_model_found
from maniegs.base.errors import InputError, reading
from maniegs.training.checkpoint import Checkpoint
from maniegs.world_model.storage import find_checkpoint, world_of

_HEADER, _GROUPS = ("version", "step", "description"), ("weights", "arrays")


@dataclass(frozen=True, eq=False)
class StoredPolicy:
    checkpoint: Checkpoint
    world: Checkpoint | None
    repertoire: Repertoire | None


def read_policies(checkpoint: Checkpoint, device: torch.device) -> list[Policy]:
    """The newest first. A request that was taught again is in the newest repertoire alone."""
    return load_policies(stored_policies(checkpoint), device)


def stored_policies(checkpoint: Checkpoint) -> list[StoredPolicy]:
    """The newest first, each with all that it was taught."""
    stored_config(checkpoint)  # it may be no policy
    with reading(checkpoint.path, "its earlier policies", KeyError, TypeError):
        pairs = [
            [_unpacked(checkpoint, index, part) for part in ("policy", "world")]
            for index in range(len(checkpoint.description.get("earlier", [])))
        ]
    return [
        StoredPolicy(policy, world, stored_repertoire(policy))
        for policy, world in [(checkpoint, find_checkpoint(checkpoint.path)), *pairs]
        if policy
    ]


def load_policies(
    stored: Sequence[StoredPolicy], device: torch.device, newer: Policy | None = None
) -> list[Policy]:
    """With `newer` before them, if it is given."""
    policies, encoder = [newer] if newer else [], cache(TextEncoder)

    def text_for(config: TextConfig) -> TextEncoder:
        return newer.text if newer and newer.config.text == config else encoder(config)

    for each in stored:
        checkpoint, taught = each.checkpoint, [skill for p in policies for skill in p.skills]
        config = with_text_model_found(stored_config(checkpoint), checkpoint.path.resolve().parent)
        with reading(checkpoint.path, "the weights", KeyError, IndexError):
            network = new_network(config, checkpoint.weights["word.weight"].shape[1])
        replace(checkpoint, weights=current_weights(checkpoint)).load_into(network)
        policy = Policy(config, text_for(config.text), network.to(device), device)
        world = world_of(each.world) if each.world else None
        if world and not set(world.cameras) <= set(config.scene.cameras):
            raise InputError(
                f"{checkpoint.path}: its world model needs the cameras {world.cameras}, but its "
                f"policy has {config.scene.cameras}; run `train --only-world` again"
            )
        repertoire = each.repertoire and replace(
            each.repertoire, skills=not_taught_again(each.repertoire.skills, taught)
        )
        policy = replace(
            policy,
            templates=read_templates(checkpoint),
            motions=read_motions(checkpoint),
            task_models=read_task_models(checkpoint),
        )
        with reading(checkpoint.path, "the decision's weights", TypeError, ValueError):
            weights = DEFAULT_WEIGHTS._replace(**checkpoint.description.get("decision", {}))
        policies.append(replace(policy, repertoire=repertoire, world=world, weights=weights))
    return policies


def not_taught_again(skills: Sequence[Skill], newer: Sequence[Skill]) -> list[Skill]:
    """What is left of `skills` without the requests of `newer`, in whatever colours."""
    if not newer:
        return list(skills)
    taken = {request_in(said) for skill in newer for group in skill.instructions for said in group}

    def left_of(skill: Skill) -> Skill:
        groups = (group for group in skill.instructions if request_in(group[0]) not in taken)
        instructions = [[s for s in group if request_in(s) not in taken] for group in groups]
        return replace(skill, instructions=instructions)

    return [skill for skill in map(left_of, skills) if skill.instructions]


def packed(earlier: Sequence[StoredPolicy]) -> tuple[list[dict[str, Any]], dict[str, Tensor]]:
    """A description's `earlier`, and the arrays that go with it."""
    described: list[dict[str, Any]] = []
    arrays: dict[str, Tensor] = {}
    for index, each in enumerate(earlier):
        assert each.repertoire
        # Its own earlier ones are listed beside it, and its repertoire is now its own alone.
        own = {k: v for k, v in each.checkpoint.description.items() if k not in ("earlier", "init")}
        own["repertoire"] = each.repertoire.as_json()
        rest = {k: v for k, v in each.checkpoint.arrays.items() if not k.startswith("earlier.")}
        policy = replace(each.checkpoint, description=own, arrays=rest)
        described.append({})
        for part, kept in {"policy": policy, "world": each.world}.items():
            if kept:
                described[-1][part] = {key: getattr(kept, key) for key in _HEADER}
                arrays |= {
                    f"earlier.{index}.{part}.{group}.{name}": tensor
                    for group in _GROUPS
                    for name, tensor in getattr(kept, group).items()
                }
    return described, arrays


def _unpacked(outer: Checkpoint, index: int, part: str) -> Checkpoint | None:
    if (header := outer.description["earlier"][index].get(part)) is None:
        return None

    def tensors(group: str) -> dict[str, Tensor]:
        prefix = f"earlier.{index}.{part}.{group}."
        return {k.removeprefix(prefix): v for k, v in outer.arrays.items() if k.startswith(prefix)}

    return Checkpoint(
        outer.path, **header, weights=tensors("weights"), optimizer={}, arrays=tensors("arrays")
    )

"""Checkpoints that earlier releases wrote: their settings, weights and repertoires."""

from dataclasses import replace
from typing import Any

from torch import Tensor

from agents.config import AgentConfig, upgraded
from agents.paper.auxiliary import AUXILIARY_WEIGHTS
from agents.repertoire import Repertoire, read_repertoire
from agents.templates.template import request_in
from maniegs.base.console import warn
from maniegs.base.errors import InputError, reading
from maniegs.base.presets import merged, settings_from
from maniegs.training.checkpoint import Checkpoint

# The keys that each format version added, with the values that keep older checkpoints as they were.
_ADDED_IN: dict[int, dict[str, Any]] = {
    2: {
        "scene": {"finger_low": None, "finger_high": None, "focus": 0},
        "text": {"colour_words": 0},
        "policy": dict.fromkeys(["proprioception", "quarter_turns", "withdraw_straight"], False),
        "data": {"skip_pauses": False},
        "augment": dict.fromkeys(
            ["delay_step", "stray", "stray_deg", "other_width", "missed_grasp"], 0
        ),
    },
    3: {
        "policy": dict.fromkeys(["anchors", "faces", "keep_in_reach"], False),
        "augment": {"occlude": 0},
        "train": {"mixed_precision": False},
    },
    4: {"scene": {"table_sigmas": 0}, "augment": {"other_view": 0}},
    5: {
        "scene": dict.fromkeys(["cell", "patch_radius", "white"], 0) | {"rlbench_depth": False},
        "dynamics": {
            "steps": 0,
            "counterfactuals": 0,
            "finger_width": 0.02,
            "finger_thickness": 0.012,
        },
        "text": {"colour_nouns": False},
        "data": {"coarse_share": 0},
        "policy": {"templates": False},
        "augment": {"mess": 0, "mess_copies": 0, "relight": 0},
    },
}


def stored_config(checkpoint: Checkpoint) -> AgentConfig:
    """With everything switched off that is newer than the checkpoint's format."""
    for key, kind in {"world_model": "a world model", "mae": "a model of `mae`"}.items():
        if key in checkpoint.description:
            raise InputError(f"{checkpoint.path}: is {kind}, and no policy")
    newer = [keys for version, keys in _ADDED_IN.items() if version > checkpoint.version]
    with reading(checkpoint.path, "its settings", AttributeError, KeyError, TypeError):
        values = upgraded(merged(checkpoint.description["config"], *newer))
        return settings_from(AgentConfig, values, checkpoint.path)


def current_weights(checkpoint: Checkpoint) -> dict[str, Tensor]:
    """Up to format 5, the auxiliary heads were stored even if they were never trained."""
    unused = () if stored_config(checkpoint).world_samples else AUXILIARY_WEIGHTS
    return {
        name.replace(".inheritance.", ".propagation."): tensor
        for name, tensor in checkpoint.weights.items()
        if not name.startswith(unused)
    }


def stored_repertoire(checkpoint: Checkpoint) -> Repertoire | None:
    """In format 5, `--init` appended the earlier run's skills, which the network then forgot.

    Only the templates, which were never inherited, tell how many of the skills are its own.
    """
    stored, repertoire = checkpoint.description, read_repertoire(checkpoint)
    if not (repertoire and checkpoint.version == 5 and "init" in stored):
        return repertoire
    if beside := read_repertoire(replace(checkpoint, description={})):
        return beside
    taught = [{request_in(group[0]) for group in skill.instructions} for skill in repertoire.skills]
    with reading(checkpoint.path, "the templates", KeyError, TypeError):
        fitted = {request for each in stored.get("templates", []) for request in each["requests"]}
    firsts = (next((i for i, own in enumerate(taught) if said in own), 0) for said in fitted)
    count = 1 + max(firsts, default=0)
    if forgotten := repertoire.skills[count:]:
        warn(
            f"{checkpoint.path}: will not act on {len(forgotten)} tasks, such as "
            f'"{forgotten[0].instructions[0][0]}", that it seems to have from --init and to have '
            "forgotten. If they were among its own demos, run "
            f"`python -m agents.learning.repertoire {checkpoint.path} DEMOS`"
        )
    return replace(repertoire, skills=repertoire.skills[:count])

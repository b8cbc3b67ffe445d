"""Checkpoints that earlier releases wrote: their settings, and the names of their weights."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

from omegaconf import OmegaConf

from agents.config import AgentConfig
from maniegs.base.errors import InputError, reading
from maniegs.base.presets import settings_from
from maniegs.training.checkpoint import Checkpoint

# The keys that each format version added, with the values that keep older checkpoints as they were.
_ADDED_IN: dict[int, dict[str, Any]] = {
    2: {
        "scene": {"finger_low": None, "finger_high": None, "focus": 0},
        "text": {"colour_words": 0},
        "policy": dict.fromkeys(["proprioception", "quarter_turns", "withdraw_straight"], False),
        "data": {"skip_pauses": False},
        "augment": dict.fromkeys(
            ["delay_step", "stray", "stray_deg", "other_width", "missed_grasp", "decoy"], 0
        ),
    },
    3: {
        "policy": dict.fromkeys(["anchors", "faces", "keep_in_reach"], False),
        "augment": dict.fromkeys(["unwarped", "occlude", "other_mark"], 0),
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
        "policy": {"memory": False, "templates": False},
        "augment": {"fixed_start": True, "mess": 0, "mess_copies": 0, "relight": 0},
    },
}
_FUSED = {"cell": 0.008, "table_sigmas": 6}
# The defaults that each version changed, from and to.
_RETUNED_IN: dict[int, dict[tuple[str, str], tuple[int, int]]] = {
    5: {
        ("policy", "quarter_turns"): (True, False),
        ("loss", "world_samples"): (2, 0),
        ("train", "steps"): (3000, 4000),
        ("train", "batch_size"): (24, 16),
    }
}


def with_current_names(checkpoint: Checkpoint) -> Checkpoint:
    named = checkpoint.weights.items()
    return replace(
        checkpoint, weights={k.replace(".inheritance.", ".propagation."): v for k, v in named}
    )


def stored_config(checkpoint: Checkpoint) -> AgentConfig:
    if "world_model" in checkpoint.description:
        raise InputError(f"{checkpoint.path}: is a world model, and no policy")
    with reading(checkpoint.path, "its settings", KeyError, TypeError, ValueError):
        return _config_as_of(checkpoint, checkpoint.description["config"])


def config_to_resume(checkpoint: Checkpoint, config: AgentConfig) -> AgentConfig:
    """The command that began a run must also resume it, though its preset has changed since."""
    asked, stored = asdict(config), asdict(stored_config(checkpoint))
    for version, defaults in _RETUNED_IN.items():
        for (section, key), change in defaults.items():
            then, now = stored[section][key], asked[section][key]
            if version > checkpoint.version and (then, now) == change:
                asked[section][key] = then
    return _config_as_of(checkpoint, asked)


def config_to_start_from(checkpoint: Checkpoint, config: AgentConfig) -> AgentConfig:
    """Quarter turns shape the weights, and older runs have them without having asked."""
    turns = stored_config(checkpoint).policy.quarter_turns
    return replace(config, policy=replace(config.policy, quarter_turns=turns))


def _config_as_of(checkpoint: Checkpoint, values: Mapping[str, Any]) -> AgentConfig:
    """`values`, with everything switched off that is newer than the checkpoint's format."""
    if "mae" in checkpoint.description:
        raise InputError(f"{checkpoint.path}: is a model of `mae`, and no policy")
    newer = [keys for version, keys in _ADDED_IN.items() if version > checkpoint.version]
    merged: Any = OmegaConf.to_container(OmegaConf.merge(dict(values), *newer))
    if not merged["scene"]["cell"]:  # it saw every pixel as a Gaussian of its own
        merged["scene"] |= _FUSED
    return settings_from(AgentConfig, merged, checkpoint.path)

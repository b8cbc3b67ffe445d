"""Download the pretrained models that some checkpoints and presets name, for use offline.

    cache_models.py [CHECKPOINT | PRESET | key=value]...

The settings change one more copy of the default preset.
"""

import sys
from pathlib import Path

from agents.config import AgentConfig, load_config
from agents.language.encoder import TextEncoder
from agents.language.entailment import load_entailment
from agents.migration import stored_config
from maniegs.base.hub import load_frozen
from maniegs.training.checkpoint import read_checkpoint


def config_of(source: str) -> AgentConfig:
    path = Path(source)
    if path.is_dir() or path.suffix == ".safetensors":
        return stored_config(read_checkpoint(path))
    return load_config(source)


def main(arguments: list[str]) -> None:
    settings = [argument for argument in arguments if "=" in argument]
    configs = [config_of(argument) for argument in arguments if argument not in settings]
    for config in (*configs, load_config("cpu", settings)):
        TextEncoder(config.text)
        if config.text.entailment_model:
            load_entailment(config.text.entailment_model, config.text.entailment_revision)
        if config.loss.semantic:
            load_frozen(config.world.semantic_model, config.world.semantic_revision)


if __name__ == "__main__":
    main(sys.argv[1:])

"""Every setting of a recognition model. configs/mae/cpu.yaml explains each one."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import configs
from maniegs.base.presets import load_settings
from maniegs.base.settings import check_choice, check_range
from maniegs.gaussians.harmonics import MAX_DEGREE
from maniegs.training.config import TrainConfig

_BACKBONES = ("equivariant", "plain")


@dataclass(frozen=True)
class InputConfig:
    sh_degree: int
    splats: int
    groups: int
    group_size: int
    samplings: int

    def __post_init__(self) -> None:
        check_range(self, "input.", "sh_degree", 0, MAX_DEGREE)
        check_range(self, "input.", "splats group_size samplings", 1)
        check_range(self, "input.", "groups", 3)


@dataclass(frozen=True)
class ModelConfig:
    backbone: str
    scalars: int
    channels: int
    heads: int
    blocks: int
    decoder_blocks: int

    def __post_init__(self) -> None:
        check_choice(self, "model.", "backbone", _BACKBONES)
        check_range(self, "model.", "channels heads blocks decoder_blocks", 1)
        check_range(self, "model.", "scalars", 2)


@dataclass(frozen=True)
class DataConfig:
    labels: float
    validation: float
    balance: float
    stretch: float
    mirror: bool
    masked: float
    labelled_points: int

    def __post_init__(self) -> None:
        check_range(self, "data.", "labels validation balance stretch masked", 0, 1)
        check_range(self, "data.", "labelled_points", 1)


@dataclass(frozen=True)
class MaeConfig:
    seed: int
    input: InputConfig
    model: ModelConfig
    data: DataConfig
    train: TrainConfig

    def __post_init__(self) -> None:
        check_range(self, "", "seed", 0, 2**63 - 1)

    @property
    def visible_groups(self) -> int:
        """At least one is seen, and one is masked."""
        return min(max(round(self.input.groups * (1 - self.data.masked)), 1), self.input.groups - 1)


def load_config(name: str, overrides: Sequence[str] = ()) -> MaeConfig:
    """A preset or a YAML file, with `key=value` overrides."""
    return load_settings(MaeConfig, name, overrides, Path(configs.__file__).parent / "mae", "cpu")

"""Every setting of an agent and its training. The files in configs/ explain each one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import inf
from pathlib import Path
from typing import Any

import configs
from maniegs.base.errors import InputError
from maniegs.base.presets import load_settings, merged
from maniegs.base.settings import check_choice, check_range
from maniegs.encoder.config import EncoderConfig
from maniegs.perception.config import SceneConfig
from maniegs.training.config import TrainConfig
from maniegs.world_model.config import DynamicsConfig

_HEADS = ("votes", "discrete")
_FEWEST_RENDERED = 2  # samples of a batch, when there is no action to learn


@dataclass(frozen=True)
class WorldConfig:
    """Of the auxiliary heads."""

    scalars: int
    channels: int
    dynamics_blocks: int
    sh_degree: int
    views: int
    image_size: int
    semantic_model: str
    semantic_image_size: int
    semantic_features: int
    equivariant_dynamics: bool = True
    semantic_revision: str | None = None

    def __post_init__(self) -> None:
        check_range(self, "world.", "scalars channels views semantic_features", 1)
        check_range(self, "world.", "dynamics_blocks", 0)
        check_range(self, "world.", "sh_degree", 0, 2)
        check_range(self, "world.", "image_size semantic_image_size", 16, 4096)


@dataclass(frozen=True)
class TextConfig:
    model: str
    revision: str | None
    colour_words: int = 0
    colour_nouns: bool = True
    entailment_model: str | None = "cross-encoder/nli-deberta-v3-xsmall"
    entailment_revision: str | None = "a150876415327c80daeff35ca6f68f5ed8cf5c24"

    def __post_init__(self) -> None:
        check_range(self, "text.", "colour_words", 0, 100)


@dataclass(frozen=True)
class PolicyConfig:
    head: str
    latents: int
    latent_width: int
    depth: int
    heads: int
    max_steps: int
    proprioception: bool
    quarter_turns: bool
    anchors: bool
    faces: bool
    samplings: int
    clearance: float
    withdraw_straight: bool
    keep_in_reach: bool
    templates: bool = False
    done: bool = False
    in_hand: bool = True

    def __post_init__(self) -> None:
        check_choice(self, "policy.", "head", _HEADS)
        check_range(self, "policy.", "latents depth heads max_steps samplings", 1)
        check_range(self, "policy.", "latent_width", self.heads)
        check_range(self, "policy.", "clearance", -1, 1)
        for option in ("quarter_turns", "anchors", "faces"):  # these are the votes' alone
            object.__setattr__(self, option, getattr(self, option) and self.head == "votes")


@dataclass(frozen=True)
class DataConfig:
    start_every: int
    task_balance: float
    skip_pauses: bool
    demos: int = 0
    coarse_share: float = 0.0
    ending_share: float = 0.0

    def __post_init__(self) -> None:
        check_range(self, "data.", "start_every demos", 0)
        check_range(self, "data.", "task_balance coarse_share ending_share", 0, 1)


@dataclass(frozen=True)
class AugmentConfig:
    yaw_deg: float | None
    shift: list[float]
    hide_step: float
    delay_step: float
    rephrase: float
    rearrange: float
    repaint: float
    gripper_noise: float
    gripper_noise_deg: float
    stray: float
    stray_deg: float
    other_width: float
    missed_grasp: float
    recolour: float
    occlude: float
    other_view: float | None
    mess: float
    mess_copies: int | None
    relight: float

    def __post_init__(self) -> None:
        check_range(self, "augment.", "gripper_noise gripper_noise_deg stray stray_deg", 0)
        check_range(self, "augment.", "hide_step delay_step rephrase recolour", 0, 1)
        check_range(self, "augment.", "rearrange repaint other_width missed_grasp occlude", 0, 1)
        check_range(self, "augment.", "mess relight", 0, 1)
        for key, most in {"yaw_deg": inf, "other_view": 1, "mess_copies": 100}.items():
            if getattr(self, key) is not None:  # or the demos decide
                check_range(self, "augment.", key, 0, most)
        if len(self.shift) != 3 or not all(0 <= metres < inf for metres in self.shift):
            raise InputError(f"augment.shift must be x, y, z, each at least 0, not {self.shift}")


@dataclass(frozen=True)
class LossConfig:
    current_view: float
    future_view: float
    chamfer: float
    semantic: float
    future_after: int
    world_samples: int
    action: float = 1.0
    done: float = 1.0

    def __post_init__(self) -> None:
        check_range(self, "loss.", " ".join(vars(self)), 0)


@dataclass(frozen=True)
class AgentConfig:
    seed: int
    scene: SceneConfig
    encoder: EncoderConfig
    world: WorldConfig
    dynamics: DynamicsConfig
    text: TextConfig
    policy: PolicyConfig
    data: DataConfig
    augment: AugmentConfig
    loss: LossConfig
    train: TrainConfig

    def __post_init__(self) -> None:
        check_range(self, "", "seed", 0, 2**63 - 1)
        views = self.loss.current_view or self.loss.semantic or not self.loss.future_after
        if not (self.loss.action or (self.world_samples and views)):
            raise InputError("loss.action is 0, and no other loss acts from the first step")
        if self.policy.done and not (self.data.ending_share and self.loss.done):
            raise InputError("policy.done needs a data.ending_share and a loss.done above 0")

    @property
    def world_samples(self) -> int:
        """How many samples of each batch, the first ones, train the auxiliary heads."""
        loss = self.loss
        wanted = loss.current_view or loss.future_view or loss.chamfer or loss.semantic
        samples = loss.world_samples or (0 if loss.action else _FEWEST_RENDERED)
        return min(samples, self.train.batch_size) if wanted else 0


def load_config(name: str, overrides: Sequence[str] = ()) -> AgentConfig:
    """A preset or a YAML file, with `key=value` overrides."""
    presets = Path(configs.__file__).parent
    return load_settings(AgentConfig, name, overrides, presets, base="cpu", upgrade=upgraded)


def upgraded(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Settings that a release stored, without what has been removed or added since."""
    values = merged(stored)
    match values:
        case {"policy": {"memory": _} as policy}:
            del policy["memory"]
    match values:
        case {"scene": {"cell": 0} as scene}:  # each pixel was a Gaussian of its own
            scene |= {"cell": 0.008, "table_sigmas": 6}
    match values:
        case {"policy": dict() as policy, "data": dict() as data} if "done" not in policy:
            policy["done"], data["ending_share"] = False, 0
    match values:
        case {"augment": dict() as augment} if "rearrange" not in augment:
            for key in ("warp", "unwarped", "other_mark", "fixed_start", "decoy"):
                augment.pop(key, None)
            augment |= {"rearrange": 0, "repaint": 0}
    return values

"""Settings of the training loop. The files in configs/ explain each one."""

from dataclasses import dataclass

from maniegs.base.settings import check_choice, check_range

_CHOICES = {"optimizer": ("muon", "lamb", "adamw"), "schedule": ("trapezoid", "cosine")}


@dataclass(frozen=True)
class TrainConfig:
    steps: int  # 0 until the data has decided
    batch_size: int
    optimizer: str
    learning_rate: float
    weight_decay: float
    schedule: str
    warmup_steps: int
    max_gradient_norm: float
    mixed_precision: bool
    log_every: int
    checkpoint_every: int
    validate_every: int

    def __post_init__(self) -> None:
        check_range(self, "train.", "batch_size log_every checkpoint_every validate_every", 1)
        check_range(
            self, "train.", "steps learning_rate weight_decay warmup_steps max_gradient_norm", 0
        )
        for name, known in _CHOICES.items():
            check_choice(self, "train.", name, known)

"""Settings of the world model. The files in configs/ explain each one."""

from dataclasses import dataclass

from maniegs.base.settings import check_range


@dataclass(frozen=True)
class DynamicsConfig:
    steps: int
    counterfactuals: int
    finger_width: float
    finger_thickness: float

    def __post_init__(self) -> None:
        check_range(self, "dynamics.", "steps", 0)
        check_range(self, "dynamics.", "counterfactuals", 0, 100)
        check_range(self, "dynamics.", "finger_width finger_thickness", 0.001, 0.1)

"""Settings of the world model. configs/cpu.yaml explains each one."""

from dataclasses import dataclass

from maniegs.errors import InputError
from maniegs.geometry.kinematics import Link
from maniegs.settings import check_box, check_range


@dataclass(frozen=True)
class SceneConfig:
    cameras: list[str]
    workspace_low: list[float]
    workspace_high: list[float]
    table_height: float
    table_margin: float
    table_sigmas: float
    table_contrast: float
    hand_low: list[float]
    hand_high: list[float]
    finger_low: list[float] | None
    finger_high: list[float] | None
    arm: list[Link]
    tokens: int
    neighbours: int
    focus: float
    gaussians: int
    background: bool

    def __post_init__(self) -> None:
        if not self.cameras:
            raise InputError("scene.cameras must name at least one camera")
        check_box("scene.workspace", self.workspace_low, self.workspace_high)
        check_box("scene.hand", self.hand_low, self.hand_high)
        if self.finger_low is not None or self.finger_high is not None:
            check_box("scene.finger", self.finger_low or [], self.finger_high or [])
        check_range(self, "scene.", "tokens neighbours gaussians", 1)
        check_range(self, "scene.", "table_margin table_sigmas table_contrast focus", 0)


@dataclass(frozen=True)
class EncoderConfig:
    scalars: int
    channels: int
    heads: int
    blocks: int
    lift: bool = True

    def __post_init__(self) -> None:
        check_range(self, "encoder.", "scalars channels heads", 1)
        check_range(self, "encoder.", "blocks", 0)


@dataclass(frozen=True)
class WorldConfig:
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

    def __post_init__(self) -> None:
        check_range(self, "world.", "scalars channels views semantic_features", 1)
        check_range(self, "world.", "dynamics_blocks", 0)
        check_range(self, "world.", "sh_degree", 0, 2)
        check_range(self, "world.", "image_size semantic_image_size", 16, 4096)

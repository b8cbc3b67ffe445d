"""Settings of the auxiliary heads. The files in configs/ explain each one."""

from dataclasses import dataclass

from maniegs.base.settings import check_range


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
    semantic_revision: str | None = None

    def __post_init__(self) -> None:
        check_range(self, "world.", "scalars channels views semantic_features", 1)
        check_range(self, "world.", "dynamics_blocks", 0)
        check_range(self, "world.", "sh_degree", 0, 2)
        check_range(self, "world.", "image_size semantic_image_size", 16, 4096)

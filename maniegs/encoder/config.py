"""Settings of the encoder. The files in configs/ explain each one."""

from dataclasses import dataclass

from maniegs.base.settings import check_range


@dataclass(frozen=True)
class EncoderConfig:
    scalars: int
    channels: int
    heads: int
    blocks: int
    lift: bool = True
    tied_weights: bool = True
    vectors_only: bool = False

    def __post_init__(self) -> None:
        check_range(self, "encoder.", "scalars channels heads", 1)
        check_range(self, "encoder.", "blocks", 0)

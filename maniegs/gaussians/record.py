"""A set of 3D Gaussians and its rigid motions."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError
from maniegs.base.records import TensorRecord
from maniegs.gaussians import harmonics
from maniegs.geometry.rigid import matrix_to_wxyz, wxyz_product, wxyz_to_matrix

_TAILS: dict[str, list[tuple[int, ...]]] = {
    "means": [(3,)],
    "quats": [(4,)],
    "scales": [(3,)],
    "opacities": [()],
    "sh": [((degree + 1) ** 2, 3) for degree in range(harmonics.MAX_DEGREE + 1)],
}


@dataclass(frozen=True, eq=False)
class Gaussians(TensorRecord):
    """N Gaussians, or batches of them along leading axes."""

    means: Tensor  # [..., N, 3]
    quats: Tensor  # [..., N, 4], wxyz, of any length
    scales: Tensor  # [..., N, 3], standard deviations along the Gaussian's own axes
    opacities: Tensor  # [..., N], 0 to 1
    sh: Tensor  # [..., N, K, 3], K = 1, 4, 9 or 16

    def __post_init__(self) -> None:
        leading = tuple(self.means.shape[:-1])
        for name, tails in _TAILS.items():
            shapes = [leading + tail for tail in tails]
            if (shape := getattr(self, name).shape) not in shapes:
                expected = " or ".join(str(list(allowed)) for allowed in shapes)
                raise InputError(f"Gaussians: {name} has shape {list(shape)}, expected {expected}")

    def __len__(self) -> int:
        return len(self.means)

    def axes(self) -> Tensor:
        """Each Gaussian's own axes, as the columns of [..., N, 3, 3]."""
        return wxyz_to_matrix(self.quats)

    def usable(self) -> Tensor:
        """Which [..., N] hold only numbers and have a rotation, which a row of zeros has not."""
        vectors = self.means, self.quats, self.scales, self.sh.flatten(-2)
        total = self.opacities + sum(each.sum(-1) for each in vectors)
        return total.isfinite() & self.quats.any(-1)

    def transformed(self, rotation: Tensor | Array, translation: Tensor | Array) -> "Gaussians":
        """Turn by `rotation` [..., 3, 3], colours included, then add `translation` [..., 3]."""
        turn, shift = (
            torch.as_tensor(part, dtype=self.means.dtype, device=self.means.device)
            for part in (rotation, translation)
        )
        if turn.shape[-2:] != (3, 3) or shift.shape[-1:] != (3,):
            raise InputError(
                "a rigid motion is a 3x3 rotation and 3 translations, "
                f"not {list(turn.shape)} and {list(shift.shape)}"
            )
        return replace(
            self,
            means=self.means @ turn.mT + shift[..., None, :],
            quats=wxyz_product(matrix_to_wxyz(turn)[..., None, :], self.quats),
            sh=harmonics.rotate(self.sh, turn),
        )

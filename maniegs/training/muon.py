"""Muon (Jordan et al., 2024): momentum, orthogonalised, for weight matrices."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

from maniegs.training import processes

_MOMENTUM = 0.95
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
_ITERATIONS = 5
_ADAM_RMS = 0.2  # updates of this size let Muon share AdamW's learning rate


class Muon(torch.optim.Optimizer):
    """Works in the weights' own precision: torch's Muon uses bfloat16, which many CPUs emulate."""

    def __init__(self, matrices: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            by_shape = defaultdict(list)
            for matrix in group["params"]:
                if matrix.grad is not None:
                    by_shape[matrix.shape].append(matrix)
            stacks = [torch.stack([*map(self._lookahead, same)]) for same in by_shape.values()]
            for (shape, matrices), updates in zip(by_shape.items(), _updates(stacks), strict=True):
                for matrix, update in zip(matrices, updates, strict=True):
                    matrix.mul_(1 - group["lr"] * group["weight_decay"])
                    matrix.sub_(update, alpha=group["lr"] * _ADAM_RMS * max(shape) ** 0.5)

    def _lookahead(self, matrix: Tensor) -> Tensor:
        """Advance the momentum, and return Nesterov's direction."""
        assert matrix.grad is not None
        momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
        return matrix.grad.lerp(momentum.lerp_(matrix.grad, 1 - _MOMENTUM), _MOMENTUM)


def _updates(stacks: list[Tensor]) -> Sequence[Tensor]:
    """The stacks, orthogonalised. Processes have the same ones, so each does only its share."""
    by_size = sorted(range(len(stacks)), key=lambda index: stacks[index].numel())
    own = processes.share_of(by_size)
    return processes.all_summed(
        [_orthogonalised(s) if n in own else torch.zeros_like(s) for n, s in enumerate(stacks)]
    )


def _orthogonalised(matrices: Tensor) -> Tensor:
    """Bring the singular values of each matrix [n, rows, columns] near 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonalised(matrices.mT).mT
    linear, cubic, quintic = _NEWTON_SCHULZ
    matrices = matrices / torch.linalg.matrix_norm(matrices, keepdim=True).clamp(min=1e-7)
    for _ in range(_ITERATIONS):
        gram = matrices @ matrices.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=cubic, alpha=quintic)
        matrices = torch.baddbmm(matrices, polynomial, matrices, beta=linear)
    return matrices

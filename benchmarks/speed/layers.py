"""ReLN layers beside e3nn's over the same irreps, forward and backward."""

from collections.abc import Iterator, Sequence

import torch
from e3nn import nn as e3nn_nn
from e3nn import o3
from torch import Tensor, nn

from agents.config import load_config
from benchmarks.speed.timing import Ratio, medians
from maniegs.data.episode import Episode
from maniegs.equivariant.layers import ReLNBracket, ReLNLinear, ReLNReLU


class E3nnBlock(nn.Module):
    """Linear, a channel-wise tensor product over every path within 0e + 1e + 2e, and a gate."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        irreps = o3.Irreps(f"{channels}x0e + {channels}x1e + {channels}x2e")
        self.gate = e3nn_nn.Gate(
            irreps[:1], [nn.functional.silu], f"{2 * channels}x0e", [torch.sigmoid], irreps[1:]
        )
        paths = [
            (left, right, out, "uuu", True)
            for left in range(3)
            for right in range(3)
            for out in range(abs(left - right), min(2, left + right) + 1)
        ]
        self.left, self.right = o3.Linear(irreps, irreps), o3.Linear(irreps, irreps)
        self.product = o3.TensorProduct(irreps, irreps, irreps, paths)
        self.to_gate = o3.Linear(irreps, self.gate.irreps_in)

    def forward(self, features: Tensor) -> Tensor:
        return self.gate(self.to_gate(self.product(self.left(features), self.right(features))))


def measure(episodes: Sequence[Episode]) -> Iterator[Ratio]:
    config = load_config("cpu")
    rows, channels = config.train.batch_size * (config.scene.tokens + 1), config.encoder.channels
    reln = nn.Sequential(ReLNLinear(channels, channels), ReLNBracket(channels), ReLNReLU(channels))
    peer = E3nnBlock(channels)
    matrices = torch.randn(9, rows, channels, requires_grad=True)
    features = torch.randn(rows, 9 * channels, requires_grad=True)
    theirs, ours = medians(
        lambda: peer(features).square().sum().backward(),
        lambda: reln(matrices).square().sum().backward(),
        rounds=25,
    )
    yield Ratio("a block: e3nn / ReLN", theirs, ours, at_least=3)

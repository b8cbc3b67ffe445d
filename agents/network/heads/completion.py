"""Whether the request is fulfilled, from what the scene and the gripper show."""

import torch
from torch import Tensor, nn

from maniegs.equivariant.layers import mlp

_POOLS = 4
_PRIOR = -2.0  # log odds: most frames are not a task's last


class CompletionHead(nn.Module):
    """What tells may be one small patch, such as a lamp, so the tokens are pooled by attention."""

    def __init__(self, scalars: int) -> None:
        super().__init__()
        self.attention = nn.Linear(scalars, _POOLS)
        self.to_logit = mlp((_POOLS + 1) * scalars, scalars, 1)

    def forward(self, answers: Tensor) -> Tensor:
        """Log odds [B], from the tokens' answers [B, T, S], of which the gripper's is the last."""
        pooled = self.attention(answers).softmax(1).mT @ answers
        return self.to_logit(torch.cat([pooled.flatten(1), answers[:, -1]], -1))[:, 0] + _PRIOR

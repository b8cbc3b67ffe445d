"""Where a vote starts from: a token sits anywhere on its object, but a handle has one height."""

import torch
from torch import Tensor, nn

from maniegs.equivariant.layers import mlp
from maniegs.perception.frame import PatchScene

_HANDICAP = 2.0  # on the logits: at first each vote starts near its own token
_GAIN = 2.0  # a share must come close to 0 or 1 before it is right to a millimetre


class Anchors(nn.Module):
    """Takes the height from the token, the gripper or the base, and the rest from the first two."""

    def __init__(self, scalars: int) -> None:
        super().__init__()
        self.logits = mlp(scalars, scalars // 2, 3)

    def forward(self, answers: Tensor, places: Tensor, scene: PatchScene) -> Tensor:
        """Starts [B, T, 3] for the tokens at `places` [B, T, 3]."""
        level, heights = (_GAIN * self.logits(answers) - _HANDICAP).split([1, 2], -1)
        up = scene.up[:, None]
        ways = torch.stack([scene.gripper.position, scene.base], 1)[:, None] - places[:, :, None]
        rises = (ways * up[:, None]).sum(-1)
        shares = nn.functional.pad(heights, (0, 1)).softmax(-1)[..., :2]
        sideways = ways[:, :, 0] - rises[..., :1] * up
        return places + level.sigmoid() * sideways + (shares * rises).sum(-1, keepdim=True) * up

"""How well each patch matches the colours that a sentence names."""

import torch
from einops import rearrange
from torch import Tensor, nn

from maniegs.base.constants import constant
from maniegs.equivariant.layers import mlp
from maniegs.gaussians import harmonics
from maniegs.perception.frame import PatchScene

_TOLERANCES = (0.12, 0.25, 0.5)  # distances in the RGB cube


class ColourMatch(nn.Module):
    """Tells each token how well its patch matches the first, second, ... colour named."""

    def __init__(self, slots: int, scalars: int) -> None:
        super().__init__()
        self.to_scalars = mlp(3 * slots * len(_TOLERANCES), scalars, scalars)

    def forward(self, scene: PatchScene, colours: Tensor) -> Tensor:
        """Scalars [B, T, S] for the patches, from the named `colours` [B, slots, 3]."""
        rgb = rearrange(harmonics.to_rgb(scene.patches.sh), "b t k c -> b c k t").contiguous()
        misses = (rgb[:, None] - colours[..., None, None]).square().sum(2, keepdim=True)
        distances = (misses / constant(_TOLERANCES, misses)[:, None, None] ** 2).flatten(1, 2)
        matches = torch.exp(-distances.clamp(max=30))  # subnormal numbers are slow
        # The shaded side of a red thing looks maroon. Its top shows the true colour.
        upward = (scene.patches.axes()[..., 2] * scene.up[:, None, None]).sum(-1)
        on_top = matches * upward.relu().square().mT[:, None].contiguous()
        pooled = [matches.mean(2), on_top.mean(2), on_top.amax(2)]
        return self.to_scalars(3 * torch.cat(pooled, 1).mT)

"""The autoencoder, the classifier and the segmenter. They share a backbone's weights by name."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize

from maniegs.base.records import TensorRecord
from maniegs.equivariant.block import Tokens
from maniegs.equivariant.layers import mlp
from maniegs.gaussians.record import Gaussians
from maniegs.mae.config import MaeConfig
from maniegs.mae.groups import Groups
from maniegs.mae.networks.attributes import Attributes, rebuilding_losses
from maniegs.mae.networks.backbone import Backbone
from maniegs.mae.networks.equivariant import EquivariantBackbone
from maniegs.mae.networks.plain import PlainBackbone

_SMOOTHING = 0.1


@dataclass(frozen=True, eq=False)
class Batch(TensorRecord):
    groups: Groups
    queries: Gaussians  # [B, Q], the splats whose parts are asked for
    labels: Tensor  # [B, Q] of parts, or [B, 1] of classes


class Model(nn.Module):
    def __init__(self, config: MaeConfig) -> None:
        super().__init__()
        kind = PlainBackbone if config.model.backbone == "plain" else EquivariantBackbone
        self.backbone: Backbone = kind(config)

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        logits = self(batch.groups, batch.queries).flatten(0, 1)
        return {"total": cross_entropy(logits, batch.labels.flatten(), label_smoothing=_SMOOTHING)}


class Autoencoder(Model):
    def __init__(self, config: MaeConfig, labels: int = 0) -> None:
        super().__init__(config)
        self.visible = config.visible_groups
        self.decoder = self.backbone.new_blocks(config.model.decoder_blocks)
        self.projector = self.backbone.new_projector()

    def forward(self, groups: Groups) -> Attributes:
        """The masked groups, which are the last ones."""
        tokens = self.backbone.embed(groups, self.visible)
        seen, masked = slice(self.visible), slice(self.visible, None)
        encoded = _joined(self.backbone.blocks(_groups(tokens, seen)), _groups(tokens, masked))
        return self.projector(_groups(self.decoder(encoded), masked))

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        true = Attributes.of(batch.groups.patches[:, self.visible :])
        return rebuilding_losses(self(batch.groups), true)


class Classifier(Model):
    def __init__(self, config: MaeConfig, labels: int) -> None:
        super().__init__(config)
        self.head = mlp(2 * config.model.scalars, config.model.scalars, labels)

    def forward(self, groups: Groups, queries: Gaussians) -> Tensor:
        """Logits [B, 1, classes]."""
        return self.head(_pooled(self.backbone(groups)))


class Segmenter(Model):
    def __init__(self, config: MaeConfig, labels: int) -> None:
        super().__init__(config)
        width = config.model.scalars
        self.whole = nn.Linear(2 * width, width)
        self.own = mlp(self.backbone.splat_features, width, width)
        self.head = nn.Sequential(nn.SiLU(), mlp(width, width, labels))

    def forward(self, groups: Groups, queries: Gaussians) -> Tensor:
        """Logits [B, Q, parts]."""
        features = self.backbone(groups)
        gaps = torch.cdist(
            queries.means, groups.centres, compute_mode="donot_use_mm_for_euclid_dist"
        )
        shares = normalize((gaps.square() + 1e-3) ** -2, p=1, dim=-1)
        own = self.own(self.backbone.describe(queries, shares @ groups.centres, groups))
        return self.head(own + shares @ features + self.whole(_pooled(features)))


MODELS = {"pretrain": Autoencoder, "classify": Classifier, "segment": Segmenter}


def _pooled(features: Tensor) -> Tensor:
    return torch.cat([features.amax(1), features.mean(1)], -1)[:, None]


def _groups(tokens: Tokens, part: slice) -> Tokens:
    return Tokens(
        tokens.scalars[:, part], tokens.channels[:, :, part], tokens.positions[:, part], tokens.up
    )


def _joined(first: Tokens, second: Tokens) -> Tokens:
    return replace(
        first,
        scalars=torch.cat([first.scalars, second.scalars], 1),
        channels=torch.cat([first.channels, second.channels], 2),
        positions=torch.cat([first.positions, second.positions], 1),
    )

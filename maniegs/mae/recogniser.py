"""A model with its settings and the names of its labels: from splats to probabilities."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from maniegs.base.errors import InputError
from maniegs.base.presets import settings_from
from maniegs.gaussians.record import Gaussians
from maniegs.mae.config import MaeConfig
from maniegs.mae.data.prepared import Prepared
from maniegs.mae.data.shape import Shape
from maniegs.mae.groups import Groups, grouped
from maniegs.mae.networks.models import MODELS, Model
from maniegs.training.checkpoint import read_trained

_QUERIES_AT_ONCE = 8192


@dataclass(frozen=True, eq=False)
class Recogniser:
    task: str  # pretrain, classify or segment
    config: MaeConfig
    categories: dict[str, list[int]]  # the labels of each: its own number, or those of its parts
    model: Model

    @classmethod
    def untrained(
        cls, task: str, config: MaeConfig, categories: dict[str, list[int]], device: torch.device
    ) -> "Recogniser":
        labels = 1 + max((max(own) for own in categories.values()), default=0)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(config.seed)
            return cls(task, config, categories, MODELS[task](config, labels).to(device))

    @classmethod
    def load(cls, run: Path, device: torch.device) -> "Recogniser":
        checkpoint = read_trained(run)
        stored = checkpoint.description
        if stored.get("mae") not in MODELS:
            raise InputError(f"{checkpoint.path}: is a policy, and no model of `mae`")
        config = settings_from(MaeConfig, stored["config"], checkpoint.path)
        recogniser = cls.untrained(stored["mae"], config, stored["categories"], device)
        checkpoint.load_into(recogniser.model)
        return recogniser

    @property
    def device(self) -> torch.device:
        return next(self.model.parameters()).device

    def labels(self, shape: Shape, prepared: Prepared) -> Tensor:
        if self.task == "segment":
            return prepared.parts
        return torch.tensor(self.categories.get(shape.category, [0]))

    @torch.no_grad()
    def probabilities(self, sample: Gaussians, queries: Gaussians) -> Tensor:
        """[1, classes] or [queries, parts], on the CPU, as the mean over several groupings."""
        settings, rng = self.config.input, np.random.default_rng(0)
        groups = Groups.stack([grouped(sample, settings, rng) for _ in range(settings.samplings)])
        shares = []
        for start in range(0, max(len(queries), 1), _QUERIES_AT_ONCE):
            some = Gaussians.stack([queries[start : start + _QUERIES_AT_ONCE]] * settings.samplings)
            logits = self.model(groups.to(self.device), some.to(self.device))
            shares.append(logits.softmax(-1).mean(0).cpu())
        return torch.cat(shares)

    def parts_within(self, category: str, probabilities: Tensor) -> Tensor:
        allowed = torch.tensor(self.categories[category])
        return allowed[probabilities[:, allowed].argmax(1)]

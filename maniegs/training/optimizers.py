"""A model's optimisers and their schedule, with state that a checkpoint can hold."""

import math
from collections import defaultdict

import torch
from torch import Tensor, nn

from maniegs.training.config import TrainConfig
from maniegs.training.muon import Muon

_WIDE = 32  # narrower layers read or write places and rotations
_TRAPEZOID_DECAY = 0.6  # the last share of the run, over which the rate falls


def learning_rate(step: int, config: TrainConfig) -> float:
    progress = step / config.steps
    if config.schedule == "cosine":
        share = (1 + math.cos(math.pi * progress)) / 2
    else:
        share = min(1, (1 - progress) / _TRAPEZOID_DECAY)
    return config.learning_rate * share * min(1, (step + 1) / max(1, config.warmup_steps))


class Optimizers:
    def __init__(self, model: nn.Module, config: TrainConfig) -> None:
        self.config = config
        self.members = _build(model, config)

    def step(self, step: int) -> None:
        for optimizer in self.members:
            for group in optimizer.param_groups:
                group["lr"] = learning_rate(step, self.config)
            optimizer.step()

    def state(self) -> dict[str, Tensor]:
        return {
            f"{member}.{parameter}.{name}": value
            for member, optimizer in enumerate(self.members)
            for parameter, values in optimizer.state_dict()["state"].items()
            for name, value in values.items()
        }

    def restore(self, tensors: dict[str, Tensor], step: int) -> None:
        """Take up `state()` as it was after `step` steps."""
        states: list[dict[int, dict[str, Tensor]]] = [defaultdict(dict) for _ in self.members]
        for key, value in tensors.items():
            member, parameter, name = key.split(".")
            states[int(member)][int(parameter)][name] = value
        for optimizer, state in zip(self.members, states, strict=True):
            groups = optimizer.state_dict()["param_groups"]
            for group in groups:
                group["step"] = step  # LAMB counts its steps here, not in its state
            optimizer.load_state_dict({"state": dict(state), "param_groups": groups})


def wide_layers(model: nn.Module) -> list[nn.Linear]:
    linear = (layer for layer in model.modules() if isinstance(layer, nn.Linear))
    return [layer for layer in linear if min(layer.weight.shape) >= _WIDE]


def _build(model: nn.Module, config: TrainConfig) -> list[torch.optim.Optimizer]:
    rate, decay = config.learning_rate, config.weight_decay
    if config.optimizer == "lamb":
        from pytorch_optimizer import Lamb  # slow to import, and only one preset needs it

        return [Lamb(model.parameters(), lr=rate, weight_decay=decay, grad_averaging=True)]
    if config.optimizer == "adamw":
        return [torch.optim.AdamW(model.parameters(), rate, weight_decay=decay, fused=True)]
    matrices = [layer.weight for layer in wide_layers(model)]
    taken = set(matrices)
    others = [parameter for parameter in model.parameters() if parameter not in taken]
    adam = torch.optim.AdamW(others, rate, weight_decay=decay / 10, fused=True)
    return [Muon(matrices, rate, decay), adam] if matrices else [adam]

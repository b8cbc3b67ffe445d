"""Templates in a checkpoint: their points among its arrays, and the rest in its description."""

import lzma
from collections.abc import Sequence
from dataclasses import fields
from typing import Any

import numpy as np
import torch
from torch import Tensor

from agents.templates.template import GRAIN, Template
from maniegs.base.errors import reading
from maniegs.training.checkpoint import Checkpoint

_POINTS, _MATRICES = ("core", "fringe"), ("rotation", "error")
_RENAMED = {"usual_misfit": "usual_residual", "usual_lead": "usual_margin"}  # since format 5


def stored_templates(
    templates: Sequence[Template],
) -> tuple[list[dict[str, Any]], dict[str, Tensor]]:
    described = [
        {field.name: getattr(each, field.name) for field in fields(each)}
        | {name: getattr(each, name).tolist() for name in _MATRICES}
        | {name: len(getattr(each, name)) for name in _POINTS}
        for each in templates
    ]
    points = np.concatenate(
        [np.zeros((0, 3)), *(getattr(t, n) for t in templates for n in _POINTS)]
    )
    steps = np.diff(np.rint(points / GRAIN), axis=0, prepend=0).astype("<i2")
    packed = bytearray(lzma.compress(steps.T.tobytes()))
    return described, {"templates": torch.frombuffer(packed, dtype=torch.uint8)}


def restored_templates(
    described: list[dict[str, Any]], arrays: dict[str, Tensor]
) -> list[Template]:
    if not described:
        return []
    steps = np.frombuffer(lzma.decompress(arrays["templates"].numpy().tobytes()), "<i2")
    ends = np.cumsum([each[name] for each in described for name in _POINTS])
    parts = iter(np.split(steps.reshape(3, ends[-1]).T.cumsum(0) * GRAIN, ends))
    templates = []
    for each in described:
        matrices: dict[str, Any] = {name: np.array(each[name], float) for name in _MATRICES}
        points: dict[str, Any] = {name: next(parts) for name in _POINTS}
        named = {_RENAMED.get(key, key): value for key, value in each.items()}
        templates.append(Template(**named | matrices | points))
    return templates


def read_templates(checkpoint: Checkpoint) -> list[Template]:
    with reading(checkpoint.path, "the templates", KeyError, TypeError, ValueError, lzma.LZMAError):
        return restored_templates(checkpoint.description.get("templates", []), checkpoint.arrays)

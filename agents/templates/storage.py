"""The templates of checkpoints of formats 5 and 6: points among the arrays, the rest described."""

import lzma
from typing import Any

import numpy as np
from torch import Tensor

from agents.templates.template import GRAIN, Template
from maniegs.base.errors import reading
from maniegs.training.checkpoint import Checkpoint

_POINTS, _MATRICES = ("core", "fringe"), ("rotation", "error")
_RENAMED = {"usual_misfit": "usual_residual", "usual_lead": "usual_margin"}  # since format 5


def _restored(described: list[dict[str, Any]], arrays: dict[str, Tensor]) -> list[Template]:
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
        return _restored(checkpoint.description.get("templates", []), checkpoint.arrays)

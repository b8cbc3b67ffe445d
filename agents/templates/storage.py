"""Templates in a checkpoint: their points among its arrays, and the rest in its description."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from agents.templates.template import Template
from maniegs.base.errors import reading
from maniegs.training.checkpoint import Checkpoint

_POINTS = ("core", "fringe")


def stored_templates(
    templates: Sequence[Template],
) -> tuple[list[dict[str, Any]], dict[str, Tensor]]:
    described = [
        {
            "requests": each.requests,
            "was_open": each.was_open,
            "opens": each.opens,
            "rotation": each.rotation.tolist(),
            "error": each.error.tolist(),
            "usual_misfit": each.usual_misfit,
        }
        for each in templates
    ]
    # Half precision keeps these points to a tenth of a millimetre.
    arrays = {
        f"templates.{number}.{name}": torch.tensor(getattr(each, name)).half()
        for number, each in enumerate(templates)
        for name in _POINTS
    }
    return described, arrays


def read_templates(checkpoint: Checkpoint) -> list[Template]:
    templates = []
    with reading(checkpoint.path, "the templates", KeyError, TypeError, ValueError):
        for number, each in enumerate(checkpoint.description.get("templates", [])):
            small = {name: np.array(each[name], float) for name in ("rotation", "error")}
            points = {
                n: checkpoint.arrays[f"templates.{number}.{n}"].double().numpy() for n in _POINTS
            }
            templates.append(Template(**(each | small | points)))
    return templates

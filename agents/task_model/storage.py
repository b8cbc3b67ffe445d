"""Task models in a checkpoint: compressed JSON, among its arrays."""

import json
import lzma
from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from agents.motions.motion import Motion
from agents.task_model.landmark import Landmark
from agents.task_model.model import Anchor, Blend, Outcome, Step, TaskModel, Trace
from maniegs.base.errors import reading
from maniegs.scene.matching import Probes
from maniegs.training.checkpoint import Checkpoint

_KEY = "task_models"
_RECORDS = {
    r.__name__: r
    for r in (TaskModel, Landmark, Probes, Trace, Anchor, Step, Blend, Outcome, Motion)
}
_UNIT = 1e-5  # of which stored numbers are multiples
_PRESET = 1  # of lzma: higher ones take seconds, and gain a tenth


def stored_task_models(models: Sequence[TaskModel]) -> dict[str, Tensor]:
    text = json.dumps(list(models), default=_as_json, separators=(",", ":"))
    packed = bytearray(lzma.compress(text.encode(), preset=_PRESET))
    return {_KEY: torch.frombuffer(packed, dtype=torch.uint8)}


def restored_task_models(arrays: Mapping[str, Tensor]) -> list[TaskModel]:
    if _KEY not in arrays:
        return []
    return list(json.loads(lzma.decompress(arrays[_KEY].numpy().tobytes()), object_hook=_from_json))


def read_task_models(checkpoint: Checkpoint) -> list[TaskModel]:
    faults = KeyError, TypeError, ValueError, lzma.LZMAError
    with reading(checkpoint.path, "the task models", *faults):
        return restored_task_models(checkpoint.arrays)


def _as_json(value: Any) -> Any:
    """An array is stored by columns, as the differences between rows, which compress well."""
    if is_dataclass(value):
        return {"record": type(value).__name__} | {
            f.name: getattr(value, f.name) for f in fields(value)
        }
    if not np.ndim(value):
        return value.item()
    whole = np.rint(value / _UNIT if value.dtype.kind == "f" else value).astype(np.int64)
    steps = np.diff(whole, axis=0, prepend=0).ravel("F").tolist()
    return {"kind": value.dtype.kind, "shape": value.shape, "steps": steps}


def _from_json(stored: dict[str, Any]) -> Any:
    if "record" in stored:
        return _RECORDS[stored.pop("record")](**stored)
    whole = np.array(stored["steps"], np.int64).reshape(stored["shape"], order="F").cumsum(0)
    whole = np.ascontiguousarray(whole)  # the layout that the kernels are compiled for
    return {"f": whole * _UNIT, "i": whole, "b": whole > 0}[stored["kind"]]

"""Motions in a checkpoint: compressed JSON, among its arrays."""

import json
import lzma
from collections.abc import Iterable, Mapping

import torch
from torch import Tensor

from agents.motions.motion import Motion
from maniegs.base.errors import reading
from maniegs.training.checkpoint import Checkpoint


def stored_motions(motions: Iterable[Motion]) -> dict[str, Tensor]:
    packed = lzma.compress(json.dumps([each.as_json() for each in motions]).encode())
    return {"motions": torch.frombuffer(bytearray(packed), dtype=torch.uint8)}


def restored_motions(arrays: Mapping[str, Tensor]) -> list[Motion]:
    if "motions" not in arrays:
        return []
    stored = json.loads(lzma.decompress(arrays["motions"].numpy().tobytes()))
    return [Motion.from_json(each) for each in stored]


def read_motions(checkpoint: Checkpoint) -> list[Motion]:
    with reading(checkpoint.path, "the motions", KeyError, TypeError, ValueError, lzma.LZMAError):
        return restored_motions(checkpoint.arrays)

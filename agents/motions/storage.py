"""The motions of a checkpoint of format 6: compressed JSON, among its arrays."""

import json
import lzma

import numpy as np

from agents.motions.motion import Motion
from maniegs.base.errors import reading
from maniegs.training.checkpoint import Checkpoint


def read_motions(checkpoint: Checkpoint) -> list[Motion]:
    if "motions" not in checkpoint.arrays:
        return []
    with reading(checkpoint.path, "the motions", KeyError, TypeError, ValueError, lzma.LZMAError):
        stored = json.loads(lzma.decompress(checkpoint.arrays["motions"].numpy().tobytes()))
        return [
            Motion(**each | {name: np.array(each[name], float) for name in ("path", "reached")})
            for each in stored
        ]

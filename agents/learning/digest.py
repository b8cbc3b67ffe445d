"""A digest of a dataset's content, by which a run knows the data that it was begun on."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import fields
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from maniegs.base.arrays import Array
from maniegs.base.console import track
from maniegs.base.errors import InputError
from maniegs.data.episode import Episode
from maniegs.training.cache import Cache, code_digest, file_stamps, read_entry


def data_digest(episodes: Sequence[Episode], store: Cache) -> str:
    """Changes with all that training reads, but not when files are moved, copied or touched."""
    digest = hashlib.sha256()
    for episode in track(episodes, "Checking the data"):
        digest.update(repr((episode.task, episode.instructions, episode.keyframes)).encode())
        for field in fields(episode):
            if isinstance(values := getattr(episode, field.name), np.ndarray):
                digest.update(field.name.encode() + _content(values))
        source = Path(episode.source)
        inputs = "views", code_digest(__name__), str(source.resolve()), list(file_stamps(source))
        entry = store.entry(inputs, partial(_views_digest, episode))
        digest.update(read_entry(entry)["digest"].numpy().tobytes())
    return digest.hexdigest()[:16]


def _views_digest(episode: Episode) -> dict[str, Tensor]:
    digest, source = hashlib.sha256(), Path(episode.source)
    if source.is_dir():  # RLBench's thousands of images would take minutes to decode
        patterns = "low_dim_obs.pkl", "[!.]*_rgb/*", "[!.]*_depth/*", "nerf_data/*/*/*"
        for path in sorted(path for pattern in patterns for path in source.glob(pattern)):
            if path.suffix in (".pkl", ".png", ".txt") and not path.name.startswith("."):
                digest.update(path.relative_to(source).as_posix().encode() + path.read_bytes())
    else:
        for camera, frames in episode.views.items():
            for frame, load in frames.items():
                with suppress(InputError):  # training reports a damaged view, if it needs it
                    arrays = b"".join(_content(np.asarray(part)) for part in load().values())
                    digest.update(f"{camera} {frame}".encode() + arrays)
    return {"digest": torch.tensor(list(digest.digest()), dtype=torch.uint8)}


def _content(values: Array) -> bytes:
    return repr((values.shape, values.dtype.str)).encode() + values.tobytes()

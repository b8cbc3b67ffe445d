"""Labelling a user's own file."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from matplotlib import colormaps

from maniegs.base.errors import InputError, unknown_name
from maniegs.gaussians import harmonics
from maniegs.gaussians.ply import near_origin, write_ply
from maniegs.gaussians.points import read_splats_or_points
from maniegs.mae.groups import normalised, spread
from maniegs.mae.recogniser import Recogniser


def label(
    run: Path, file: Path, category: str | None, out: Path | None, device: torch.device
) -> dict[str, Any]:
    """The file's class and, from a segmenter, each splat's part: -1 if it is unusable."""
    recogniser = Recogniser.load(run, device)
    if recogniser.task == "pretrain":
        raise InputError(f"{run}: is only pretrained; run `mae classify` or `mae segment` first")
    if recogniser.task == "classify" and (out or category):
        raise InputError(f"{run}: is a classifier; --out and --category need a segmenter")
    if category is not None and category not in recogniser.categories:
        raise unknown_name("category", category, recogniser.categories)
    splats, settings = read_splats_or_points(file), recogniser.config.input
    if not (kept := splats.usable()).any():
        raise InputError(f"{file}: holds no splats")
    sample = spread(centred := near_origin(splats[kept]), settings.splats)
    queries = centred if recogniser.task == "segment" else sample[:0]
    shares = recogniser.probabilities(
        *(normalised(each, sample, settings.sh_degree) for each in (sample, queries))
    )
    chances = {
        name: shares[:, own].sum(1).mean().item() for name, own in recogniser.categories.items()
    }
    category = category or max(chances, key=chances.__getitem__)
    answer = {"class": category, "probabilities": chances}
    if recogniser.task == "classify":
        return answer
    parts = torch.full((len(splats),), -1)
    parts[kept] = recogniser.parts_within(category, shares)
    if out is not None:
        colours = torch.tensor(colormaps["tab10"](parts.numpy() % 10)[:, :3])
        write_ply(out, replace(splats, sh=harmonics.from_rgb(colours))[kept])
    return answer | {"parts": parts.tolist()}

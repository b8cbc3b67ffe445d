"""Masked, rebuilt and true objects, side by side."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from matplotlib.figure import Figure

from maniegs.base.files import write_figure
from maniegs.gaussians import harmonics
from maniegs.gaussians.record import Gaussians
from maniegs.geometry.camera import Camera
from maniegs.mae.groups import grouped
from maniegs.mae.recogniser import Recogniser
from maniegs.splats.viewing import orbit, picture

_SIDE = 256  # pixels


@torch.no_grad()
def draw_rebuilding(path: Path, autoencoder: Recogniser, samples: list[Gaussians]) -> None:
    config, rng = autoencoder.config, np.random.default_rng(0)
    figure = Figure(figsize=(7.5, 2.5 * len(samples)), layout="constrained")
    for row, sample in zip(figure.subplots(len(samples), 3, squeeze=False), samples, strict=True):
        groups = grouped(sample, config.input, rng)[None]
        guesses = autoencoder.model(groups.to(autoencoder.device)).to("cpu")
        seen = groups.patches[0, : config.visible_groups]
        rebuilt = guesses.as_patches(groups.centres[:, config.visible_groups :])[0]
        panels = {
            "masked": seen,
            "rebuilt": Gaussians.concatenate([seen, rebuilt]),
            "true": groups.patches[0],
        }
        (camera,) = orbit(sample, "z", _SIDE, 1)
        for axes, (title, patches) in zip(row, panels.items(), strict=True):
            splats = patches.map(lambda tensor: tensor.flatten(0, 1))
            axes.imshow(picture(_shaded(splats, camera), camera))
            axes.set(title=title, xticks=[], yticks=[])
    write_figure(path, figure)


def _shaded(splats: Gaussians, camera: Camera) -> Gaussians:
    """Objects with no colour of their own would be bare outlines."""
    thinnest = splats.scales.argmin(1)[:, None, None]
    normals = splats.axes().take_along_dim(thinnest, 2)[..., 0]
    light = 0.35 + 0.75 * (normals @ camera.camera_to_world[:3, 1]).abs()
    return replace(splats, sh=harmonics.from_rgb(harmonics.to_rgb(splats.sh) * light[:, None]))

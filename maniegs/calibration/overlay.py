"""The robot's model, drawn over some of a camera's images."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from maniegs.base.arrays import Array
from maniegs.base.files import write_figure
from maniegs.calibration.fitting import Shot, thinned
from maniegs.demos.importing.state import Surface
from maniegs.geometry.depth import project

_SHOWN, _POINTS = 3, 2500


def write_overlay(
    folder: Path, name: str, shots: Sequence[Shot], surfaces: Sequence[Surface], pose: Array
) -> Path:
    height, width = shots[0].depth.shape
    figure = Figure(figsize=(5 * _SHOWN, 0.5 + 5 * height / width), layout="constrained")
    figure.suptitle(f"Camera '{name}', with the URDF's links in green", parse_math=False)
    for axes, place in zip(
        figure.subplots(1, _SHOWN), np.linspace(0.15, 0.85, _SHOWN), strict=True
    ):
        shot = shots[int(place * len(shots))]
        points = thinned(shot.visible(shot.robot(surfaces), pose)[0], _POINTS)
        axes.imshow(shot.rgb)
        axes.plot(
            *project(points, shot.intrinsics, shot.mount @ pose).T, ".", c="lime", ms=1.5, alpha=0.6
        )
        axes.set_axis_off()
    folder.mkdir(parents=True, exist_ok=True)
    write_figure(path := folder / (re.sub(r"[^\w-]", "_", name) + ".png"), figure)
    return path

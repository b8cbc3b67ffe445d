"""A task model, drawn: each thing that it follows, with the demos' targets around it."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from agents.task_model.model import TaskModel
from agents.task_model.stages import Stage

_MOST_POINTS, _FINGERS = 1500, 0.02  # and metres from the middle
_VIEWS = {"from above": (0, 1), "from the side": (0, 2)}


def figure_of(model: TaskModel, stages: Sequence[Stage]) -> Figure:
    shown = [(n, s) for n, s in enumerate(stages, 1) if s.is_precise or n == len(stages)]
    figure = Figure(figsize=(max(6, 3 * len(shown)), 6.2), dpi=70)
    figure.suptitle(
        f"“{model.sentence}”\nEach bar joins one demo's fingertips, in its mode's colour. In cm.",
        parse_math=False,
    )
    figure.subplots_adjust(0.08, 0.06, 0.98, 0.84, 0.3, 0.3)
    for column, (number, stage) in zip(
        figure.subplots(2, len(shown), squeeze=False).T, shown, strict=True
    ):
        frame = "the base" if stage.landmark is None else f"thing {stage.landmark + 1}"
        for axes, (view, plane) in zip(column, _VIEWS.items(), strict=True):
            _draw(axes, model, stage, list(plane))
            axes.set_title(f"step {number}, {frame}, {view}", fontsize=10)
    return figure


def _draw(axes: Axes, model: TaskModel, stage: Stage, plane: list[int]) -> None:
    if stage.landmark is not None:
        landmark = model.landmarks[stage.landmark]
        core = landmark.core[:: 1 + len(landmark.core) // _MOST_POINTS]
        axes.plot(*100 * core[:, plane].T, ".", color="0.6", markersize=2)
    for target, mode in zip(stage.targets, stage.modes, strict=True):
        tips = 100 * (target[:3, 3] + np.outer([-1, 1], _FINGERS * target[:3, 1]))[:, plane]
        axes.plot(*tips.T, color=f"C{mode % 10}", marker="o", markevery=[1], markersize=4)
    axes.set_aspect("equal", "datalim")

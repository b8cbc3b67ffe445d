"""What `train` says that it has learned: a table and a picture of each request, and advice."""

import re
from collections.abc import Iterator, Sequence
from math import isinf
from pathlib import Path

import numpy as np

from agents.learning.summary_picture import figure_of
from agents.task_model.model import TaskModel
from agents.task_model.stages import Stage, stages_of
from maniegs.base.files import write_figure, write_text
from maniegs.base.tables import format_table

_FOLDER = "learned"
_PRECISE, _UNMOVED = 0.015, 0.02  # metres
_HEADER = ("step", "does", "in the frame of", "left-out error", "demos in each mode")


def write_summary(models: Sequence[TaskModel], run: Path) -> str:
    """Into the run's folder. Returns the text."""
    (folder := run / _FOLDER).mkdir(exist_ok=True)
    parts = []
    for number, model in enumerate(models, 1):
        stages = list(stages_of(model))
        picture = (
            folder / f"{number:02}-{re.sub('[^a-z0-9]+', '-', model.sentence.lower())[:40]}.png"
        )
        write_figure(picture, figure_of(model, stages))
        rows = [_row(step, stage) for step, stage in enumerate(stages, 1)]
        count = f"{len(model.traces)} demos" if len(model.traces) > 1 else "one demo"
        title = f'"{model.sentence}", from {count}. See {picture}'
        parts.append("\n".join([title, format_table(_HEADER, rows, 3), *advice(model, stages)]))
    write_text(folder / "summary.txt", (text := "\n\n".join(parts)) + "\n")
    return text


def advice(model: TaskModel, stages: Sequence[Stage]) -> Iterator[str]:
    if len(model.traces) == 1:
        yield "One demo cannot show what each step follows. Record more, with the things elsewhere."
        return
    if not model.leads:
        yield "Most steps follow no thing that was found, so the network chooses them."
    for number, stage in enumerate(stages, 1):
        error, lone = stage.error or 0, stage.mode_sizes.count(1)
        if isinf(error) and (number == 1 or stages[number - 2].landmark != stage.landmark):
            yield (
                f"Step {number}: {_frame(stage)} was not found in a left-out demo. Record it from "
                "more sides, or add a camera."
            )
        elif stage.is_precise and (_PRECISE < error < np.inf or 2 * lone > len(stage.steps)):
            yield (
                f"The demos disagree on step {number}, where the gripper {_deed(stage)}: they do "
                f"it in {len(stage.mode_sizes)} ways. If it must be exact, record it alike."
            )
    for landmark in dict.fromkeys(stage.landmark for stage in stages):
        places = [a.placement for t in model.traces for a in t.anchors if a.landmark == landmark]
        if landmark is not None and np.ptp(places, axis=0)[:3].max() < _UNMOVED:
            yield f"Thing {landmark + 1} is in one place in every demo. If it can move, move it."
    if partial := [trace.name for trace in model.traces if trace.is_partial]:
        yield f"These begin in the middle of the task, and serve from there: {', '.join(partial)}."


def _row(number: int, stage: Stage) -> list[object]:
    error = stage.error
    shown = "" if error is None else "not found" if isinf(error) else f"{1000 * error:.0f} mm"
    modes = " + ".join(map(str, stage.mode_sizes)) if stage.is_precise else ""
    return [number, _deed(stage), _frame(stage), shown, modes]


def _deed(stage: Stage) -> str:
    motion, held = stage.steps[0].motion, stage.steps[0].held
    if motion.grips:
        return "opens" if motion.opens else "closes"
    return "carries" if held else "presses" if motion.arriving and not motion.opens else "moves"


def _frame(stage: Stage) -> str:
    name = "the base" if stage.landmark is None else f"thing {stage.landmark + 1}"
    frame = stage.steps[0].frame
    if frame.faces:
        return f"{name}, facing another"
    return f"{name}, in part" if frame.level or frame.height else name

"""Accuracy and mIoU on objects as they are stored, and under random rigid motions."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any

import numpy as np
import torch
from scipy.spatial.transform import Rotation
from torch import Tensor

from maniegs.base.console import track
from maniegs.base.tables import format_table
from maniegs.gaussians.record import Gaussians
from maniegs.mae.data.prepared import Prepared
from maniegs.mae.data.shape import Shape
from maniegs.mae.groups import normalised
from maniegs.mae.recogniser import Recogniser
from maniegs.reporting.intervals import wilson_interval

_COLUMNS = {
    "canonical": "trained and tested as stored",
    "tested_moved": "trained as stored, tested moved",
    "trained_moved": "trained and tested moved",
}


def three_columns(
    canonical: Recogniser,
    trained_moved: Recogniser | None,
    shapes: Sequence[Shape],
    prepare: Callable[[Shape], Prepared],
) -> dict[str, Any]:
    """In percent. With no model trained on moved objects, the canonical one stands for it."""
    still, moved = (_predictions(canonical, shapes, prepare, moving) for moving in (False, True))
    last = moved if trained_moved is None else _predictions(trained_moved, shapes, prepare, True)
    truths = [canonical.labels(shape, prepare(shape)) for shape in shapes]
    columns = zip(_COLUMNS, (still, moved, last), strict=True)
    return {
        "metric": "miou" if canonical.task == "segment" else "accuracy",
        "objects": len(shapes),
        **{name: _score(canonical, shapes, guesses, truths) for name, guesses in columns},
        "same_when_moved": 100 * (torch.cat(still) == torch.cat(moved)).double().mean().item(),
        "retrained": trained_moved is not None,
    }


def score_as_stored(
    recogniser: Recogniser, shapes: Sequence[Shape], prepare: Callable[[Shape], Prepared]
) -> dict[str, float]:
    truths = [recogniser.labels(shape, prepare(shape)) for shape in shapes]
    guesses = _predictions(recogniser, shapes, prepare, moved=False)
    return {"score": _score(recogniser, shapes, guesses, truths)["score"]}


def scores_table(scores: dict[str, Any]) -> str:
    columns = [scores[name] for name in _COLUMNS]
    rows = [
        [name, *(f"{column['categories'][name]:.1f}" for column in columns)]
        for name in columns[0]["categories"]
    ]
    rows.append([f"{scores['metric']}, %", *(f"{column['score']:.1f}" for column in columns)])
    if scores["metric"] == "accuracy":
        intervals = ("{:.1f} to {:.1f}".format(*column["interval"]) for column in columns)
        rows.append(["95 % interval", *intervals])
    lines = [
        format_table([f"{scores['objects']} objects", *_COLUMNS.values()], rows),
        f"{scores['same_when_moved']:.2f} % of the predictions stay the same when moved.",
    ]
    if not scores["retrained"]:
        lines.append(
            "The last column is the same model: moving objects leaves its training unchanged. "
            "--retrain checks that."
        )
    return "\n".join(lines)


def _predictions(
    recogniser: Recogniser,
    shapes: Sequence[Shape],
    prepare: Callable[[Shape], Prepared],
    moved: bool,
) -> list[Tensor]:
    rng, predictions = np.random.default_rng(0), []
    for shape in track(shapes, "Testing"):
        prepared = prepare(shape)
        sets: list[Gaussians] = [prepared.sample, prepared.queries]
        if moved:
            motion = Rotation.random(rng=rng).as_matrix(), rng.standard_normal(3)
            sets = [splats.transformed(*motion) for splats in sets]
            sets = [normalised(each, sets[0], recogniser.config.input.sh_degree) for each in sets]
        shares = recogniser.probabilities(*sets)
        in_parts = recogniser.task == "segment"
        predictions.append(
            recogniser.parts_within(shape.category, shares) if in_parts else shares.argmax(1)
        )
    return predictions


def _score(
    recogniser: Recogniser, shapes: Sequence[Shape], guesses: list[Tensor], truths: list[Tensor]
) -> dict[str, Any]:
    """Accuracy is over all objects. mIoU is the mean over categories, as in the paper."""
    marks = defaultdict(list)
    for shape, guess, truth in zip(shapes, guesses, truths, strict=True):
        parts = recogniser.categories[shape.category]
        marks[shape.category].append(
            mean_iou(guess, truth, parts) if recogniser.task == "segment" else guess.equal(truth)
        )
    categories = {name: 100 * fmean(own) for name, own in sorted(marks.items())}
    if recogniser.task == "segment":
        return {"score": fmean(categories.values()), "interval": None, "categories": categories}
    rate = fmean(mark for own in marks.values() for mark in own)
    interval = [100 * end for end in wilson_interval(rate, len(shapes))]
    return {"score": 100 * rate, "interval": interval, "categories": categories}


def mean_iou(guess: Tensor, truth: Tensor, parts: list[int]) -> float:
    """A part that is rightly found absent counts as 1."""
    found, present = (labels[:, None] == torch.tensor(parts) for labels in (guess, truth))
    return ((found & present).sum(0) / (found | present).sum(0)).nan_to_num(1).mean().item()

"""Measuring a task model, on demos that are left out of it in turn."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf

import numpy as np

from agents.task_model.course import TIE
from agents.task_model.learning.agreement import Agreement
from agents.task_model.learning.demos import Demo
from agents.task_model.learning.discovery import Finding
from agents.task_model.learning.merging import merged
from agents.task_model.model import Anchor, TaskModel
from agents.task_model.survey import Survey
from maniegs.base.arrays import Array

_TRIALS = 3
_EXPLAINED, _ANOTHER_THING = 0.04, 0.035  # metres


def measured(model: TaskModel, demos: Sequence[Demo], findings: Sequence[Finding]) -> TaskModel:
    """It leads if it explains most of the steps that grasp, release or end a left-out demo."""
    if len(demos) < 2:
        return model
    traces, rivals = list(model.traces), 0
    whole = [number for number, trace in enumerate(traces) if not trace.is_partial]
    tried = whole[:: 1 + (len(whole) - 1) // _TRIALS]
    for number in tried:
        errors, has_rivals = _trial(model, demos, findings, number)
        steps = [replace(s, error=e) for s, e in zip(traces[number].steps, errors, strict=True)]
        traces[number], rivals = replace(traces[number], steps=steps), rivals + has_rivals
    steps = [s for n in tried for s in traces[n].steps if s.motion.grips or s.motion.is_last]
    explained = np.mean([step.error is not None and step.error < _EXPLAINED for step in steps])
    return replace(
        model, traces=traces, leads=bool(explained >= 0.5), has_rivals=2 * rivals > len(tried)
    )


def _trial(
    model: TaskModel, demos: Sequence[Demo], findings: Sequence[Finding], number: int
) -> tuple[list[float], bool]:
    """Each step's error, and whether several things fitted one of them."""
    demo, trace = demos[number], model.traces[number]
    landmarks = [
        merged([s for s in each.sightings if s.demo is not demo] or each.sightings, each.nucleus)
        or each.landmark
        for each in findings
    ]
    rest, found = replace(model, landmarks=landmarks), dict[int, list[Array]]()
    for stop, step in enumerate(trace.steps):
        for anchor in (each for each in step.frame.anchors if each not in found):
            survey = Survey(demo.scenes[stop], rest, demo.named)
            found[anchor] = _tied_places(survey, trace.anchors[anchor], stop)
    own = [
        replace(anchor, placement=found[n][0]) if found.get(n) else anchor
        for n, anchor in enumerate(trace.anchors)
    ]
    anchors = {d: t.anchors for d, t in zip(demos, model.traces, strict=True)} | {demo: own}
    agreement = Agreement(demo, anchors)
    errors = [
        round(min(agreement.gaps(stop, step.frame), default=inf), 4)
        if all(found[each] for each in step.frame.anchors)
        else inf
        for stop, step in enumerate(trace.steps)
    ]
    # Where a demo takes several like things, any of them will do.
    kinds = [trace.anchors[anchor].landmark for anchor in found]
    spans = [
        np.ptp(places, axis=0)[:3].max()
        for kind, places in zip(kinds, found.values(), strict=True)
        if places and kinds.count(kind) == 1
    ]
    return errors, max(spans, default=0) > _ANOTHER_THING


def _tied_places(survey: Survey, anchor: Anchor, stop: int) -> list[Array]:
    """Those that fit about equally well. The first is the most like the demo's choice."""
    places = list(survey.places(anchor, stop))
    tied = [at for at, cost in places if cost < min(least for _, least in places) + TIE / 2]
    tied.sort(key=anchor.distance_to)
    return [survey.refined(anchor, tied[0]), *tied[1:]] if tied else []

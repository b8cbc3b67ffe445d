"""From a request's perceived demos to its task model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from agents.task_model.in_hand import pose_in_hand
from agents.task_model.landmark import Landmark
from agents.task_model.learning.demos import Demo
from agents.task_model.learning.discovery import Finding
from agents.task_model.learning.frames import Frames, anchors_in
from agents.task_model.learning.outcomes import outcomes_of
from agents.task_model.model import BASE, Anchor, Step, TaskModel, Trace
from agents.task_model.stages import stages_of
from agents.templates.template import request_in
from maniegs.data.paths import distances_along, has_paths
from maniegs.geometry.registration import placement_matrix

_USUAL_SPREAD = 0.005  # metres
_OTHER_THINGS = 2.0  # the cost of following other things than most demos do
_PARTIAL = 0.6  # of the usual length of the way


def task_model_of(demos: Sequence[Demo], findings: Sequence[Finding]) -> TaskModel:
    requests = sorted({request_in(each) for demo in demos for each in demo.episode.instructions})
    landmarks = [finding.landmark for finding in findings]
    anchors = {demo: anchors_in(demo, findings) for demo in demos}
    traces = [
        _trace(demo, number, requests, anchors, landmarks) for number, demo in enumerate(demos)
    ]
    rated = dict(zip(demos, _rated(traces), strict=True))
    model = TaskModel(demos[0].episode.instructions[0], requests, landmarks, [*rated.values()])

    def completed(demo: Demo, trace: Trace) -> Trace:
        steps = [replace(stage.steps[0], slack=stage.slack) for stage in stages_of(model, trace)]
        return replace(trace, steps=steps, outcomes=[*outcomes_of(demo, rated)])

    return replace(model, traces=[completed(*each) for each in rated.items()])


def _trace(
    demo: Demo,
    number: int,
    requests: list[str],
    anchors: dict[Demo, list[Anchor]],
    landmarks: Sequence[Landmark],
) -> Trace:
    frames, episode = Frames(demo, anchors, landmarks), demo.episode
    steps = [
        Step(
            replace(motion, requests=requests, demo=number),
            frame,
            round(spread, 4),
            demo.frames[step][1],
            bool(episode.ignore_collisions[demo.frames[step][1]] > 0.5),
            round(demo.scenes[step].hand.opening, 4),
            demo.held[step],
        )
        for step, (motion, (frame, spread)) in enumerate(
            zip(demo.motions, frames.chosen(), strict=True)
        )
    ]
    used = list(dict.fromkeys(each for step in steps for each in step.frame.anchors))
    own = [
        frames.with_neighbour(n, used[: used.index(n)]) if n in used else anchor
        for n, anchor in enumerate(anchors[demo])
    ]
    name, held = Path(episode.source).name, demo.held[-1]
    trace = Trace(name, episode.fingerprint(), demo.named, own, steps, [], held, has_paths(episode))
    return replace(trace, steps=[_with_load(trace, n, demo, landmarks) for n in range(len(steps))])


def _with_load(trace: Trace, number: int, demo: Demo, landmarks: Sequence[Landmark]) -> Step:
    step, grasp = trace.steps[number], trace.grasp_before(number)
    if grasp is None or (taken := trace.steps[grasp].frame.main) in (BASE, step.frame.main):
        return step
    anchor, hand = trace.anchors[taken], demo.targets[grasp]
    expected = np.linalg.inv(hand) @ placement_matrix(anchor.placement)
    pose = pose_in_hand(landmarks[anchor.landmark], demo.scenes[number], hand, expected)
    return replace(step, in_hand=pose)


def _rated(traces: Sequence[Trace]) -> list[Trace]:
    """A demo that wanders, fumbles or strays from the others is followed less readily."""
    lengths = np.array([sum(distances_along(s.motion.path)[-1] for s in t.steps) for t in traces])
    grips = np.array([sum(step.motion.grips for step in trace.steps) for trace in traces])
    counts = np.array([len(trace.steps) for trace in traces])
    strays = np.array(
        [np.mean([np.log1p(step.spread / _USUAL_SPREAD) for step in t.steps]) for t in traces]
    )
    oddness = strays - strays.min() + (grips - np.median(grips)).clip(0) / 2
    oddness += np.log(counts / np.median(counts)).clip(0)
    things = [
        frozenset(t.anchors[a].landmark for s in t.steps for a in s.frame.anchors) for t in traces
    ]
    usual, count = Counter(things).most_common(1)[0]
    oddness += [_OTHER_THINGS * (own != usual and 2 * count > len(traces)) for own in things]
    short = (counts < np.median(counts)) & (lengths < _PARTIAL * np.median(lengths))
    partial = (grips < np.quantile(grips, 0.5, method="higher")) | (short & (np.median(grips) > 0))
    return [
        replace(trace, oddness=round(float(odd), 2), is_partial=bool(part))
        for trace, odd, part in zip(traces, oddness, partial, strict=True)
    ]

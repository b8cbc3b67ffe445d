"""What each part of a demo brings about, as far as the other demos bring it about too."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise, product

import numpy as np

from agents.task_model.learning.demos import Demo
from agents.task_model.model import BASE, Outcome, Trace
from maniegs.base.arrays import Array
from maniegs.geometry.registration import unplaced
from maniegs.geometry.sampling import one_per_cell
from maniegs.scene.surfaces import SPARSE

_MOST_CANDIDATES, _MOST_POINTS, _ENOUGH_POINTS, _FEWEST_POINTS = 300, 40, 16, 5
_SLACKS = 0.012, 0.002  # metres. A thin lid or a line of ink shows only with the smaller
_AGREED = 0.75  # of the other demos


def outcomes_of(demo: Demo, traces: Mapping[Demo, Trace]) -> Iterator[Outcome]:
    trace = traces[demo]
    for part, (start, end) in enumerate(_parts(trace)):
        touching = [step for step in trace.steps[start:end] if step.motion.arriving]
        anchor = (touching or trace.steps[start:end])[-1].frame.main
        agreed = []
        for draft in _drafts(demo, start, end, anchor, trace.placements[anchor]):
            votes = [
                _confirmed(draft, trace, other, theirs, part)
                for other, theirs in traces.items()
                if other is not demo and not theirs.is_partial
            ]
            kept = np.flatnonzero(np.mean(votes, 0) >= _AGREED) if votes else np.zeros(0, int)
            agreed.append(_only(draft, kept[:: 1 + len(kept) // _MOST_POINTS]))
            if len(kept) >= _ENOUGH_POINTS:
                break
        outcome = max(agreed, key=lambda each: len(each.points))
        if len(outcome.points) >= _FEWEST_POINTS:
            states = [outcome.state_in(s, trace.placements[anchor]) for s in demo.scenes]
            # While the part is under way, the next episode may be ahead or behind.
            states[start + 1 : end] = [0] * (end - start - 1)
            yield replace(outcome, states=states)


def _parts(trace: Trace) -> list[tuple[int, int]]:
    """The stops between which the hand deals with one thing."""
    starts = [step for step in range(1, len(trace.steps)) if trace.sets_out(step)]
    return list(pairwise([0, *starts, len(trace.steps)]))


def _drafts(demo: Demo, start: int, end: int, anchor: int, placement: Array) -> Iterator[Outcome]:
    """Of the points that have appeared, and then of those that have another colour."""
    after = demo.scenes[end].surfaces
    some = one_per_cell(after.points, SPARSE)
    points = unplaced(after.points[some], placement).round(4)
    for slack, colours in product(_SLACKS, (None, after.colours[some] / 255)):
        draft = Outcome(anchor, points, colours, slack, [])
        new = np.flatnonzero(draft.evidence(demo.scenes[start], placement) < 0)
        yield _only(draft, new[:: 1 + len(new) // _MOST_CANDIDATES])


def _confirmed(draft: Outcome, trace: Trace, other: Demo, theirs: Trace, part: int) -> Array:
    """Which of its points come about in the other demo."""
    parts, places = _parts(theirs), [np.zeros(4)]
    start, end = parts[part] if len(parts) == len(_parts(trace)) else (0, len(theirs.steps))
    if draft.anchor != BASE:
        landmark = trace.anchors[draft.anchor].landmark
        places = [each.placement for each in theirs.anchors if each.landmark == landmark]
    confirmed = [
        (draft.evidence(other.scenes[end], at) > 0) & (draft.evidence(other.scenes[start], at) <= 0)
        for at in places
    ]
    return max(confirmed, key=np.sum, default=np.zeros(len(draft.points), bool))


def _only(outcome: Outcome, kept: Array) -> Outcome:
    colours = None if outcome.colours is None else outcome.colours[kept].round(2)
    return replace(outcome, points=outcome.points[kept], colours=colours)

"""Making templates from demos. The object that a target concerns is what stays put around it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from agents.language.matching import colours_of
from agents.templates.steps import Members, Step, joined, steps_of
from agents.templates.template import SAME_TILT, Template, probes, request_in, yaw_between
from agents.templates.trials import measured
from maniegs.base.arrays import Array
from maniegs.data.episode import Episode
from maniegs.geometry.registration import placed
from maniegs.geometry.sampling import within
from maniegs.perception.perception import Perception
from maniegs.scene.locating import LEAST_SEEN
from maniegs.scene.shape import BAND

_FEWEST_POINTS = 20
_MOST_MISSING = 0.13  # a share: of a step's points in another step, or of the steps for one point
_RAREST = 0.2  # of the demos; what fewer have in common may be chance


def learn_templates(demos: Sequence[Episode], perception: Perception) -> list[Template]:
    """Of demos that were all given the same request."""
    steps = [s for number, demo in enumerate(demos) for s in steps_of(demo, number, perception)]
    requests = sorted({request_in(each) for demo in demos for each in demo.instructions})
    # A named colour chooses the object, and the next sentence may name one that no demo did.
    by_hue = not any(colours_of(demo.instructions[0]) for demo in demos)
    return [replace(template, requests=requests) for template in _templates(steps, by_hue)]


def _templates(steps: list[Step], by_hue: bool) -> Iterator[Template]:
    """Greedily, each from the step that most others resemble and that none covers yet."""
    resembling = {}
    for seed in steps:
        if len(site := seed.site(np.append(seed.position, 0), seed.rotation)) >= _FEWEST_POINTS:
            # Before it is known what stays put, steps are compared by what is nearest.
            resembling[seed] = _members(seed, probes(site, seed.rotation, _FEWEST_POINTS), steps)
    covered: set[Step] = set()
    fewest = max(2, _RAREST * len({step.demo for step in steps}))
    for seed in sorted(resembling, key=lambda step: -len(resembling[step])):
        if seed in covered or (draft := _merged(seed, resembling[seed])) is None:
            continue
        # The draft is free of the seed's clutter, so it tells better which steps belong.
        members = _members(seed, draft.probes, steps)
        if len(members.keys() - covered) >= fewest and (template := _merged(seed, members)):
            covered |= set(members)
            if tried := measured(template, members, steps, by_hue):
                yield tried


def _members(seed: Step, points: Array, steps: list[Step]) -> Members:
    """The seed, and each other demo's step that best shows `points` around its own target."""
    best: dict[int, tuple[float, Step, Array]] = {}
    for step in steps:
        if step.demo == seed.demo or step.fingers != seed.fingers:
            continue
        yaw, tilt = yaw_between(seed.rotation, step.rotation)
        if tilt > SAME_TILT:
            continue
        placement = np.append(step.position, yaw)
        seen, missing = step.known.coverage(placed(points, placement))
        shows = seen > LEAST_SEEN and missing < _MOST_MISSING
        if shows and seen - missing > best.get(step.demo, (0,))[0]:
            best[step.demo] = seen - missing, step, placement
    return {seed: np.append(seed.position, 0)} | {step: at for _, step, at in best.values()}


def _merged(seed: Step, members: Members) -> Template | None:
    if len(members) < 2:
        return None
    points = joined(members, seed.rotation)
    evidence = np.array([step.known.evidence(placed(points, at)) for step, at in members.items()])
    seen, missed = (evidence > 0).sum(0), (evidence < 0).sum(0)
    common = seen >= max(2, LEAST_SEEN * len(members))
    stays = common & (missed <= _MOST_MISSING * (seen + missed))
    if stays.sum() < _FEWEST_POINTS:
        return None
    core, rest = points[stays], points[common & ~stays]
    fringe, turn = (
        rest[within(rest, core, 1.5 * BAND)],
        SAME_TILT + max(step.turn for step in members),
    )
    return Template(
        core, fringe, [], *seed.fingers, seed.rotation, np.zeros((4, 4)), largest_turn=turn
    )

"""Making templates from demos. The object that a target concerns is what stays put around it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import radians

import numpy as np
from scipy.spatial import KDTree

from agents.learning.transitions import action_in_base
from agents.templates.finding import Finder, Fit
from agents.templates.scenery import Scenery
from agents.templates.template import (
    BAND,
    GRAIN,
    REACH,
    RISE,
    Template,
    probes,
    remoteness,
    request_in,
    shares,
    yaw_between,
)
from agents.wording.matching import colours_of
from maniegs.base.arrays import Array
from maniegs.data.episode import Episode
from maniegs.geometry.registration import difference, placed, unplaced
from maniegs.geometry.sampling import cells_of
from maniegs.perception.perception import Perception
from maniegs.perception.surfaces import Surfaces

_TILT = radians(10)
_FEWEST_POINTS = 20
_SEED_CELLS = 20  # before it is known what stays put, steps are compared by what is nearest
_SEEN, _MISSING = 0.3, 0.12  # shares that make another step the same
_SEEN_BY, _MISSED_BY = 0.25, 0.15  # shares of the steps that make a point part of their core
_RAREST = 0.2  # of the demos; what fewer have in common may be chance
_CELL, _FRINGE, _UNSETTLED = 0.003, 0.03, 0.0015  # metres
_TRIALS, _WIDE_TRIALS = 6, 3
_MOST = 0.75  # of the steps that are alike
_CLEARLY = 3.0  # a cost
_TRIAL_OFFSET = np.array([0.005, 0.005, 0.005, 0.15])


@dataclass(frozen=True, eq=False)
class _Step:
    demo: int
    fingers: tuple[bool, bool]  # whether they are open before, and after
    position: Array
    rotation: Array
    seen: Surfaces
    known: Surfaces  # with what the next step sees of them


_Members = dict[_Step, Array]  # with the template's placement in each


def learn_templates(demos: Sequence[Episode], perception: Perception) -> list[Template]:
    """Of demos that were all given the same request."""
    steps = [s for number, demo in enumerate(demos) for s in _steps(demo, number, perception)]
    requests = sorted({request_in(each) for demo in demos for each in demo.instructions})
    # A named colour chooses the object, and the next sentence may name one that no demo did.
    by_hue = not any(colours_of(demo.instructions[0]) for demo in demos)
    return [replace(template, requests=requests) for template in _templates(steps, by_hue)]


def _steps(demo: Episode, number: int, perception: Perception) -> Iterator[_Step]:
    scenery = Scenery()
    observations = [demo.observation(stop, perception.config.cameras) for stop in demo.stops[:-1]]
    opened = [bool(each["gripper_open"] > 0.5) for each in observations]
    seen = [*map(scenery.look, map(perception.views, observations), opened)]
    for step, (was_open, now) in enumerate(zip(opened, seen, strict=True)):
        action = action_in_base(demo.command(step), demo.base_pose)
        fingers, target = (was_open, bool(action.flags[0])), action.pose
        # A move that touches nothing may bring a wrist camera much closer.
        closer = fingers[0] == fingers[1] and step + 1 < len(seen)
        known = now.completed_by(seen[step + 1]) if closer else now
        yield _Step(number, fingers, target.position.numpy(), target.rotation.numpy(), now, known)


def _templates(steps: list[_Step], by_hue: bool) -> Iterator[Template]:
    """Greedily, each from the step that most others resemble and that none covers yet."""
    resembling = {}
    for seed in steps:
        if len(site := _site(seed, np.append(seed.position, 0), seed.rotation)) >= _FEWEST_POINTS:
            resembling[seed] = _members(seed, probes(site, seed.rotation, _SEED_CELLS), steps)
    covered: set[_Step] = set()
    fewest = max(2, _RAREST * len({step.demo for step in steps}))
    for seed in sorted(resembling, key=lambda step: -len(resembling[step])):
        if seed in covered or (draft := _merged(seed, resembling[seed])) is None:
            continue
        # The draft is free of the seed's clutter, so it tells better which steps belong.
        members = _members(seed, draft.probes, steps)
        if len(members.keys() - covered) >= fewest and (template := _merged(seed, members)):
            covered |= set(members)
            if measured := _measured(template, members, steps, by_hue):
                yield measured


def _members(seed: _Step, points: Array, steps: list[_Step]) -> _Members:
    """The seed, and each other demo's step that best shows `points` around its own target."""
    best: dict[int, tuple[float, _Step, Array]] = {}
    for step in steps:
        if step.demo == seed.demo or step.fingers != seed.fingers:
            continue
        yaw, tilt = yaw_between(seed.rotation, step.rotation)
        if tilt > _TILT:
            continue
        placement = np.append(step.position, yaw)
        seen, missing = shares(step.known.evidence(placed(points, placement)))
        if seen > _SEEN and missing < _MISSING and seen - missing > best.get(step.demo, (0,))[0]:
            best[step.demo] = seen - missing, step, placement
    return {seed: np.append(seed.position, 0)} | {step: at for _, step, at in best.values()}


def _merged(seed: _Step, members: _Members) -> Template | None:
    if len(members) < 2:
        return None
    points = _joined(members, seed.rotation)
    evidence = np.array([step.known.evidence(placed(points, at)) for step, at in members.items()])
    seen, missed = (evidence > 0).sum(0), (evidence < 0).sum(0)
    common = seen >= max(2, _SEEN_BY * len(members))
    stays = common & (missed <= _MISSED_BY * (seen + missed))
    if stays.sum() < _FEWEST_POINTS:
        return None
    core, rest = points[stays], points[common & ~stays]
    fringe = rest[_within(rest, core, _FRINGE)]
    return Template([], *seed.fingers, seed.rotation, core, fringe, np.zeros((4, 4)), 0.0)


def _measured(
    template: Template, members: _Members, steps: list[_Step], by_hue: bool
) -> Template | None:
    """By leaving out one demo at a time, and looking for the template in it from wrong starts.

    None if those starts never lead to the same place: then it has no shape to hold on to.
    """
    rng, trials, errors = np.random.default_rng(0), [], []
    for step, truth in list(members.items())[:_TRIALS]:
        others = _joined({s: at for s, at in members.items() if s is not step}, template.rotation)
        core, fringe = (p[_within(p, others, _CELL)] for p in (template.core, template.fringe))
        finder = Finder(
            replace(template, core=core, fringe=fringe) if len(core) else template, step.seen
        )
        offset = rng.choice([-1, 1], 4) * _TRIAL_OFFSET
        finder.fits += [finder.fitted(truth + offset), finder.fitted(truth - offset)]
        errors += [difference(fit.placement, truth) for fit in finder.fits]
        trials.append(finder)
    apart = np.abs(np.subtract(errors[::2], errors[1::2]))[:, :3]
    if apart.mean(0).min() > _UNSETTLED:
        return None
    fits = [fit for finder in trials for fit in finder.fits]
    hues = np.array([fit.hue for fit in fits])
    template = replace(
        template,
        error=np.transpose(errors) @ np.array(errors) / len(errors),
        usual_misfit=float(np.mean([fit.misfit for fit in fits])),
        hue=tuple(hues.mean(0).tolist()),
        hue_spread=float(np.linalg.norm(hues.std(0))) if by_hue else template.hue_spread,
    )

    leads, height = [], float(np.median([step.position[2] for step in members]))
    unique = _only_step_at(height, template, members, steps)
    for number, (finder, step) in enumerate(zip(trials, members, strict=False)):
        finder.usual = template
        right = min(finder.fits, key=finder.cost)
        finder.try_around(step.position)
        leads.append(finder.lead_over(right))
        if unique and number < _WIDE_TRIALS:
            finder.try_anywhere(height)
            unique = _stands_out(right, finder)
    return replace(template, usual_lead=max(leads), unique_at=height if unique else None)


def _only_step_at(height: float, template: Template, members: _Members, steps: list[_Step]) -> bool:
    """Whether its height, its tilt and the fingers tell its step from all the others."""
    alike = [
        step
        for step in steps
        if step.fingers == (template.was_open, template.opens)
        and abs(step.position[2] - height) < 2 * RISE
        and yaw_between(template.rotation, step.rotation)[1] < 3 * _TILT
    ]
    one_each = len(alike) == len({step.demo for step in alike})
    level = all(abs(step.position[2] - height) < RISE for step in members)
    return one_each and level and len(members) >= _MOST * len(alike)


def _stands_out(right: Fit, finder: Finder) -> bool:
    return all(
        finder.cost(fit) > finder.cost(right) + _CLEARLY
        for fit in finder.fits
        if np.linalg.norm((fit.placement - right.placement)[:3]) > BAND
    )


def _joined(members: _Members, rotation: Array) -> Array:
    """The mean of their points in each cell. Rounded and sorted, they are small when stored."""
    points = np.concatenate([_site(step, at, rotation) for step, at in members.items()])
    _, cells, counts = np.unique(cells_of(points, _CELL), return_inverse=True, return_counts=True)
    means = np.stack([np.bincount(cells, along) / counts for along in points.T], 1)
    return np.unique(np.rint(means / GRAIN), axis=0) * GRAIN


def _site(step: _Step, placement: Array, rotation: Array) -> Array:
    points = unplaced(step.known.points, placement)
    return points[remoteness(points, rotation) < REACH]


def _within(points: Array, others: Array, distance: float) -> Array:
    return np.isfinite(KDTree(others).query(points, distance_upper_bound=distance)[0])

"""Making templates from demos. The object that a target concerns is what stays put around it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import radians

import numpy as np
from scipy.spatial import KDTree

from agents.learning.transitions import action_in_base
from agents.templates.scenery import Scenery
from agents.templates.template import (
    REACH,
    Template,
    probes,
    remoteness,
    request_in,
    shares,
    yaw_between,
)
from maniegs.base.arrays import Array
from maniegs.base.console import track
from maniegs.data.episode import Episode
from maniegs.geometry.registration import difference, placed, unplaced
from maniegs.geometry.sampling import cells_of
from maniegs.perception.perception import Perception
from maniegs.perception.surfaces import Surfaces

_DEMOS = 20  # of one request; more would add little but time
_TILT = radians(10)
_FEWEST_POINTS = 20
_SEED_CELLS = 20  # before it is known what stays put, steps are compared by what is nearest
_SEEN, _MISSING = 0.3, 0.12  # shares that make another step the same
_SEEN_BY, _MISSED_BY = 0.25, 0.15  # shares of the steps that make a point part of their core
_RAREST = 0.2  # of the demos; what fewer have in common may be chance
_CELL, _FRINGE = 0.003, 0.03  # metres
_TRIALS = 6
_TRIAL_OFFSET = np.array([0.005, 0.005, 0.005, 0.15])


@dataclass(frozen=True, eq=False)
class _Step:
    demo: int
    fingers: tuple[bool, bool]  # whether they are open before, and after
    position: Array
    rotation: Array
    surfaces: Surfaces


_Members = dict[_Step, Array]  # with the template's placement in each


def learn_templates(demos: Sequence[Episode], perception: Perception) -> list[Template]:
    groups = defaultdict(list)
    for demo in demos:
        groups[demo.task, request_in(demo.instructions[0])].append(demo)
    templates = []
    for alike in track([g[:_DEMOS] for g in groups.values() if len(g) > 1], "Making templates"):
        steps = [s for number, demo in enumerate(alike) for s in _steps(demo, number, perception)]
        requests = sorted({request_in(each) for demo in alike for each in demo.instructions})
        templates += [replace(template, requests=requests) for template in _templates(steps)]
    return templates


def _steps(demo: Episode, number: int, perception: Perception) -> Iterator[_Step]:
    scenery = Scenery()
    for step, stop in enumerate(demo.stops[:-1]):
        observation = demo.observation(stop, perception.config.cameras)
        action = action_in_base(demo.command(step), demo.base_pose)
        fingers, target = (
            (bool(observation["gripper_open"] > 0.5), bool(action.flags[0])),
            action.pose,
        )
        surfaces = scenery.look(perception.views(observation), fingers[0])
        yield _Step(number, fingers, target.position.numpy(), target.rotation.numpy(), surfaces)


def _templates(steps: list[_Step]) -> Iterator[Template]:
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
            yield _measured(template, members)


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
        seen, missing = shares(step.surfaces.evidence(placed(points, placement)))
        if seen > _SEEN and missing < _MISSING and seen - missing > best.get(step.demo, (0,))[0]:
            best[step.demo] = seen - missing, step, placement
    return {seed: np.append(seed.position, 0)} | {step: at for _, step, at in best.values()}


def _merged(seed: _Step, members: _Members) -> Template | None:
    if len(members) < 2:
        return None
    points = _joined(members, seed.rotation)
    evidence = np.array(
        [step.surfaces.evidence(placed(points, at)) for step, at in members.items()]
    )
    seen, missed = (evidence > 0).sum(0), (evidence < 0).sum(0)
    common = seen >= max(2, _SEEN_BY * len(members))
    stays = common & (missed <= _MISSED_BY * (seen + missed))
    if stays.sum() < _FEWEST_POINTS:
        return None
    core, rest = points[stays], points[common & ~stays]
    fringe = rest[_within(rest, core, _FRINGE)]
    return Template([], *seed.fingers, seed.rotation, core, fringe, np.zeros((4, 4)), 0.0)


def _measured(template: Template, members: _Members) -> Template:
    """By leaving out one demo at a time, and looking for the template in it from a wrong start."""
    rng, errors, misfits = np.random.default_rng(0), [], []
    for step, truth in list(members.items())[:_TRIALS]:
        others = _joined({s: at for s, at in members.items() if s is not step}, template.rotation)
        core, fringe = (p[_within(p, others, _CELL)] for p in (template.core, template.fringe))
        trial = replace(template, core=core, fringe=fringe) if len(core) else template
        offset = rng.choice([-1, 1], 4) * _TRIAL_OFFSET
        for start in (truth + offset, truth - offset):
            points = trial.near(step.surfaces, start)
            found = trial.fitted(points, start)
            errors.append(difference(found, truth))
            misfits.append(trial.misfit(step.surfaces, points, found))
    error = np.transpose(errors) @ np.array(errors) / len(errors)
    return replace(template, error=error, usual_misfit=float(np.mean(misfits)))


def _joined(members: _Members, rotation: Array) -> Array:
    """The mean of their points in each cell."""
    points = np.concatenate([_site(step, at, rotation) for step, at in members.items()])
    _, cells, counts = np.unique(cells_of(points, _CELL), return_inverse=True, return_counts=True)
    return np.stack([np.bincount(cells, along) / counts for along in points.T], 1)


def _site(step: _Step, placement: Array, rotation: Array) -> Array:
    points = unplaced(step.surfaces.points, placement)
    return points[remoteness(points, rotation) < REACH]


def _within(points: Array, others: Array, distance: float) -> Array:
    return np.isfinite(KDTree(others).query(points, distance_upper_bound=distance)[0])

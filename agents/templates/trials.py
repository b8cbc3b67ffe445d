"""Measuring a template, by looking for it in one demo at a time that is left out of it."""

from dataclasses import replace

import numpy as np

from agents.templates.fit import Fit, fits_at
from agents.templates.steps import CELL, Members, Step, joined
from agents.templates.template import SAME_LEVEL, SAME_TILT, Template, yaw_between
from maniegs.geometry.registration import difference
from maniegs.geometry.sampling import within
from maniegs.scene.locating import NEARBY, ROUGH, locate, register
from maniegs.scene.shape import BAND

_TRIALS = 6
_OFFSET = np.array([ROUGH, ROUGH, ROUGH, 0.15])  # of a trial's start
_DISTINCT = 3.0  # the excess by which every fit to another object must be worse


def measured(
    template: Template, members: Members, steps: list[Step], by_hue: bool
) -> Template | None:
    """None if opposite starts never lead to one place: then it has no shape to hold on to."""
    rng, trials, errors = np.random.default_rng(0), dict[Step, list[Fit]](), []
    for step, truth in list(members.items())[:_TRIALS]:
        rest, offset = _without(step, template, members), rng.choice([-1, 1], 4) * _OFFSET
        found = [register(rest, step.seen, start) for start in (truth + offset, truth - offset)]
        trials[step] = [Fit.at(rest, step.seen, each) for each in found]
        errors += [difference(each, truth) for each in found]
    if np.abs(np.subtract(errors[::2], errors[1::2]))[:, :3].mean(0).min() > CELL / 2:
        return None
    fits = [fit for pair in trials.values() for fit in pair]
    hues = np.array([fit.hue for fit in fits])
    template = replace(
        template,
        error=np.transpose(errors) @ np.array(errors) / len(errors),
        usual_residual=float(np.mean([fit.residual for fit in fits])),
        hue=tuple(hues.mean(0).tolist()),
        hue_spread=float(np.linalg.norm(hues.std(0))) if by_hue else template.hue_spread,
    )

    height, margins = float(np.median([step.position[2] for step in members])), []
    unique = _only_step_at(height, template, members, steps)
    for number, (step, pair) in enumerate(trials.items()):
        right = min(pair, key=lambda fit: fit.residual)
        rest = replace(template, core=right.template.core, fringe=right.template.fringe)
        radius = np.inf if unique and number < _TRIALS / 2 else NEARBY
        rivals = locate(rest, step.seen, right.placement, radius)
        (right, *_), *_ = objects = fits_at(rest, step.seen, [right.placement, *rivals])
        margins.append(right.margin)
        unique = unique and all(
            fit.excess > right.excess + _DISTINCT
            for fits in objects
            for fit in fits
            if np.linalg.norm((fit.placement - right.placement)[:3]) > BAND
        )
    return replace(template, usual_margin=max(margins), unique_at=height if unique else None)


def _without(step: Step, template: Template, members: Members) -> Template:
    others = joined({s: at for s, at in members.items() if s is not step}, template.rotation)
    core, fringe = (p[within(p, others, CELL)] for p in (template.core, template.fringe))
    return replace(template, core=core, fringe=fringe) if len(core) else template


def _only_step_at(height: float, template: Template, members: Members, steps: list[Step]) -> bool:
    """Whether its height, its tilt and the fingers tell its step from all the others."""
    alike = [
        step
        for step in steps
        if step.fingers == (template.was_open, template.opens)
        and abs(step.position[2] - height) < 2 * SAME_LEVEL
        and yaw_between(template.rotation, step.rotation)[1] < 3 * SAME_TILT
    ]
    one_each = len(alike) == len({step.demo for step in alike})
    level = all(abs(step.position[2] - height) < SAME_LEVEL for step in members)
    return one_each and level and len(members) >= 3 / 4 * len(alike)

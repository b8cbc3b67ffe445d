"""Whether the things that a request concerns are in the scene where its task begins."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from agents.decision.candidates import Candidate
from agents.novelty import outline
from agents.repertoire import Skill
from agents.templates.fit import Fit
from agents.templates.template import Template
from maniegs.base.arrays import Array
from maniegs.scene.locating import locate
from maniegs.scene.scene import Scene
from maniegs.scene.surfaces import Surfaces

_MOST_SEARCHES = 8
_ANOTHER_SHAPE = 0.25  # of a residual, beyond the usual one; noise and clutter stay below it
_DESPITE_A_FIT = 4.0  # times the demos' spread


def is_absent(
    scene: Scene,
    skill: Skill | None,
    templates: Sequence[Template],
    candidates: Sequence[Candidate],
    chosen: Candidate,
) -> bool:
    """A large thing is missed in the scene's outline, and a small one by its templates."""
    confirmed = chosen.fit is not None and chosen.fit.excess_residual < 1
    if skill and _shortfall(scene, skill) > skill.spread * (_DESPITE_A_FIT if confirmed else 1):
        return True
    if confirmed or not scene.hand.is_open:
        return False
    small = [each for each in templates if each.was_open and each.is_small]
    needed = [each for each in small if each.unique_at is not None and not each.opens] or small
    places = chain(
        ((each.fit.template, each.fit.placement) for each in candidates if each.fit),
        ((each, at) for each in needed[:_MOST_SEARCHES] for at in _anywhere(each, scene)),
    )
    # One camera's word is enough: several that disagree by millimetres blur a small shape.
    views = [Surfaces.of([view]) for view in scene.views]
    return bool(needed) and not any(
        _matches(template, view, at)
        for template, at in places
        if template in needed
        for view in views
    )


def _shortfall(scene: Scene, skill: Skill) -> float:
    """Of its outline, beside the nearest demo's. Clutter only adds, and so does not count."""
    seen = outline(scene.frame, scene.perception.config.table_height)
    # In a few steps the arm hides what is there at the start.
    usual = np.maximum(skill.outlines, np.quantile(skill.outlines, 0.1, axis=0))
    return float(np.linalg.norm((usual - seen).clip(0), axis=1).min())


def _anywhere(template: Template, scene: Scene) -> list[Array]:
    on_the_table = scene.floor + scene.perception.config.table_margin - template.core[:, 2].min()
    height = on_the_table if template.unique_at is None else template.unique_at
    return scene.locate(template, np.array([0, 0, height, 0]), np.inf)


def _matches(template: Template, surfaces: Surfaces, near: Array) -> bool:
    fits = (Fit.at(template, surfaces, at) for at in locate(template, surfaces, near))
    return any(fit.residual < template.usual_residual + _ANOTHER_SHAPE for fit in fits)

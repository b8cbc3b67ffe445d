"""Finding the landmarks of a request: the things beside which its demos' targets keep their place.

A candidate is a small part of one scene, its nucleus. It is looked for near the like targets of the
other demos, and then grows by all that moves along with it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from agents.task_model.landmark import Landmark
from agents.task_model.learning.agreement import typical
from agents.task_model.learning.demos import Demo
from agents.task_model.learning.merging import Sighting, merged
from agents.task_model.learning.nuclei import (
    NUCLEUS,
    TOUCHED,
    key_steps,
    nuclei_at,
    remoteness,
    standing_points,
)
from agents.task_model.learning.sighting import match_at, quality_of, registered, sightings_of
from maniegs.base.arrays import Array
from maniegs.geometry.registration import composed, placed, unplaced
from maniegs.geometry.sampling import one_per_cell, within
from maniegs.scene.segments import components_of, looks_of
from maniegs.scene.surfaces import SPARSE

_TIGHT = 0.008  # metres of disagreement, at which no other thing need be tried
_AT_HAND = 0.03  # metres
_NAMED_LOOK, _FEW_POINTS = 1.2, 8
_ALIKE = 0.85  # of its quality, that another thing has
_MOST_ATTEMPTS = 24


@dataclass(eq=False)
class Finding:
    landmark: Landmark
    nucleus: Array
    sightings: list[Sighting]
    further: list[Sighting] = field(default_factory=list)  # of other things like it


def find_landmarks(demos: Sequence[Demo]) -> list[Finding]:
    found, attempts = list[Finding](), 0
    for demo in demos:
        for step in key_steps(demo):
            if any(_has_nucleus(each, demo, step) for each in found):
                continue
            if not _seen_again(found, demo, step) and attempts < _MOST_ATTEMPTS:
                attempts += 1
                found += _new_findings(demo, step, demos, nuclei_at(demo, step))
    for slot in range(min(len(demo.named) for demo in demos)):
        if not any(each.landmark.has_colour(slot) for each in found):
            found += _named_findings(slot, demos)
    return found


def disagreement(sightings: Sequence[Sighting]) -> float:
    """Metres between the first one's target and the others', in the landmark's frame."""
    seed, *others = sightings
    local = unplaced(seed.demo.targets[seed.step, :3, 3], seed.placement)
    motion = seed.demo.motions[seed.step]
    return typical([s.demo.gap_to(placed(local[None], s.placement), motion) for s in others])


def _has_nucleus(finding: Finding, demo: Demo, step: int) -> bool:
    """Whether a landmark of this demo is the thing at that target, and has explained its like."""
    points = standing_points(demo, step)
    nearest = points[np.argsort(remoteness(points, demo, step))[:8]]
    for each in (*finding.sightings, *finding.further):
        if each.demo is demo:
            local = unplaced(nearest, each.placement)
            on_it = finding.landmark.field.is_near(nearest, each.placement)
            close = on_it & within(local, finding.nucleus, TOUCHED)
            if each.step == step or close.sum() > len(nearest) / 2:
                return True
    return False


def _seen_again(found: Sequence[Finding], demo: Demo, step: int) -> bool:
    """Notes a known landmark that stands at this target as it stood at another."""
    best, most = None, -np.inf
    for finding in found:
        seed = finding.sightings[0]
        if seed.demo.motions[seed.step].fingers == demo.motions[step].fingers:
            probes = finding.landmark.probes_for(demo.named)
            usual = np.median([quality_of(finding.landmark, each) for each in finding.sightings])
            match = match_at(probes, seed, demo, step, finding.landmark.rise)
            if match.quality > max(most, 0.8 * usual):
                sighting = registered(finding.landmark, Sighting(demo, step, match.placement), seed)
                best, most = (finding, sighting), match.quality
    if best:
        best[0].further.append(best[1])
    return best is not None


def _new_findings(
    demo: Demo, step: int, demos: Sequence[Demo], nuclei: Iterable[tuple[Array, Array]]
) -> list[Finding]:
    """The thing by which the demos agree best, and the one that is touched if that is another."""
    best, touched, least = list[Finding](), list[Finding](), np.inf
    for rank, (nucleus, whole) in enumerate(nuclei):
        origin = np.append(nucleus.mean(0), 0)
        is_touched = not rank and remoteness(nucleus, demo, step).min() < _AT_HAND
        seed, nucleus = Sighting(demo, step, origin), nucleus - origin[:3]
        if not (draft := merged([seed], nucleus, whole - origin[:3])):
            continue
        sightings = sightings_of(draft, seed, demos)
        if len(sightings) < min(len(demos), 2):
            continue
        # A thing that few demos show may agree with them by chance.
        cost = (
            (disagreement(sightings) + _TIGHT / 2) * (len(demos) / len(sightings)) ** 2 * 1.2**rank
        )
        if cost < least and (draft := merged(sightings, nucleus)):
            finding = Finding(draft, nucleus, sightings)
            touched += [finding] * bool(is_touched and 2 * len(sightings) > len(demos))
            cost *= 1 if is_touched or not _has_lookalikes(finding) else 3
            best, least = ([finding], cost) if cost < least else (best, least)
        if least < _TIGHT:
            break
    is_apart = [
        np.linalg.norm(t.sightings[0].placement - best[0].sightings[0].placement) > NUCLEUS
        for t in touched
    ]
    return [_completed(each, demos) for each in (*compress(touched, is_apart), *best)]


def _completed(finding: Finding, demos: Sequence[Demo]) -> Finding:
    """The merged shape is found better than one demo's was."""
    seed = _centred(finding).sightings[0]
    sightings = [
        registered(finding.landmark, s, seed) for s in sightings_of(finding.landmark, seed, demos)
    ]
    if landmark := merged(sightings, finding.nucleus):
        finding.landmark, finding.sightings = landmark, sightings
    finding.landmark = replace(finding.landmark, has_lookalikes=_has_lookalikes(finding))
    return finding


def _has_lookalikes(finding: Finding) -> bool:
    def has_one(sighting: Sighting) -> bool:
        at, probes = sighting.placement, finding.landmark.probes_for(sighting.demo.named)
        least = _ALIKE * quality_of(finding.landmark, sighting)
        matches = sighting.scene.matcher.search(probes, (at[2], at[2]), at, np.inf)
        return any(
            m.quality > least and np.linalg.norm((m.placement - at)[:2]) > NUCLEUS for m in matches
        )

    return all(map(has_one, finding.sightings[-2:]))


def _named_findings(slot: int, demos: Sequence[Demo]) -> list[Finding]:
    """A thing of a named colour matters even if the gripper keeps away from it, as from a goal."""
    sightings, nuclei = [], []
    for demo in demos:
        known = demo.scenes[0].known
        looks = looks_of(known.colours / 255) - looks_of(np.array([demo.named[slot]], float))
        points = known.points[np.linalg.norm(looks, axis=1) < _NAMED_LOOK]
        if len(points) > _FEW_POINTS:
            parts = components_of(points)
            body = points[parts == np.bincount(parts).argmax()]
            middle = np.quantile(body, [0.02, 0.98], axis=0).mean(0)
            sightings.append(Sighting(demo, 0, np.append(middle, 0)))
            nuclei.append(body - middle)
    if 2 * len(sightings) <= len(demos) or not (draft := merged(sightings[:1], nuclei[0])):
        return []

    def placed_best(sighting: Sighting) -> Sighting:
        at, probes = sighting.placement, draft.probes_for(sighting.demo.named)
        matches = sighting.scene.matcher.search(probes, (at[2], at[2]), at, TOUCHED)
        return replace(sighting, placement=matches[0].placement) if matches else sighting

    landmark = merged(sightings := [*map(placed_best, sightings)], nuclei[0])
    return (
        [Finding(landmark, nuclei[0], sightings)] if landmark and landmark.has_colour(slot) else []
    )


def _centred(finding: Finding) -> Finding:
    """A small thing is turned about its own middle."""
    core = finding.landmark.core[one_per_cell(finding.landmark.core, SPARSE)]
    parts = components_of(core)
    own = core[np.isin(parts, parts[within(core, finding.nucleus, SPARSE)])]
    low, high = np.quantile(own, [0.01, 0.99], axis=0) if len(own) else np.zeros((2, 3))
    middle = (low + high) / 2 * [1, 1, 0] * ((high - low)[:2].max() < 2 * NUCLEUS)
    finding.nucleus = finding.nucleus - middle
    finding.sightings = [
        replace(each, placement=composed(each.placement, np.append(middle, 0)))
        for each in finding.sightings
    ]
    finding.landmark = merged(finding.sightings, finding.nucleus) or finding.landmark
    return finding

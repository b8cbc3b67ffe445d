"""Finding the landmarks of a request: the things beside which its demos' targets keep their place.

A candidate is a small part of one scene, its nucleus. It is looked for near the like targets of the
other demos, and then grows by all that moves along with it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np
from scipy.spatial import KDTree

from agents.motions.transfer import unlikeness
from agents.task_model.landmark import Landmark
from agents.task_model.learning.demos import Demo
from agents.task_model.learning.merging import Sighting, merged
from maniegs.base.arrays import Array
from maniegs.geometry.poses import transform_points, yaw_between
from maniegs.geometry.registration import composed, placed, unplaced, yaw_matrix
from maniegs.geometry.sampling import one_per_cell, within
from maniegs.scene.matching import Match, Probes
from maniegs.scene.segments import components_of, segment, tints_of
from maniegs.scene.surfaces import SPARSE

# Lengths are metres.
_AHEAD = 0.4  # a target often hovers over its thing, so distance in that direction counts less
_TOUCHED, _CONCERNED = 0.05, 0.25  # from a target to a thing
_NUCLEUS = 0.07  # of a large thing, around its point that is nearest to the target
_SLACK = 0.08  # by which like targets may differ, beside their thing
_TIGHT = 0.008  # the disagreement at which no other thing need be tried
_QUALITY_A_METRE = 1.5  # that a match gives up, for a target that it misplaces
_EXACT, _UNTURNED = 0.05, 0.04  # the quality by which a match must beat the gripper's own word
_NO_TURN = 0.05  # radians
_GOOD = 0.35  # quality
_MOST_ATTEMPTS, _PARTNERS = 24, 2


@dataclass(eq=False)
class Finding:
    landmark: Landmark
    nucleus: Array
    sightings: list[Sighting]
    further: list[Sighting] = field(default_factory=list)  # of other things like it


def find_landmarks(demos: Sequence[Demo]) -> list[Finding]:
    found, attempts = list[Finding](), 0
    for demo in demos:
        for step in _key_steps(demo):
            if any(_has_nucleus(each, demo, step) for each in found):
                continue
            if not _seen_again(found, demo, step) and attempts < _MOST_ATTEMPTS:
                attempts += 1
                found += _new_findings(demo, step, demos, found)
    return found


def disagreement(sightings: Sequence[Sighting]) -> float:
    """Metres between the first one's target and the others', in the landmark's frame."""
    seed, *others = sightings
    local = unplaced(seed.demo.targets[seed.step, :3, 3], seed.placement)
    gaps = [
        np.linalg.norm(
            s.demo.counterparts(seed.demo, seed.step) - placed(local, s.placement), axis=1
        )
        for s in others
    ]
    return typical([each.min() for each in gaps])


def typical(gaps: Sequence[float] | Array) -> float:
    """The mean of the smallest third: the other demos may take another way."""
    return float(np.mean(np.sort(gaps)[: len(gaps) // 3 + 1])) if len(gaps) else 0.0


def remoteness(points: Array, demo: Demo, step: int) -> Array:
    """From the gripper at a step's target, or from what it carries there."""
    local = transform_points(np.linalg.inv(demo.targets[step]), points)
    ahead = np.where(local[:, 2] > 0, _AHEAD * local[:, 2], local[:, 2])
    distances = np.sqrt(np.square(local[:, :2]).sum(1) + ahead**2)
    if len(load := demo.scenes[step].load):
        distances = np.minimum(distances, KDTree(load).query(local)[0])
    return distances


def _key_steps(demo: Demo) -> list[int]:
    """Those that grasp, release or end the demo, and those that first touch something."""
    steps, touching = [], False
    for step, (motion, scene) in enumerate(zip(demo.motions, demo.scenes, strict=False)):
        nearest = remoteness(scene.known.sparse, demo, step).min(initial=np.inf)
        touches = nearest < _TOUCHED or bool(demo.held[step] and touching)
        if motion.grips or motion.is_last or (touches and not touching):
            steps.append(step)
        touching = touches
    return sorted(steps, key=lambda step: not demo.motions[step].grips)


def _nuclei(demo: Demo, step: int) -> Iterator[tuple[Array, Array]]:
    """Each with its whole: the nearest thing, its nearest part of one colour, and the next."""
    scene = demo.scenes[step]
    kept = one_per_cell(scene.known.points, 1.5 * scene.matcher.blur)
    points, away = scene.known.points[kept], remoteness(scene.known.points[kept], demo, step)
    if not len(points):
        return
    if not demo.motions[step].grips:  # it may be on its way, as a lid is that the hand lifts
        away[demo.scenes[0].surfaces.evidence(points) < 0] = np.inf
    parts = segment(points, tints_of(scene.known.colours[kept] / 255), scene.floor)
    tried: list[Array] = []
    for rank, labels in list(product(range(3), (parts.components, parts.regions)))[:-1]:
        sizes, order = np.bincount(labels), np.argsort(away)
        order = order[(sizes[labels[order]] > 1) & (away[order] < _CONCERNED)]
        firsts = order[np.sort(np.unique(labels[order], return_index=True)[1])]
        for first in firsts[rank : rank + 1]:
            own = labels == labels[first]
            if all(np.sum(own != other) > 0.3 * np.sum(own | other) for other in tried):
                tried.append(own)
                yield (
                    points[own & (np.linalg.norm(points - points[first], axis=1) < _NUCLEUS)],
                    points[own],
                )


def _has_nucleus(finding: Finding, demo: Demo, step: int) -> bool:
    """Whether a landmark of this demo is the thing at that target, and has explained its like."""
    points = demo.scenes[step].known.sparse
    if not demo.motions[step].grips:
        points = points[demo.scenes[0].surfaces.evidence(points) >= 0]
    nearest = points[np.argsort(remoteness(points, demo, step))[:8]]
    for each in (*finding.sightings, *finding.further):
        if each.demo is demo:
            local = unplaced(nearest, each.placement)
            on_it = finding.landmark.field.is_near(nearest, each.placement)
            close = on_it & within(local, finding.nucleus, _TOUCHED)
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
            usual = np.median([_quality(finding.landmark, each) for each in finding.sightings])
            match = _match(probes, seed, demo, step, finding.landmark.rise)
            if match.quality > max(most, 0.8 * usual):
                sighting = _registered(
                    finding.landmark, Sighting(demo, step, match.placement), seed
                )
                best, most = (finding, sighting), match.quality
    if best:
        best[0].further.append(best[1])
    return best is not None


def _new_findings(
    demo: Demo, step: int, demos: Sequence[Demo], found: Sequence[Finding]
) -> list[Finding]:
    best, least = [], np.inf
    for rank, (nucleus, whole) in enumerate(_nuclei(demo, step)):
        origin = np.append(nucleus.mean(0), 0)
        seed, nucleus = Sighting(demo, step, origin), nucleus - origin[:3]
        if not (draft := merged([seed], nucleus, whole - origin[:3])):
            continue
        sightings = _sightings(draft, seed, demos)
        if len(sightings) < min(len(demos), 2):
            continue
        # A thing that few demos show may agree with them by chance.
        cost = (disagreement(sightings) + _TIGHT / 2) * (len(demos) / len(sightings)) ** 2
        if (cost := cost * 1.2**rank) < least and (draft := merged(sightings, nucleus)):
            best, least = [Finding(draft, nucleus, sightings)], cost
        if least < _TIGHT:
            break
    for finding in map(_centred, best):
        seed = finding.sightings[0]
        sightings = [
            _registered(finding.landmark, each, seed)
            for each in _sightings(finding.landmark, seed, demos)
        ]
        if landmark := merged(sightings, finding.nucleus):
            finding.landmark, finding.sightings = landmark, sightings
    return best


def _centred(finding: Finding) -> Finding:
    """A small thing is turned about its own middle."""
    core = finding.landmark.core[one_per_cell(finding.landmark.core, SPARSE)]
    parts = components_of(core)
    own = core[np.isin(parts, parts[within(core, finding.nucleus, SPARSE)])]
    low, high = np.quantile(own, [0.01, 0.99], axis=0) if len(own) else np.zeros((2, 3))
    middle = (low + high) / 2 * [1, 1, 0] * ((high - low)[:2].max() < 2 * _NUCLEUS)
    finding.nucleus = finding.nucleus - middle
    finding.sightings = [
        replace(each, placement=composed(each.placement, np.append(middle, 0)))
        for each in finding.sightings
    ]
    finding.landmark = merged(finding.sightings, finding.nucleus) or finding.landmark
    return finding


def _sightings(landmark: Landmark, seed: Sighting, demos: Sequence[Demo]) -> list[Sighting]:
    """The seed, and the best place in each other demo, at a step like the seed's."""
    sightings, motion = [seed], seed.demo.motions[seed.step]
    share = (seed.step + 1) / len(seed.demo.motions)
    for demo in (each for each in demos if each is not seed.demo):
        costs = [
            min(unlikeness(other.ends, motion.ends), 4)
            + 6 * abs((step + 1) / len(demo.motions) - share)
            + 6 * (other.fingers != motion.fingers) * (motion.grips or other.opens != motion.opens)
            + 3 * (motion.is_last and not other.is_last)
            for step, other in enumerate(demo.motions)
        ]
        steps = [step for step in np.argsort(costs)[:_PARTNERS] if costs[step] < min(costs) + 3]
        # A sketch from one demo has that one's colours, where another's sentence may name others.
        probes = landmark.probes_for(demo.named)
        for step in steps:
            if (match := _match(probes, seed, demo, int(step), np.inf)).quality > _GOOD:
                sightings.append(Sighting(demo, int(step), match.placement))
                break
    return sightings


def _aligned(seed: Sighting, demo: Demo, step: int) -> Array:
    """The placement at which the step's target is the seed's."""
    ours, theirs = seed.demo.targets[seed.step], demo.targets[step]
    yaw = yaw_between(ours[:3, :3], theirs[:3, :3])[0]
    place = theirs[:3, 3] + yaw_matrix(yaw) @ (seed.placement[:3] - ours[:3, 3])
    return np.append(place, seed.placement[3] + yaw)


def _match(probes: Probes, seed: Sighting, demo: Demo, step: int, rise: float) -> Match:
    """Of those that fit about equally well, the one that agrees best with the gripper."""
    matcher, aligned = demo.scenes[step].matcher, _aligned(seed, demo, step)
    local, target = (
        unplaced(seed.demo.targets[seed.step, :3, 3], seed.placement),
        demo.targets[step, :3, 3],
    )
    exact = matcher.rated(probes, aligned)
    bonus = _UNTURNED if abs(aligned[3] - seed.placement[3]) > _NO_TURN else 3 * _UNTURNED
    rated = [(exact, _EXACT + bonus), (matcher.improved(probes, aligned, False), bonus)]
    if exact.quality < 0.9 * seed.scene.matcher.rated(probes, seed.placement).quality:
        low, high = sorted([seed.placement[2], aligned[2]])
        heights = (low - 0.02, high + 0.02) if rise and high > low + 0.02 else (low, high)
        radius = np.hypot(*local[:2]) + _SLACK
        for match in matcher.search(probes, heights, target, radius)[:4]:
            unturned = matcher.improved(probes, np.append(match.placement[:3], aligned[3]), False)
            rated += [(match, 0), (unturned, bonus)]

    def worth(pair: tuple[Match, float]) -> float:
        match, bonus = pair
        miss = np.linalg.norm(placed(local, match.placement) - target)
        return float(match.quality + bonus - _QUALITY_A_METRE * miss)

    return max(rated, key=worth)[0]


def _registered(landmark: Landmark, sighting: Sighting, seed: Sighting) -> Sighting:
    """To a millimetre. A script's targets are more exact than that, and are left as they say."""
    if np.allclose(sighting.placement, _aligned(seed, sighting.demo, sighting.step)):
        return sighting
    points = sighting.scene.known.points
    turning = landmark.turns and not landmark.has_context
    return replace(sighting, placement=landmark.registered(points, sighting.placement, turning))


def _quality(landmark: Landmark, sighting: Sighting) -> float:
    probes = landmark.probes_for(sighting.demo.named)
    return sighting.scene.matcher.rated(probes, sighting.placement).quality

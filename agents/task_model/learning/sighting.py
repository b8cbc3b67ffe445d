"""Finding one demo's thing in the others, near their like targets."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from agents.motions.transfer import unlikeness
from agents.task_model.landmark import Landmark
from agents.task_model.learning.demos import Demo
from agents.task_model.learning.merging import Sighting
from maniegs.base.arrays import Array
from maniegs.geometry.poses import yaw_between
from maniegs.geometry.registration import placed, unplaced, yaw_matrix
from maniegs.scene.matching import Match, Probes

_SLACK = 0.08  # metres by which like targets may differ, beside their thing
_QUALITY_A_METRE = 1.5  # that a match gives up, for a target that it misplaces
_EXACT, _UNTURNED = 0.05, 0.04  # the quality by which a match must beat the gripper's own word
_NO_TURN = 0.05  # radians
_GOOD = 0.35  # quality
_PARTNERS = 2  # steps of each demo that are tried


def sightings_of(landmark: Landmark, seed: Sighting, demos: Sequence[Demo]) -> list[Sighting]:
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
            if (match := match_at(probes, seed, demo, int(step), np.inf)).quality > _GOOD:
                sightings.append(Sighting(demo, int(step), match.placement))
                break
    return sightings


def _aligned(seed: Sighting, demo: Demo, step: int) -> Array:
    """The placement at which the step's target is the seed's."""
    ours, theirs = seed.demo.targets[seed.step], demo.targets[step]
    yaw = yaw_between(ours[:3, :3], theirs[:3, :3])[0]
    place = theirs[:3, 3] + yaw_matrix(yaw) @ (seed.placement[:3] - ours[:3, 3])
    return np.append(place, seed.placement[3] + yaw)


def match_at(probes: Probes, seed: Sighting, demo: Demo, step: int, rise: float) -> Match:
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


def registered(landmark: Landmark, sighting: Sighting, seed: Sighting) -> Sighting:
    """To a millimetre. A script's targets are more exact than that, and are left as they say."""
    if np.allclose(sighting.placement, _aligned(seed, sighting.demo, sighting.step)):
        return sighting
    points = sighting.scene.known.points
    turning = landmark.turns and not landmark.has_context
    at = landmark.registered(points, sighting.placement, seed.placement[2], turning)
    return replace(sighting, placement=at)


def quality_of(landmark: Landmark, sighting: Sighting) -> float:
    probes = landmark.probes_for(sighting.demo.named)
    return sighting.scene.matcher.rated(probes, sighting.placement).quality

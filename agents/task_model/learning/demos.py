"""Demos as a task model is learned from them: perceived, and without their failed attempts."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate, groupby, pairwise

import numpy as np
from scipy.spatial import KDTree

from agents.motions.motion import Motion, motion_between
from agents.task_model.landmark import Colours
from maniegs.base.arrays import Array
from maniegs.data.episode import Episode
from maniegs.data.paths import PATH_POSITION, subdivided
from maniegs.geometry.poses import pose_to_matrix, transform_points
from maniegs.geometry.sampling import least_gap
from maniegs.perception.perception import Perception
from maniegs.scene.scene import Scene
from maniegs.scene.segments import FLAT, components_of

_RETRY = 0.06  # metres: fingers that close again so near have tried the same grasp
_STOP_SHARE = 0.3  # ways cross by chance, so the nearest stop counts too
_THIN = 0.003  # metres of a finger's position
_PAD = 0.012  # metres, half of a fingertip's width


@dataclass(frozen=True, eq=False)
class Demo:
    episode: Episode
    named: Colours
    scenes: list[Scene]  # where each step begins, and where the last ends
    motions: list[Motion]
    held: list[float]  # at each of those stops: the opening with which it holds something, or 0
    frames: list[tuple[int, int]]  # of the episode, between which each step runs

    @cached_property
    def targets(self) -> Array:
        """[steps, 4, 4]"""
        return np.array([motion.ends[1] for motion in self.motions])

    def gap_to(self, places: Array, motion: Motion) -> float:
        """Metres from the nearest of some places [N, 3] to its like of another demo's target.

        Every demo stops to grasp, to release and at its end. It may pass through the other targets.
        """
        alike = [m for m in self.motions if m.fingers == motion.fingers or not motion.grips]
        if motion.is_last and not (motion.grips and alike):
            alike = self.motions[-1:]
        gap = least_gap(places, np.array([each.reached[:3] for each in alike or self.motions]))
        if motion.is_last or (motion.grips and alike):
            return gap
        return (1 - _STOP_SHARE) * least_gap(places, self._ways[motion.opens]) + _STOP_SHARE * gap

    def is_joined(self, place: Array, step: int) -> bool:
        """Whether the thing at a place touches the one at the step's target, when that begins."""
        if not len(points := self.scenes[step].known.sparse):
            return False
        ends = np.array([place, self.targets[step, :3, 3]])
        first, second = self._components(step)[KDTree(points).query(ends)[1]]
        return bool(first == second)

    @cached_property
    def _components(self) -> Callable[[int], Array]:
        return cache(lambda step: components_of(self.scenes[step].known.sparse))

    @cached_property
    def _ways(self) -> dict[bool, Array]:
        episode, base = self.episode, pose_to_matrix(self.episode.base_pose)
        rows = np.column_stack([np.arange(len(episode.gripper_pose)), episode.gripper_pose])
        rows = subdivided(np.column_stack([rows, episode.gripper_open]))
        places = transform_points(np.linalg.inv(base), rows[:, PATH_POSITION])
        ways = {False: places[rows[:, -1] < 1], True: places[rows[:, -1] > 0]}
        return {opens: way if len(way) else places for opens, way in ways.items()}


def scenes_at(episode: Episode, stops: Sequence[int], perception: Perception) -> dict[int, Scene]:
    first, *later = (episode.observation(stop, perception.config.cameras) for stop in stops)
    scenes = accumulate(later, Scene.followed_by, initial=Scene(first, perception))
    return dict(zip(stops, scenes, strict=True))


def demo_of(episode: Episode, at_stops: Mapping[int, Scene], named: Colours) -> Demo:
    scenes = list(at_stops.values())
    frames, kept, held = list(pairwise(at_stops)), _without_misses(scenes), _held(scenes)
    motions = [
        motion_between(episode, *frames[step], scenes[step], bool(held[step]), step == kept[-1])
        for step in kept
    ]
    scenes, held = [scenes[stop] for stop in (*kept, -1)], [held[stop] for stop in (*kept, -1)]
    return Demo(episode, named, scenes, motions, held, [frames[step] for step in kept])


def _held(scenes: Sequence[Scene]) -> list[float]:
    """Fingers may be slow to shut, or be told to shut in part, so a thing must be seen there."""
    held: list[float] = []
    for is_open, stretch in groupby(scenes, lambda scene: scene.hand.is_open):
        own = list(stretch)
        hands, seen = [scene.hand for scene in own], scenes[max(0, len(held) - 1)].known
        least = min(hand.opening for hand in hands)
        points = np.vstack([seen.points, own[0].surfaces.points])
        x, y, z = np.abs(hands[0].local(points[points[:, 2] > own[0].floor + FLAT])).T  # no marks
        is_between = (x < _PAD + seen.spacing) & (y < least + seen.spacing) & (z < 2 * _PAD)
        # A few stray points are the fingers' own, where a wide thing would show many.
        holds = not is_open and least > _THIN and bool(is_between.sum() > 3 * least / seen.spacing)
        held += [round(least, 4) * holds] * len(hands)
    return held


def _without_misses(scenes: Sequence[Scene]) -> list[int]:
    """The steps, less those from a grasp of nothing to the opening that comes before its retry."""
    hands, steps = [scene.hand for scene in scenes], list(range(len(scenes) - 1))
    changes = [step for step in steps if hands[step].is_open != hands[step + 1].is_open]
    for miss, opening, retry in zip(changes, changes[1:], changes[2:], strict=False):
        missed, held = hands[miss + 1], hands[retry + 1]
        near = np.linalg.norm(missed.tip - held.tip) < _RETRY
        if near and held.is_holding and not hands[opening].is_holding:
            steps = [step for step in steps if not miss <= step <= opening]
    return steps

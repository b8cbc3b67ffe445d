"""A demo's steps as templates are made from them: each target, and what is seen around it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from agents.templates.template import GRAIN, REACH, remoteness
from maniegs.base.arrays import Array
from maniegs.data.episode import Episode
from maniegs.data.observation import ACTION_OPEN, ACTION_POSE
from maniegs.geometry.poses import pose_to_matrix, turn_between
from maniegs.geometry.registration import unplaced
from maniegs.geometry.sampling import cells_of
from maniegs.perception.perception import Perception
from maniegs.scene.scene import Scene
from maniegs.scene.surfaces import Surfaces

CELL = 0.003  # metres, in which the demos' points are averaged


@dataclass(frozen=True, eq=False)
class Step:
    demo: int
    fingers: tuple[bool, bool]  # whether they are open before, and after
    position: Array
    rotation: Array
    turn: float  # of the gripper, on its way there
    seen: Surfaces
    known: Surfaces  # with what the next step sees of them

    def site(self, placement: Array, rotation: Array) -> Array:
        """The points around the target, in the frame of a template with that `rotation`."""
        points = unplaced(self.known.points, placement)
        return points[remoteness(points, rotation) < REACH]


Members = dict[Step, Array]  # of a template, with its placement in each


def scenes_of(demo: Episode, perception: Perception) -> list[Scene]:
    """Those in which its steps begin."""
    first, *later = (demo.observation(stop, perception.config.cameras) for stop in demo.stops[:-1])
    return list(accumulate(later, Scene.followed_by, initial=Scene(first, perception)))


def steps_of(demo: Episode, number: int, perception: Perception) -> Iterator[Step]:
    scenes = scenes_of(demo, perception)
    for step, scene in enumerate(scenes):
        command, seen = demo.command(step), scene.standing
        target = np.linalg.inv(pose_to_matrix(demo.base_pose)) @ pose_to_matrix(
            command[ACTION_POSE]
        )
        fingers = scene.hand.is_open, bool(command[ACTION_OPEN] > 0.5)
        # A move that touches nothing may bring a wrist camera much closer.
        closer = fingers[0] == fingers[1] and step + 1 < len(scenes)
        known = seen.completed_by(scenes[step + 1].standing) if closer else seen
        turn = turn_between(scene.hand.pose, target)
        yield Step(number, fingers, target[:3, 3], target[:3, :3], turn, seen, known)


def joined(members: Members, rotation: Array) -> Array:
    """The mean of their points in each cell. Rounded and sorted, they are small when stored."""
    points = np.concatenate([step.site(at, rotation) for step, at in members.items()])
    _, cells, counts = np.unique(cells_of(points, CELL), return_inverse=True, return_counts=True)
    means = np.stack([np.bincount(cells, along) / counts for along in points.T], 1)
    return np.unique(np.rint(means / GRAIN), axis=0) * GRAIN

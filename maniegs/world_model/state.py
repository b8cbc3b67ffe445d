"""A scene as the world model moves it on, and what it is asked to do to it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from maniegs.base.arrays import Array
from maniegs.data.observation import ACTION_IGNORE_COLLISIONS, ACTION_OPEN, ACTION_POSE
from maniegs.data.paths import PATH_OPENING, PATH_POSE, compressed
from maniegs.gaussians import harmonics
from maniegs.gaussians.record import Gaussians
from maniegs.geometry.poses import pose_to_matrix
from maniegs.scene.hand import Hand
from maniegs.scene.scene import Scene
from maniegs.scene.segments import Segments, tints_of
from maniegs.world_model.hinges import Hinge
from maniegs.world_model.rearranging import with_body_moved

_BEND = 0.008  # metres: a path that strays less counts as straight
_GRIP = 0.5  # of the opening


@dataclass(frozen=True, eq=False)
class Command:
    """An action, in the base's frame: the gripper goes to `target`, then opens or closes."""

    target: Array  # [4, 4]
    opens: bool
    direct: bool  # or else a planner may go round what is in the way


@dataclass(frozen=True, eq=False)
class State:
    """Only `gaussians` is public. All else is in the frame of the robot's base."""

    objects: Gaussians  # [N]
    segments: Segments
    held: Array  # [N]
    travelled: Array  # [N], metres that each is predicted to have gone since it was seen
    hand: Hand
    floor: float  # the table's height
    base: Array  # [4, 4], in the world
    finger_travel: float  # the `opening` of open fingers
    hinge: Hinge | None = None  # on which what is held swings

    @classmethod
    def of(cls, scene: Scene, finger_travel: float = 0) -> "State":
        """With nothing held."""
        count, hand = len(scene.points), scene.hand
        return cls(
            objects=scene.objects,
            segments=scene.segments,
            held=np.zeros(count, dtype=bool),
            travelled=np.zeros(count),
            hand=hand,
            floor=scene.floor,
            base=pose_to_matrix(scene.observation["base_pose"]),
            finger_travel=max(finger_travel, hand.opening),
        )

    @cached_property
    def gaussians(self) -> Gaussians:
        """The objects, without robot or table, in the observation's world frame."""
        return self.objects.transformed(self.base[:3, :3], self.base[:3, 3])

    @cached_property
    def points(self) -> Array:
        return self.objects.means.double().numpy()

    @cached_property
    def normals(self) -> Array:
        return self.objects.axes()[..., 2].double().numpy()

    @cached_property
    def tints(self) -> Array:
        return tints_of(harmonics.to_rgb(self.objects.sh).numpy())

    @cached_property
    def bodies(self) -> list[Array]:
        """The Gaussians that move as one, as indices. What is held comes first."""
        labels = np.where(self.held, -1, self.segments.bodies)
        order = np.argsort(labels, kind="stable")
        return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1) if len(order) else []

    def command(self, action: Array) -> Command:
        """Of nine values in the world's frame."""
        target = np.linalg.inv(self.base) @ pose_to_matrix(action[ACTION_POSE])
        flags = (bool(action[flag] > 0.5) for flag in (ACTION_OPEN, ACTION_IGNORE_COLLISIONS))
        return Command(target, *flags)

    def commands(self, action: Array, path: Array | None) -> list[Command]:
        """The legs of a path in the world's frame. The last one is the action."""
        last = self.command(action)
        if path is None:
            return [last]
        rows, is_open = compressed(path, _BEND)[1:-1], self.hand.is_open
        # The fingers of a leg do as the path's last do, once they are on their way there.
        sets_out = np.abs(rows[:, PATH_OPENING] - path[0, PATH_OPENING]) > _GRIP
        to_base = np.linalg.inv(self.base)
        legs = [
            Command(to_base @ pose_to_matrix(row[PATH_POSE]), last.opens if on else is_open, True)
            for row, on in zip(rows, sets_out, strict=True)
        ]
        return [*legs, replace(last, direct=True)]

    def moved(self, bodies: list[Array], motions: list[Array]) -> "State":
        """Each body taken through its rigid motion [4, 4], covariance and colour included."""
        objects = self.objects
        for members, motion in zip(bodies, motions, strict=True):
            objects = with_body_moved(objects, members, motion)
        distances = (objects.means - self.objects.means).norm(dim=-1).numpy()
        return replace(self, objects=objects, travelled=self.travelled + distances)

    def let_go(self, released: Array) -> "State":
        """What was held stays a body of its own."""
        bodies = self.segments.bodies
        apart = np.where(released, bodies.max(initial=0) + 1, bodies)
        hinge = None if released.any() else self.hinge
        return replace(self, segments=replace(self.segments, bodies=apart), hinge=hinge)

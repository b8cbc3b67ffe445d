"""What the world model knows of a scene, and what it is asked to do to it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch

from maniegs.base.arrays import Array
from maniegs.data.observation import (
    ACTION_IGNORE_COLLISIONS,
    ACTION_OPEN,
    ACTION_POSE,
    Observation,
)
from maniegs.gaussians import harmonics
from maniegs.gaussians.record import Gaussians
from maniegs.geometry.poses import pose_to_matrix, rigid_matrix
from maniegs.perception.config import SceneConfig
from maniegs.perception.frame import Frame
from maniegs.world_model.segments import Segments, segment, tints_of

# Metres by which the robot may stick out of its description, and so pass for an object.
_STRAY_TIPS, _STRAY_ARM = 0.004, 0.02


@dataclass(frozen=True, eq=False)
class Hand:
    pose: Array  # [4, 4]
    is_open: bool
    opening: float  # metres from the middle to each finger

    @property
    def tip(self) -> Array:
        return self.pose[:3, 3]

    def local(self, points: Array) -> Array:
        return (points - self.tip) @ self.pose[:3, :3]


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
    was_carrying: bool = False  # in the step that led here

    @classmethod
    def of(cls, frame: Frame, observation: Observation, scene: SceneConfig) -> "State":
        """With nothing held."""
        pose = rigid_matrix(frame.gripper.rotation.numpy(), frame.gripper.position.numpy())
        hand = Hand(pose, bool(frame.grip[0] > 0.5), float(frame.grip[1]))
        ahead = pose @ rigid_matrix(np.eye(3), np.array([0, 0, _STRAY_TIPS]))
        seen, joints = frame.objects.means.numpy(), observation.get("joint_positions")
        stray = scene.gripper.covers(seen, ahead, hand.opening)
        if joints is not None:
            stray |= scene.robot_arm.covers(seen, joints, _STRAY_ARM)
        objects = frame.objects[(frame.objects.opacities > 0) & ~torch.from_numpy(stray)]
        points, table_height = objects.means.double().numpy(), scene.table_height
        if table_height is None:
            table_height = float(np.quantile(points[:, 2], 0.01)) if len(points) else 0.0
        return cls(
            objects=objects,
            segments=segment(points, harmonics.to_rgb(objects.sh).numpy(), table_height),
            held=np.zeros(len(points), dtype=bool),
            travelled=np.zeros(len(points)),
            hand=hand,
            floor=table_height,
            base=pose_to_matrix(observation["base_pose"]),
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

    def moved(self, bodies: list[Array], motions: list[Array]) -> "State":
        """Each body taken through its rigid motion [4, 4], covariance and colour included."""
        objects = self.objects.map(torch.clone)
        for members, motion in zip(bodies, motions, strict=True):
            index = torch.from_numpy(members)
            body = self.objects[index].transformed(motion[:3, :3], motion[:3, 3])
            for name, values in vars(body).items():
                getattr(objects, name)[index] = values
        distances = (objects.means - self.objects.means).norm(dim=-1).numpy()
        return replace(self, objects=objects, travelled=self.travelled + distances)

    def let_go(self, released: Array) -> "State":
        """What was held stays a body of its own."""
        bodies = self.segments.bodies
        apart = np.where(released, bodies.max(initial=0) + 1, bodies)
        return replace(self, segments=replace(self.segments, bodies=apart))

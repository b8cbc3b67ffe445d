"""Aiming a demo at another coloured mark on the table.

If the named mark has the same place in every demo, a policy learns the place and not the colour.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import roma
import torch
from torch import Tensor
from torch.nn.functional import normalize, pad

from agents.language.colour_words import COLOUR_WORD
from agents.learning.transitions import Transition, by_episode, closes_on_object
from maniegs.data.colours import COLOURS
from maniegs.gaussians.harmonics import to_rgb
from maniegs.gaussians.record import Gaussians
from maniegs.geometry.rigid import Pose
from maniegs.perception.config import SceneConfig
from maniegs.perception.frame import Frame

_SMALLEST_MARK = 40  # Gaussians
_CARRIED = 0.1  # metres of level travel


def aimed_elsewhere(
    transitions: Sequence[Transition], config: SceneConfig
) -> dict[Transition, list[Transition]]:
    """For each step that carries something to a named mark, its variants for the other marks."""
    if config.table_height is None:
        return {}
    variants: dict[Transition, list[Transition]] = {}
    for episode in by_episode(transitions):
        variants |= _variants(episode, config.table_height + config.table_margin)
    return variants


def flat_marks(frame: Frame, top: float) -> dict[str, Tensor]:
    """The centres [3] of the marks no higher than `top`, by their colours' names."""
    flat = frame.objects[frame.objects.means[:, 2] <= top]
    nearest = torch.cdist(to_rgb(flat.sh), torch.tensor(list(COLOURS.values()))).argmin(1)
    marks = {name: flat.means[nearest == index] for index, name in enumerate(COLOURS)}
    # The middle of the extent, since the mean moves when the arm hides a part.
    return {
        name: points.quantile(torch.tensor([0.02, 0.98]), 0).mean(0)
        for name, points in marks.items()
        if len(points) >= _SMALLEST_MARK
    }


@dataclass(frozen=True)
class _Detour:
    """Takes the path from `pivot` to the mark at `old` over to the mark at `new`."""

    pivot: Tensor
    old: Tensor
    new: Tensor
    farthest: Tensor  # the point of the path that comes farthest towards `old`

    def motion_at(self, point: Tensor) -> Pose:
        """A turn about the pivot, and a shift that grows along the way to the new distance."""
        old, new, here, end = (
            (p - self.pivot)[:2] for p in (self.old, self.new, point, self.farthest)
        )
        angle = torch.atan2(new[1], new[0]) - torch.atan2(old[1], old[0])
        rotation = roma.rotvec_to_rotmat(pad(angle[None], (2, 0)))
        progress = (here @ old / (end @ old).clamp(min=1e-6)).clamp(0, 1)
        shift = pad(progress * (new.norm() - old.norm()) * normalize(new, dim=0), (0, 1))
        return Pose(rotation, self.pivot - rotation @ self.pivot + shift)


def _variants(episode: Sequence[Transition], top: float) -> dict[Transition, list[Transition]]:
    named = [word.lower() for word in COLOUR_WORD.findall(episode[0].instructions[0])]
    marks, carry = flat_marks(episode[0].now.frame, top), _first_carry(episode)
    if len(named) != 1 or named[0] not in marks or len(marks) < 2 or carry is None:
        return {}
    pivot, target = episode[carry].now.frame.gripper.position, marks.pop(named[0])
    path = torch.stack([sample.action.pose.position for sample in episode[carry:]])
    farthest = path[(path[:, :2] @ (target - pivot)[:2]).argmax()]
    detours = {name: _Detour(pivot, target, centre, farthest) for name, centre in marks.items()}
    return {
        sample: [_aimed(sample, name, way, top, index > 0) for name, way in detours.items()]
        for index, sample in enumerate(episode[carry:])
    }


def _first_carry(episode: Sequence[Transition]) -> int | None:
    held = False
    for index, sample in enumerate(episode):
        now = sample.now.frame
        if held and (sample.action.pose.position - now.gripper.position)[:2].norm() > _CARRIED:
            return index
        held = held or closes_on_object(now, sample.then.frame)
    return None


def _aimed(sample: Transition, name: str, way: _Detour, top: float, under_way: bool) -> Transition:
    """Once the carry is `under_way`, the gripper and all but the marks are on the detour."""
    frame, target = sample.now.frame, sample.action.pose
    if under_way:
        motion = way.motion_at(frame.gripper.position)
        objects, raised = frame.objects, frame.objects.means[:, 2] > top
        moved = Gaussians.combine(
            lambda pair: torch.where(raised.view(-1, *[1] * (pair[0].ndim - 1)), pair[0], pair[1]),
            [objects.transformed(motion.rotation, motion.position), objects],
        )
        frame = replace(
            frame,
            cloud=replace(frame.cloud[: len(moved)], gaussians=moved),
            keys=np.hstack([moved.means.numpy(), frame.keys[:, 3:]]),
            gripper=motion @ frame.gripper,
        )
    return replace(
        sample.seen_as(frame),
        instructions=[COLOUR_WORD.sub(name, sentence) for sentence in sample.instructions],
        action=replace(sample.action, pose=way.motion_at(target.position) @ target),
    )

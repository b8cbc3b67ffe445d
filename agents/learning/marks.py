"""Aiming a demo at another coloured mark on the table.

If the named mark has the same place in every demo, a policy learns the place and not the colour.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import roma
import torch
from torch import Tensor

from agents.colour_words import COLOUR_WORD
from agents.learning.transitions import Transition, closes_on_object
from maniegs.data.colours import COLOURS
from maniegs.gaussians.harmonics import to_rgb
from maniegs.gaussians.record import Gaussians
from maniegs.geometry.rigid import Pose
from maniegs.world_model.config import SceneConfig
from maniegs.world_model.frame import Frame

_SMALLEST_MARK = 40  # Gaussians
_CARRIED = 0.1  # metres of level travel


def aimed_elsewhere(
    transitions: Sequence[Transition], config: SceneConfig
) -> dict[Transition, list[Transition]]:
    """For each step that brings a grasped thing to a named mark, its twins for the other marks."""
    starts = [index for index, sample in enumerate(transitions) if sample.start == 0]
    twins: dict[Transition, list[Transition]] = {}
    for first, end in pairwise([*starts, len(transitions)]):
        twins |= _twins(transitions[first:end], config.table_height + config.table_margin)
    return twins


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


def turn_between(pivot: Tensor, start: Tensor, end: Tensor) -> Pose:
    """The turn about the vertical through `pivot` from the bearing of `start` to that of `end`."""
    before, after = (torch.atan2(*(point - pivot)[[1, 0]]) for point in (start, end))
    rotation = roma.rotvec_to_rotmat((after - before) * torch.tensor([0.0, 0, 1]))
    return Pose(rotation, pivot - rotation @ pivot)


def _twins(episode: Sequence[Transition], top: float) -> dict[Transition, list[Transition]]:
    named = [word.lower() for word in COLOUR_WORD.findall(episode[0].instructions[0])]
    marks, carry = flat_marks(episode[0].now.frame, top), _first_carry(episode)
    if len(named) != 1 or named[0] not in marks or len(marks) < 2 or carry is None:
        return {}
    pivot, target = episode[carry].now.frame.gripper.position, marks.pop(named[0])
    turns = {name: turn_between(pivot, target, centre) for name, centre in marks.items()}
    return {
        sample: [_turned(sample, name, turn, top, index > 0) for name, turn in turns.items()]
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


def _turned(sample: Transition, name: str, turn: Pose, top: float, under_way: bool) -> Transition:
    """Once the carry is `under_way`, the gripper and all but the marks have turned too."""
    frame = sample.now.frame
    if under_way:
        objects, raised = frame.objects, frame.objects.means[:, 2] > top
        moved = Gaussians.combine(
            lambda pair: torch.where(raised.view(-1, *[1] * (pair[0].ndim - 1)), pair[0], pair[1]),
            [objects.transformed(turn.rotation, turn.position), objects],
        )
        frame = replace(
            frame,
            cloud=replace(frame.cloud[: len(moved)], gaussians=moved),
            keys=np.hstack([moved.means.numpy(), frame.keys[:, 3:]]),
            gripper=turn @ frame.gripper,
        )
    return replace(
        sample.seen_as(frame),
        instructions=[COLOUR_WORD.sub(name, sentence) for sentence in sample.instructions],
        action=replace(sample.action, pose=turn @ sample.action.pose),
    )

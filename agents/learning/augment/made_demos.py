"""New demos from recorded ones: a body is moved or repainted, and its steps go along."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from agents.language.colour_words import named_colours
from agents.learning.frames import FrameOnDisk
from agents.learning.transitions import Transition, by_episode
from agents.task_model.model import BASE, TaskModel, Trace
from maniegs.base.arrays import Array
from maniegs.data.colours import COLOURS
from maniegs.data.episode import Episode
from maniegs.gaussians.record import Gaussians
from maniegs.geometry.box import Box
from maniegs.geometry.registration import placed
from maniegs.geometry.rigid import Pose
from maniegs.geometry.sampling import within
from maniegs.perception.frame import Frame
from maniegs.scene.segments import components_of
from maniegs.world_model.rearranging import Rearrangement, with_body_moved, with_body_painted

_PALETTE = np.array(list(COLOURS.values()))
_DISTINCT, _CONFUSABLE = 0.4, 0.9  # distances in the RGB cube
_ON_IT, _IN_HAND = 0.012, 0.04  # metres
_OF_THE_TARGET = 0.6  # the chance that it is the target's own body that moves


@dataclass(frozen=True, eq=False)
class Bearings:
    """The points [N, 3] of the things whose frames a step is in. The base has none."""

    target: Array
    gripper: Array
    is_fixed: bool  # its target follows two things, or one that is not there to be moved
    stays_with_gripper: bool  # both are in one frame


def bearings_of(
    episodes: Sequence[Episode], transitions: Sequence[Transition], models: Sequence[TaskModel]
) -> dict[Transition, Bearings]:
    traces = {trace.fingerprint: (model, trace) for model in models for trace in model.traces}
    return {
        sample: bearings
        for episode, samples in zip(episodes, by_episode(transitions), strict=True)
        if episode.fingerprint() in traces
        for sample, bearings in _of_one_demo(samples, *traces[episode.fingerprint()])
    }


def _of_one_demo(
    samples: Sequence[Transition], model: TaskModel, trace: Trace
) -> Iterator[tuple[Transition, Bearings]]:
    def points(anchor: int, stop: int) -> Array:
        if anchor == BASE or not (own := trace.anchors[anchor]).stands_at(stop):
            return np.zeros((0, 3))
        pattern = model.landmarks[own.landmark].pattern
        return placed(pattern.points[pattern.solid], own.placement)

    stops = {step.keyframe: stop for stop, step in enumerate(trace.steps)}
    for sample in samples:
        if (
            isinstance(sample.then, FrameOnDisk)
            and (stop := stops.get(sample.then.number)) is not None
        ):
            frame, before = (
                trace.steps[stop].frame,
                trace.steps[stop - 1].frame.main if stop else BASE,
            )
            target, same = points(frame.main, stop), frame.main == before != BASE
            is_fixed = len(frame.anchors) > 1 or (frame.main != BASE and not (len(target) or same))
            yield sample, Bearings(target, points(before, stop), is_fixed, same)


def rearranged(
    sample: Transition, bearings: Bearings, workspace: Box, turn: float, rng: np.random.Generator
) -> Transition:
    """As it is, if the world model finds no room for the body."""
    frame, target = sample.now.frame, sample.action.pose
    points = frame.objects.means.double().numpy()
    bodies, tip = components_of(points), frame.gripper.position.double().numpy()
    aimed, held = (
        _touching(bodies, points, each, _ON_IT) for each in (bearings.target, bearings.gripper)
    )
    if not frame.is_open:
        held |= _touching(bodies, points, tip[None], _IN_HAND)
    own = rng.random() < _OF_THE_TARGET
    moving = aimed if own else bodies == rng.choice(bodies)
    with_gripper = bool((moving & held).any()) or (own and bearings.stays_with_gripper)
    moving = moving | (held & with_gripper)
    with_target = bool((moving & aimed).any()) or (with_gripper and bearings.stays_with_gripper)
    moving |= aimed & with_target
    if bearings.is_fixed or not (moving.any() or with_gripper):
        return sample
    tips, along = np.array([tip, target.position.numpy()]), np.array([with_gripper, with_target])
    motion = Rearrangement(points, moving, tips[along], tips[~along]).drawn(workspace, turn, rng)
    if motion is None:
        return sample
    pose = Pose.from_matrix(torch.from_numpy(motion).float())
    frame = _showing(frame, with_body_moved(frame.objects, moving, motion))
    frame = replace(frame, gripper=pose @ frame.gripper) if with_gripper else frame
    action = replace(sample.action, pose=pose @ target) if with_target else sample.action
    return replace(sample.seen_as(frame), action=action)


def repainted(sample: Transition, bearings: Bearings, rng: np.random.Generator) -> Transition:
    """A body that the step does not concern gets a colour close to a named one."""
    frame, named = sample.now.frame, named_colours(sample.instructions[0])
    points = frame.objects.means.double().numpy()
    bodies, concerned = components_of(points), np.concatenate([bearings.target, bearings.gripper])
    others = bodies[~_touching(bodies, points, concerned, _ON_IT)]
    gaps = np.linalg.norm(_PALETTE[:, None] - np.reshape(named, (-1, 3)), axis=-1).min(1, initial=9)
    colours = _PALETTE[(gaps > _DISTINCT) & (gaps < _CONFUSABLE)]
    if bearings.is_fixed or not (len(others) and len(colours) and len(bearings.target)):
        return sample
    objects = with_body_painted(frame.objects, bodies == rng.choice(others), rng.choice(colours))
    return sample.seen_as(_showing(frame, objects))


def _touching(bodies: Array, points: Array, others: Array, metres: float) -> Array:
    return np.isin(bodies, bodies[within(points, others, metres)])


def _showing(frame: Frame, objects: Gaussians) -> Frame:
    cloud = replace(frame.cloud[: len(objects)], gaussians=objects)
    return replace(frame, cloud=cloud, keys=np.hstack([objects.means.numpy(), frame.keys[:, 3:]]))

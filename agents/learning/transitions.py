"""Episodes cut into samples: from one frame to the next keyframe."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from agents.config import AgentConfig
from agents.heads.prediction import Action
from maniegs.console import track
from maniegs.data.episode import Episode
from maniegs.data.observation import ACTION_OPEN, ACTION_POSE
from maniegs.world_model.frame import Frame, pose_in_base, prepare_frame
from maniegs.world_model.semantics import semantic_maps
from maniegs.world_model.targets import TargetView, other_views, target_view

_THICK = 0.01  # metres of a finger's position


@dataclass(frozen=True, eq=False)
class Moment:
    """A recorded frame: the policy's input, and the views that supervise the world model."""

    frame: Frame
    views: list[TargetView]


@dataclass(frozen=True, eq=False)
class Transition:
    task: str  # for balancing batches and grouping scores; the policy never sees it
    instructions: list[str]
    start: int  # the frame's number in its episode
    step: int  # keyframes passed by then
    now: Moment
    then: Moment
    action: Action
    holding: bool  # something too thick to mistake for nothing
    grasping: bool  # such a thing, in this step

    def seen_as(self, frame: Frame) -> "Transition":
        return replace(self, now=replace(self.now, frame=frame))


def recorded_action(episode: Episode, keyframe: int) -> Action:
    values = episode.action(keyframe)
    flags = torch.tensor(values[ACTION_OPEN:] > 0.5).float()
    return Action(pose_in_base(values[ACTION_POSE], episode.base_pose), flags)


def training_transitions(
    episodes: Sequence[Episode], config: AgentConfig, device: torch.device
) -> list[Transition]:
    """Every sample of the episodes, with the targets that the config's losses need."""
    views = config.world.views if config.world_samples else 0
    transitions: list[Transition] = []
    photos: dict[Moment, list[Tensor]] = {}
    for episode in track(episodes, "Preparing frames"):
        transitions += _cut(episode, config, config.data.start_every, views, photos)
    if views and config.loss.semantic:
        _add_semantics({sample.now: photos[sample.now] for sample in transitions}, config, device)
    return transitions


def keyframe_transitions(episode: Episode, config: AgentConfig) -> list[Transition]:
    """The steps that an agent would take, without views."""
    return _cut(episode, config, start_every=0, views=0, photos={})


def _cut(
    episode: Episode,
    config: AgentConfig,
    start_every: int,
    views: int,
    photos: dict[Moment, list[Tensor]],
) -> list[Transition]:
    """Each moment's images, before any masking, are left in `photos`."""
    cameras = config.scene.cameras
    keyframes = _moves(episode) if config.data.skip_pauses else episode.keyframes
    starts = {0, *keyframes[:-1]}
    if start_every:
        between = range(0, keyframes[-1], start_every)
        starts.update(frame for frame in between if set(cameras) <= set(episode.cameras_at(frame)))

    moments = {}
    for frame in sorted({*starts, *keyframes}):
        observation = episode.observation(frame, cameras)
        shown = list(observation["cameras"].values())[:views]
        shown += other_views(episode, frame, cameras, views - len(shown))
        targets = [
            target_view(v, observation, config.scene, config.world.image_size) for v in shown
        ]
        moments[frame] = Moment(prepare_frame(observation, config.scene), targets)
        photos[moments[frame]] = [torch.from_numpy(np.array(view["rgb"])) for view in shown]

    transitions, holding = [], False
    for start in sorted(starts):
        step = bisect_right(keyframes, start)
        keyframe = keyframes[step]
        action = recorded_action(episode, keyframe)
        now, then = moments[start], moments[keyframe]
        grasping = closes_on_object(now.frame, then.frame) and bool(then.frame.grip[1] >= _THICK)
        holding = holding and not now.frame.grip[0]
        transitions.append(
            Transition(
                episode.task,
                episode.instructions,
                start,
                step,
                now,
                then,
                action,
                holding,
                grasping,
            )
        )
        holding = holding or grasping
    return transitions


def closes_on_object(now: Frame, then: Frame) -> bool:
    """Whether the fingers close on something that was seen between them."""
    if not now.grip[0] or then.grip[0]:
        return False
    return now.has_object_near(then.gripper.position, then.grip[1] + _THICK)


def _moves(episode: Episode) -> list[int]:
    """The keyframes without pauses: a policy that learns to stand still may never start again."""
    moves = [then for now, then in pairwise(episode.stops) if not episode.still_between(now, then)]
    return moves or episode.keyframes


def _add_semantics(
    photos: dict[Moment, list[Tensor]], config: AgentConfig, device: torch.device
) -> None:
    images = [image for shown in photos.values() for image in shown]
    modelled = [view.modelled for moment in photos for view in moment.views]
    maps = iter(semantic_maps(images, modelled, config.world, device))
    for moment in photos:
        moment.views[:] = [replace(view, semantics=next(maps)) for view in moment.views]

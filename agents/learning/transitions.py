"""Episodes cut into samples: from one frame to the next keyframe."""

from bisect import bisect_right
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

import torch

from agents.config import AgentConfig
from agents.learning.frames import FrameInMemory, FrameOnDisk, add_semantics, frames_on_disk
from agents.network.heads.prediction import Action
from maniegs.base.console import track
from maniegs.data.episode import Episode
from maniegs.perception.frame import Frame
from maniegs.perception.perception import Perception
from maniegs.scene.scene import Scene
from maniegs.training import processes
from maniegs.training.cache import Cache

_THICK = 0.01  # metres of a finger's position

FrameSource = FrameInMemory | FrameOnDisk


@dataclass(frozen=True, eq=False)
class Transition:
    task: str  # for balancing batches and grouping scores; the policy never sees it
    instructions: list[str]
    start: int  # the frame's number in its episode
    step: int  # keyframes passed by then
    now: FrameSource
    then: FrameSource
    action: Action
    holding: bool  # something too thick to mistake for nothing
    grasping: bool  # such a thing, in this step
    acts: bool = True  # whether `action` is the right one here
    done: bool = False

    def seen_as(self, frame: Frame) -> "Transition":
        """With no views: they would not show the changed frame."""
        return replace(self, now=FrameInMemory(frame))


def recorded_action(episode: Episode, keyframe: int) -> Action:
    return Action.in_base(episode.action(keyframe), episode.base_pose)


def training_transitions(
    episodes: Sequence[Episode],
    config: AgentConfig,
    device: torch.device,
    store: Cache,
    plain: Collection[str] = (),
) -> list[Transition]:
    """Every sample of the episodes, with the targets that the config's losses need.

    The `plain` tasks go without copies of their frames.
    """
    transitions: list[Transition] = []
    inputs: list[FrameOnDisk] = []

    @cache
    def prepared(index: int) -> dict[int, FrameOnDisk]:
        own = without_copies(config) if episodes[index].task in plain else config
        return prepared_frames(episodes[index], own, store, {})

    for index in track(processes.share_of(range(len(episodes))), "Preparing frames"):
        prepared(index)
    # Whoever is done first takes on the others' shares from the far end. The rest is in the store.
    for index in reversed(range(len(episodes))):
        prepared(index)
    for index, episode in enumerate(episodes):
        starts, keyframes = _steps(episode, config, config.data.start_every)
        transitions += _cut(episode, starts, keyframes, prepared(index))
        inputs += [prepared(index)[start] for start in starts]
    if config.world_samples and config.loss.semantic:
        with processes.first_ahead():  # the teacher's large products do suit threads
            add_semantics(inputs, config, device, store)
    return transitions


def without_copies(config: AgentConfig) -> AgentConfig:
    """Messy frames and other cameras' take long, and only a network that leads needs them."""
    return replace(config, augment=replace(config.augment, mess_copies=0, other_view=0))


def prepared_frames(
    episode: Episode, config: AgentConfig, store: Cache, perceived: Mapping[int, Scene]
) -> dict[int, FrameOnDisk]:
    starts, keyframes = _steps(episode, config, config.data.start_every)
    return frames_on_disk(episode, sorted({*starts, *keyframes}), config, store, perceived)


def by_episode(transitions: Sequence[Transition]) -> list[Sequence[Transition]]:
    starts = [index for index, sample in enumerate(transitions) if sample.start == 0]
    return [transitions[first:end] for first, end in pairwise([*starts, len(transitions)])]


def keyframe_transitions(episode: Episode, config: AgentConfig) -> list[Transition]:
    """The steps that an agent would take, without views."""
    starts, keyframes = _steps(episode, config, start_every=0)
    perception = Perception(config.scene)
    frames = {
        frame: FrameInMemory(perception.frame(episode.observation(frame, config.scene.cameras)))
        for frame in (0, *keyframes)
    }
    return _cut(episode, starts, keyframes, frames)


def _steps(episode: Episode, config: AgentConfig, start_every: int) -> tuple[list[int], list[int]]:
    """The frames that samples start from, and those that they lead to."""
    keyframes = keyframes_of(episode, config)
    starts = {0, *keyframes[:-1]}
    if start_every:
        cameras, between = set(config.scene.cameras), range(0, keyframes[-1], start_every)
        starts.update(frame for frame in between if cameras <= set(episode.cameras_at(frame)))
    return sorted(starts), keyframes


def _cut(
    episode: Episode, starts: list[int], keyframes: list[int], frames: Mapping[int, FrameSource]
) -> list[Transition]:
    transitions, holding = [], False
    for start in starts:
        step = bisect_right(keyframes, start)
        keyframe = keyframes[step]
        action = recorded_action(episode, keyframe)
        now, then = frames[start], frames[keyframe]
        grasping = closes_on_object(now.frame, then.frame) and then.frame.opening >= _THICK
        holding = holding and not now.frame.is_open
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
    if not now.is_open or then.is_open:
        return False
    return now.has_object_near(then.gripper.position, then.opening + _THICK)


def keyframes_of(episode: Episode, config: AgentConfig) -> list[int]:
    """Perhaps without pauses: a policy that learns to stand still may never start again."""
    moves = [then for now, then in pairwise(episode.stops) if not episode.still_between(now, then)]
    return moves if moves and config.data.skip_pauses else episode.keyframes

"""The checks of an observation, over whole demonstrations."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from maniegs.base.console import track, warn
from maniegs.base.errors import InputError
from maniegs.data.episode import Episode
from maniegs.demos.alignment import misaligned
from maniegs.geometry.poses import pose_to_matrix, transform_points
from maniegs.perception.checks.diagnosis import diagnose
from maniegs.perception.config import SceneConfig

_JUST_OUTSIDE = 0.15  # metres. A retreat that is cut short by so much still does its work
_WIDER = 0.003  # metres of a finger's position


def doubts_about_episode(
    episode: Episode,
    config: SceneConfig | None,
    frames: Sequence[int] | None = None,
    cameras: list[str] | None = None,
) -> list[str]:
    """The first of each kind of doubt. Raises `InputError` for what cannot be right.

    It looks at the first frame and the keyframes: at all their images, or only at those of
    `frames` and `cameras`.
    """
    doubts: dict[str, str] = {}
    for frame in episode.stops:
        source = f"{episode.source}, frame {frame}"
        shown = frames is None or frame in frames
        seen = episode.observation(frame, (cameras or episode.cameras_at(frame)) if shown else [])
        for doubt in diagnose(seen, config, source).findings:
            doubts.setdefault(_kind_of(doubt), f"{source}: {doubt}")
    return [*doubts.values(), *_about_actions(episode, config)]


def doubts_about_colour(episode: Episode) -> list[str]:
    found = filter(None, (misaligned(episode, camera) for camera in episode.views))
    return [f"{episode.source}: {fault}; have the camera's driver align them" for fault in found]


def check_for_training(episodes: Sequence[Episode], config: SceneConfig) -> None:
    """Refuse or warn. Two images of each episode show most faults, and keep the start quick."""
    kinds = defaultdict(list)
    for episode in track(episodes, "Checking"):
        frames = [0, episode.stops[len(episode.stops) // 2]]
        for doubt in doubts_about_episode(episode, config, frames, config.cameras):
            kinds[_kind_of(doubt)].append(doubt)
    for first, *others in kinds.values():
        warn(first + (f" (and likewise in {len(others)} more episodes)" if others else ""))


def _kind_of(doubt: str) -> str:
    """What stays the same from frame to frame: the first words, without their figures."""
    return "".join(filter(str.isalpha, doubt.rpartition(": ")[2]))[:40]


def _about_actions(episode: Episode, config: SceneConfig | None) -> Iterable[str]:
    opened = episode.gripper_open[episode.stops] > 0.5
    widths = np.abs(episode.finger_positions[episode.stops]).mean(1)
    if opened.any() and not opened.all() and widths[~opened].min() > widths[opened].max() + _WIDER:
        yield (
            f"{episode.source}: the fingers are wider apart when gripper_open is 0 than when it is "
            "1; give 1 for open, and each finger's distance from the middle"
        )
    if config is None:
        return
    to_base = np.linalg.inv(pose_to_matrix(episode.base_pose))
    targets = transform_points(to_base, episode.gripper_pose[episode.keyframes, :3])
    outside = np.linalg.norm(targets - targets.clip(*config.workspace), axis=1)
    message = (
        f"{episode.source}: its keyframes lie up to {outside.max():.2f} m outside the workspace, "
        "which a policy never leaves; check base_pose, or set scene.workspace_low and _high"
    )
    if outside.min() > _JUST_OUTSIDE:
        raise InputError(message)
    if outside.max() > _JUST_OUTSIDE:
        yield message

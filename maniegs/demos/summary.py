"""What a dataset holds, and what is odd about it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from maniegs.base.console import track
from maniegs.base.errors import InputError
from maniegs.base.tables import format_table
from maniegs.data.dataset import warnings_of
from maniegs.data.episode import Episode
from maniegs.data.observation import image_faults
from maniegs.demos.checks import doubts_about_colour, doubts_about_episode
from maniegs.geometry.depth import has_reading
from maniegs.perception.config import SceneConfig

_PLAUSIBLE_DEPTH = 20.0  # metres


def summarise_dataset(
    episodes: Sequence[Episode], config: SceneConfig | None = None
) -> dict[str, Any]:
    """Counts and warnings. It decodes the images of every first frame and keyframe."""
    warnings = warnings_of(episodes)
    first_seen: dict[str, str] = {}
    for episode in track(episodes, "Checking images"):
        warnings += _image_warnings(episode)
        try:
            warnings += doubts_about_episode(episode, config) + doubts_about_colour(episode)
            if config is not None:
                episode.observation(0, config.cameras)
        except InputError as refusal:  # `inspect` is how one finds out more, so it goes on
            warnings.append(f"{refusal}. Training will refuse this episode")
        if (twin := first_seen.setdefault(episode.fingerprint(), episode.source)) != episode.source:
            warnings.append(f"{episode.source}: repeats {twin}")

    cameras = Counter(camera for episode in episodes for camera in episode.views)
    warnings += [
        f"camera '{camera}' is in only {count} of {len(episodes)} episodes"
        for camera, count in cameras.items()
        if count < len(episodes)
    ]
    tasks = {}
    for task in dict.fromkeys(episode.task for episode in episodes):
        own = [episode for episode in episodes if episode.task == task]
        tasks[task] = {
            "episodes": len(own),
            "keyframes": sum(len(episode.keyframes) for episode in own),
            "variations": len({episode.variation for episode in own}),
        }
    return {
        "episodes": len(episodes),
        "cameras": sorted(cameras),
        "warnings": warnings,
        "tasks": tasks,
    }


def summary_table(summary: dict[str, Any]) -> str:
    columns = ["episodes", "keyframes", "variations"]
    rows = [
        [task, *(counts[name] for name in columns)] for task, counts in summary["tasks"].items()
    ]
    rows.append(["all", *(sum(row[index] for row in rows) for index in (1, 2, 3))])
    table, cameras = format_table(["task", *columns], rows), ", ".join(summary["cameras"])
    warnings = (f"warning: {message}" for message in summary["warnings"])
    return "\n".join([table, "", f"cameras: {cameras}", *warnings])


def _image_warnings(episode: Episode) -> Iterator[str]:
    if not any(set(episode.stops) <= set(frames) for frames in episode.views.values()):
        yield f"{episode.source}: no camera shows the first frame and every keyframe"
    for camera, frames in episode.views.items():
        problems: dict[str, int] = {}
        for frame in filter(frames.__contains__, episode.stops):
            view = frames[frame]()
            readings = view["depth"][has_reading(view["depth"])]
            if readings.size and np.median(readings) > _PLAUSIBLE_DEPTH:
                problems.setdefault("has depth that seems not to be in metres", frame)
            for fault in image_faults(view):
                problems.setdefault(fault, frame)
        for problem, frame in problems.items():
            yield f"{episode.source}: camera '{camera}' {problem}, first at frame {frame}"

"""Pictures for checking a dataset by eye: depth, points and keyframes."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from maniegs.base.console import track
from maniegs.base.files import write_figure
from maniegs.data.episode import Episode
from maniegs.demos.perceived import draw_perceived
from maniegs.geometry.depth import has_reading, project, unproject
from maniegs.geometry.poses import pose_to_matrix, transform_points
from maniegs.perception.config import SceneConfig
from maniegs.perception.perception import Perception

_COLUMNS = 6
_MARGIN = 0.45  # metres of scene drawn around the gripper's path


def plot_dataset(
    episodes: Sequence[Episode], folder: Path, config: SceneConfig | None
) -> list[Path]:
    """Draw the first episode of each task into `folder/<task>.png`."""
    folder.mkdir(parents=True, exist_ok=True)
    firsts = {episode.task: episode for episode in reversed(episodes) if episode.views}
    paths = []
    for task in track(sorted(firsts), "Drawing"):
        paths.append(folder / (re.sub(r"[^\w-]", "_", task) + ".png"))
        write_figure(paths[-1], _figure(firsts[task], config))
    return paths


def _figure(episode: Episode, config: SceneConfig | None) -> Figure:
    shown_stops = {name: len(views.keys() & episode.stops) for name, views in episode.views.items()}
    camera = max(shown_stops, key=lambda name: (shown_stops[name], name == "front"))
    shots = episode.views[camera]
    frames = [frame for frame in episode.stops if frame in shots] or sorted(shots)[:1]
    rows = -(-len(frames) // _COLUMNS)
    heights = [4.2, 2.4 * rows] + ([0.7 + 2.4 * len(config.cameras)] if config else [])
    figure = Figure(figsize=(14, 0.4 + sum(heights)), layout="constrained")
    figure.suptitle(f"{episode.task}: “{episode.instructions[0]}”", parse_math=False)
    top, bottom, *more = figure.subfigures(len(heights), squeeze=False, height_ratios=heights)[:, 0]
    if config:
        chosen = dict.fromkeys([0, episode.stops[len(episode.stops) // 2]])
        seen = {frame: episode.observation(frame, config.cameras) for frame in chosen}
        draw_perceived(more[0], seen, Perception(config))

    depth_axes, above, side = top.subplots(1, 3)
    depth = shots[frames[0]]()["depth"]
    read = has_reading(depth)
    near, far = np.quantile(depth[read], [0.01, 0.99]) if read.any() else (0, 1)
    shown = depth_axes.imshow(np.where(read, depth, np.nan), vmin=near, vmax=far)
    top.colorbar(shown, label="metres", extend="both")
    depth_axes.set_title(f"depth, {camera}, frame {frames[0]}", parse_math=False)
    _draw_points(above, episode, frames[0], (0, 1, 2), "from above")
    _draw_points(side, episode, frames[0], (0, 2, 1), "from the side")

    panels = bottom.subplots(rows, _COLUMNS, squeeze=False).ravel()
    for axes in panels:
        axes.set_axis_off()
    for axes, frame in zip(panels, frames, strict=False):
        _draw_frame(axes, episode, camera, frame)
    bottom.suptitle("keyframes: ○ the gripper, ✕ its next target")
    return figure


def _draw_points(
    axes: Axes, episode: Episode, frame: int, order: tuple[int, ...], title: str
) -> None:
    """Every camera's points in the base's frame: a wrong calibration shows as a doubled scene."""
    to_base = np.linalg.inv(pose_to_matrix(episode.base_pose))
    views = [episode.views[camera][frame]() for camera in episode.cameras_at(frame)]
    own = (unproject(view["depth"], view["intrinsics"]).reshape(-1, 3) for view in views)
    poses = (to_base @ view["camera_to_world"] for view in views)
    points = np.concatenate([*map(transform_points, poses, own)])[:, order]
    colours = np.concatenate([view["rgb"].reshape(-1, 3) for view in views]) / 255
    path = transform_points(to_base, episode.gripper_pose[episode.stops, :3])[:, order]
    near = ((points > path.min(0) - _MARGIN) & (points < path.max(0) + _MARGIN)).all(1)
    drawn = np.flatnonzero(near)[np.argsort(points[near, 2])]
    axes.scatter(points[drawn, 0], points[drawn, 1], c=colours[drawn], s=5, linewidths=0)
    axes.plot(*path[:, :2].T, "o-", color="tab:red", markersize=4, linewidth=1)
    labels = [f"{'xyz'[axis]} from the base, m" for axis in order]
    axes.set(xlabel=labels[0], ylabel=labels[1], aspect="equal", facecolor="0.85")
    axes.set_title(f"points and keyframes, {title}")


def _draw_frame(axes: Axes, episode: Episode, camera: str, frame: int) -> None:
    view = episode.views[camera][frame]()
    axes.imshow(view["rgb"])
    axes.autoscale(False)
    following = [keyframe for keyframe in episode.keyframes if keyframe > frame][:1]
    tips = episode.gripper_pose[[frame, *following], :3]
    pixels = project(tips, view["intrinsics"], view["camera_to_world"])
    for (u, v), marker in zip(pixels, "ox", strict=False):
        axes.plot(u, v, marker, color="cyan", fillstyle="none", markeredgewidth=2)
    axes.set_title(f"frame {frame}, {'open' if episode.gripper_open[frame] > 0.5 else 'closed'}")

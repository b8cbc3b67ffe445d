"""Pictures of what perception makes of an observation, for checking settings and calibration."""

from itertools import combinations, product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from maniegs.base.arrays import Array
from maniegs.data.observation import Observation
from maniegs.geometry.box import Box
from maniegs.geometry.camera import Camera
from maniegs.geometry.depth import project
from maniegs.geometry.poses import transform_points
from maniegs.perception.base_frame import camera_in_base, gripper_in_base
from maniegs.perception.parts import Part
from maniegs.perception.perception import Perception

_PARTS = {
    Part.NO_READING: ("no reading", (0, 0, 0)),
    Part.SURROUNDINGS: ("table and room", (0.8, 0.8, 0.8)),
    Part.ARM: ("arm", (0.35, 0.45, 0.85)),
    Part.HAND: ("hand", (0.75, 0.35, 0.8)),
    Part.OBJECT: ("objects", (1, 0.6, 0.1)),
}
_WORKSPACE, _ROBOT, _TOKENS = "lime", "deepskyblue", "red"


def draw_perceived(
    figure: SubFigure, frames: dict[int, Observation], perception: Perception
) -> None:
    """A row for each camera, with three pictures for each of the numbered `frames`."""
    config, rng = perception.config, np.random.default_rng(0)
    panels = figure.subplots(len(config.cameras), 3 * len(frames), squeeze=False)
    for column, (number, observation) in enumerate(frames.items()):
        views = perception.views(observation)
        centres = (
            perception.fused(views, observation).scene(config, rng).patches.means[:, 0].numpy()
        )
        for row, name, seen in zip(panels, config.cameras, views, strict=True):
            photo, parts, tokens = row[3 * column :][:3]
            view = observation["cameras"][name]
            _show(photo, f"{name}, frame {number}", view["rgb"])
            _draw_settings(photo, camera_in_base(view, observation), observation, perception)
            _show(
                parts,
                "each pixel's part",
                np.array([rgb for _, rgb in _PARTS.values()])[seen.parts],
            )
            shown = np.where((seen.parts == Part.OBJECT)[..., None], seen.rgb, 200 + seen.rgb // 8)
            _show(tokens, "objects and tokens", shown)
            tokens.plot(*_pixels(centres, seen.camera).T, ".", color=_TOKENS, markersize=2.5)
    legend = [
        Line2D([], [], color=_WORKSPACE, label="workspace"),
        Line2D([], [], color=_ROBOT, label="where the settings put the robot"),
        *(Patch(color=rgb, label=label) for label, rgb in _PARTS.values()),
        Line2D([], [], color=_TOKENS, marker=".", linestyle="", label="tokens"),
    ]
    figure.legend(handles=legend, loc="outside lower center", ncols=len(legend), frameon=False)
    figure.suptitle("what the policy will see")


def _draw_settings(
    axes: Axes, camera: Camera, observation: Observation, perception: Perception
) -> None:
    config = perception.config
    low, high = config.workspace
    floor = low[2] if config.table_height is None else max(low[2], config.table_height)
    lines = {
        _WORKSPACE: _edges(Box([*low[:2], floor], high)),
        _ROBOT: transform_points(gripper_in_base(observation), _edges(config.gripper.hand)),
    }
    if (joints := observation.get("joint_positions")) is not None:
        origins = config.robot_arm.frames(joints)[:, :3, 3]
        lines[_ROBOT] = np.concatenate([lines[_ROBOT], np.stack([origins[:-1], origins[1:]], 1)])
    for colour, segments in lines.items():
        for start, end in segments:  # in pieces, as a part may lie behind the camera
            axes.plot(*_pixels(np.linspace(start, end, 50), camera).T, color=colour, linewidth=1)


def _pixels(points: Array, camera: Camera) -> Array:
    return project(points, camera.intrinsics.numpy(), camera.camera_to_world.numpy())


def _edges(box: Box) -> Array:
    """[12, 2, 3]."""
    corners = np.array(list(product(*zip(*box, strict=True))))
    return np.array([(a, b) for a, b in combinations(corners, 2) if (a != b).sum() == 1])


def _show(axes: Axes, title: str, image: Array) -> None:
    axes.imshow(image, interpolation="nearest")
    axes.autoscale(False)
    axes.set_axis_off()
    axes.set_title(title, parse_math=False)

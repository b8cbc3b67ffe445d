"""Whether a scene is like those of the demos: in its shapes, and in the order of its channels."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import cdist

from agents.repertoire import Repertoire, Skill
from maniegs.base.arrays import Array
from maniegs.perception.frame import Frame
from maniegs.scene.scene import Scene

_CELL = 0.015  # metres
_HEIGHTS = (0.012, 0.035, 0.07, 0.13, 0.22, 0.35, 0.5)  # above the table
_FEW_CELLS = 8  # so many are noise
_NOVEL = 3.0  # times the spread of the demos

_LEVELS = 16  # of a colour channel
_USUAL_SHARE = 0.001  # of the demos' pixels
_SAME_COLOUR = 2.0  # levels
_TELLING_SHARE, _TELLING_ODDS = 0.15, 8


def outline(frame: Frame, table_height: float | None) -> Array:
    """How much there is at each height, on a log scale. Place, heading and colour do not count."""
    points = frame.objects.means.numpy()
    floor = np.quantile(points[:, 2], 0.02) if table_height is None else table_height
    layers = np.digitize(points[:, 2] - floor, _HEIGHTS)
    cells = np.unique(
        np.column_stack([layers, points[:, :2] // _CELL]).astype(int) @ [1, 16, 2**20]
    )
    return np.log1p(np.bincount(cells % 16, minlength=len(_HEIGHTS) + 1) / _FEW_CELLS)


def scene_warnings(scene: Scene, repertoire: Repertoire | None, skill: Skill | None) -> list[str]:
    if repertoire is None:
        return []
    cameras = scene.observation["cameras"]
    found = [
        f"Camera '{name}' seems to give BGR: its colours are those of the demos with red and blue "
        "swapped. Give RGB."
        for name, usual in repertoire.colours.items()
        if name in cameras and looks_swapped(cameras[name]["rgb"], usual)
    ]
    shapes = outline(scene.frame, scene.perception.config.table_height)
    if repertoire.novelty(shapes, skill) > _NOVEL:
        found.append(
            "The scene is unlike those in the demos of this request: it has other objects, some "
            "are hidden, or a camera's pose is wrong."
        )
    return found


def usual_colours(images: Sequence[Array]) -> list[list[int]]:
    """The colours that fill the images, in coarse levels."""
    colours, shares = _histogram(images)
    return colours[shares > _USUAL_SHARE].tolist()


def looks_swapped(image: Array, usual: list[list[int]]) -> bool:
    """Whether many pixels have a usual colour only with red and blue swapped, and few only as is.

    Another tablecloth or lamp makes colours unusual in both orders, or leaves the rest as it was.
    """
    colours, shares = _histogram([image])
    as_is, swapped = (
        (cdist(each, np.reshape(usual, (-1, 3))) <= _SAME_COLOUR).any(1)
        for each in (colours, colours[:, ::-1])
    )
    in_favour, against = shares[swapped & ~as_is].sum(), shares[as_is & ~swapped].sum()
    return bool(in_favour > max(_TELLING_SHARE, _TELLING_ODDS * against))


def _histogram(images: Sequence[Array]) -> tuple[Array, Array]:
    thinned = [image[:: len(image) // 64 + 1, :: len(image) // 64 + 1] for image in images]
    levels = np.concatenate([image.reshape(-1, 3) for image in thinned]) // (256 // _LEVELS)
    codes, counts = np.unique(np.ravel_multi_index(levels.T, [_LEVELS] * 3), return_counts=True)
    return np.column_stack(np.unravel_index(codes, [_LEVELS] * 3)), counts / counts.sum()

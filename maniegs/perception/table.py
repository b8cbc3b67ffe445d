"""Finding the support surface among a camera's points. All is in the base's frame."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.spatial.transform import Rotation

from maniegs.base.arrays import Array
from maniegs.base.kernels import kernel
from maniegs.geometry.box import Box
from maniegs.geometry.poses import rigid_matrix

LARGE = 0.1  # square metres. A smaller surface may be a board or a book
WRIST = 0.4  # metres from the fingertips, within which a camera may be one that the arm carries

_SLOPES = np.tan(np.radians(list(product(range(-5, 6), repeat=2))))  # along x and y
_SLAB = 0.006  # metres
_POINTS = 700
_SMALLEST = 0.01  # square metres
_SEARCHED = 0.1  # metres above and below the expected height
_MAD_TO_SIGMA = 1.4826


@dataclass(frozen=True, eq=False)
class Table:
    plane: Array  # [3]: its height is a x + b y + c
    bend: Array  # [6]: the same with x², x y and y², since depth cameras warp what is flat
    noise: float  # the spread of its points' heights, in metres
    area: float  # of what is seen of it, in square metres

    @property
    def normal(self) -> Array:
        upward = np.array([-self.plane[0], -self.plane[1], 1])
        return upward / np.linalg.norm(upward)

    @property
    def tilt_deg(self) -> float:
        return float(np.degrees(np.arccos(self.normal[2])))

    def heights(self, points: Array) -> Array:
        """Of the points [N, 3] above it."""
        return points[:, 2] - _terms(points) @ self.bend

    def level_height(self, eye: Array) -> float:
        """The height that it has once the camera at `eye` is turned so as to make it level."""
        return float(eye[2] - (eye[2] - self.plane @ [*eye[:2], 1]) * self.normal[2])

    def is_near(self, eye: Array, height: float, metres: float = 0.03, degrees: float = 3) -> bool:
        """Whether a small error in the pose of the camera at `eye` explains where it is seen."""
        return abs(self.level_height(eye) - height) <= metres and self.tilt_deg <= degrees

    def levelling(self, eye: Array, height: float) -> Array:
        """The turn about `eye` and the vertical shift [4, 4] that lay it level at `height`."""
        turn = Rotation.align_vectors([0, 0, 1], self.normal)[0].as_matrix()
        return rigid_matrix(turn, eye - turn @ eye + [0, 0, height - self.level_height(eye)])


def find_table(
    points: Array, pixel_areas: Array, eye: Array, workspace: Box, expected: float | None
) -> Table | None:
    """The largest nearly level surface in the workspace, or near the `expected` height.

    `pixel_areas` [N] are square metres, as if each point lay on a level surface.
    """
    low, high = np.array(workspace)
    if expected is not None:
        low[2], high[2] = expected - _SEARCHED, expected + _SEARCHED
    near = np.flatnonzero(Box(low.tolist(), high.tolist()).holds(points) & (points[:, 2] < eye[2]))
    every = len(near) // _POINTS + 1
    points, areas = points[near[::every]], pixel_areas[near[::every]] * every
    if len(points) < 12:
        return None

    on = _in_fullest_slabs(points[:, 2] - _SLOPES @ points[:, :2].T, areas)

    terms = _terms(points)
    for _ in range(4):
        plane = np.linalg.lstsq(terms[on, :3], points[on, 2])[0]
        rest = points[:, 2] - terms[:, :3] @ plane
        # The ridge keeps a surface that is seen only in part from curling away beyond that part.
        ridge = np.diag([0, 0, 0, 1, 1, 1]) * 1e-5 * on.sum() + 1e-12 * np.eye(6)
        bend = np.linalg.solve(terms[on].T @ terms[on] + ridge, terms[on].T @ rest[on])
        misses = np.abs(rest - terms @ bend)
        noise = _MAD_TO_SIGMA * np.median(misses[on])
        on = misses <= max(3 * noise, 1e-4)
    area = float(areas[misses < max(3 * noise, _SLAB)].sum())
    table = Table(plane, bend + np.pad(plane, (0, 3)), float(noise), area)
    return table if area >= _SMALLEST and table.tilt_deg < 7 else None


def level_pixel_areas(depth: Array, drops: Array, intrinsics: Array) -> Array:
    """What a pixel covers of a level surface that lies `drops` metres below the camera."""
    return depth**3 / (intrinsics[0, 0] * intrinsics[1, 1] * np.maximum(drops, 0.2 * depth))


@kernel(nogil=True)
def _in_fullest_slabs(levels: Array, areas: Array) -> Array:
    """A Hough transform: each slope's `levels` [slopes, N] fill slabs, and the best pair wins."""
    lowest = levels.min()
    count = int((levels.max() - lowest) / _SLAB) + 2
    filled = np.zeros(len(levels) * count)
    for slope in range(len(levels)):
        for point, area in enumerate(areas):
            filled[slope * count + int((levels[slope, point] - lowest) / _SLAB)] += area
    slope, slab = divmod(int((filled[:-1] + filled[1:]).argmax()), count)
    slabs = ((levels[slope] - lowest) / _SLAB).astype(np.int64)
    return (slabs == slab) | (slabs == slab + 1)


def _terms(points: Array) -> Array:
    x, y, _ = points.T
    return np.stack([x, y, np.ones_like(x), x * x, x * y, y * y], 1)

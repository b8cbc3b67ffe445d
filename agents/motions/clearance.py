"""Where the gripper, and what it holds, would run into things that the cameras see."""

from collections.abc import Iterator
from functools import cached_property
from itertools import groupby, product

import numpy as np
from scipy.spatial.transform import Rotation

from maniegs.base.arrays import Array
from maniegs.data.paths import (
    PATH_POSITION,
    PATH_QUATERNION,
    PATH_TIME,
    distances_along,
    subdivided,
)
from maniegs.geometry.box import Box
from maniegs.geometry.sampling import within
from maniegs.scene.scene import Scene

# Lengths are metres.
_STRIDE = 0.01
_FEWEST_POINTS = 3  # fewer may be noise
_TOUCH = 0.012  # so near to the gripper, a thing counts as touched
_CARRIED_WITHIN = 0.25  # of the fingertips
_DETOURS = (0.04, 0.08, 0.14, 0.22, 0.32, 0.45)
_RAMPS = (0.35, 0.1, 0.01)  # the shares of the way in which a detour swings out, and back
_SPEED = 0.25  # metres a second, for the way that a detour adds


class Clearance:
    def __init__(self, scene: Scene) -> None:
        self._scene, self._points = scene, scene.standing.sparse

    def contact_lengths(self, path: Array) -> tuple[float, float]:
        """How far it runs before its longest stretch that touches nothing, and after that."""
        rows = subdivided(path)
        touches = self._inside(rows, self._points, _TOUCH).sum(1) >= _FEWEST_POINTS
        touches |= rows[:, PATH_POSITION][:, 2] < self._scene.floor + _TOUCH
        gone = distances_along(rows)
        runs = (list(run) for hit, run in groupby(range(len(rows)), touches.item) if not hit)
        if not (free := max(runs, key=lambda run: gone[run[-1]] - gone[run[0]], default=None)):
            return round(float(gone[-1]), 3), round(float(gone[-1]), 3)
        return round(float(gone[free[0]]), 3), round(float(gone[-1] - gone[free[-1]]), 3)

    def clear_way(self, path: Array, leaving: float, arriving: float, rigid: bool) -> Array | None:
        """The path, with the least detour that clears what its demos did not touch; or None.

        A `rigid` path, such as that of a door's handle, allows no detour.
        """
        rows = subdivided(path)
        gone = distances_along(rows)
        free = np.flatnonzero((gone >= leaving) & (gone <= gone[-1] - arriving))
        if len(free) < 2:
            return path
        # What the gripper is at, when the free stretch begins and ends, no detour could avoid.
        points = self._points[~self._inside(rows[free[[0, -1]]], self._points, _TOUCH).any(0)]
        if self._is_clear(rows[free], points, 0):
            return path
        workspace = self._scene.perception.config.workspace
        for detour in () if rigid else self._detours(rows[free[0] : free[-1] + 1]):
            positions = detour[1:-1, PATH_POSITION]
            low, high = np.minimum(workspace.low, rows[:, PATH_POSITION].min(0)), workspace.high
            allowed = ((positions >= low) & (positions <= high)).all()
            if allowed and self._is_clear(subdivided(detour), points, _TOUCH / 2):
                later = rows[free[-1] + 1 :].copy()
                later[:, PATH_TIME] += detour[-1, PATH_TIME] - rows[free[-1], PATH_TIME]
                return np.vstack([rows[: free[0]], detour, later])
        return None

    def _detours(self, rows: Array) -> Iterator[Array]:
        """Upwards, back from the gripper's approach, and to either side: the shortest first."""
        gone, positions = distances_along(rows), rows[:, PATH_POSITION]
        side = np.cross([0, 0, 1], positions[-1] - positions[0])
        side /= np.linalg.norm(side) + 1e-9
        back = -Rotation.from_quat(rows[-1, PATH_QUATERNION]).as_matrix()[:, 2]
        ways = [np.array([0, 0, 1]), side, -side, *[back] * int(back[2] < 0.9)]
        shares = np.minimum(gone, gone[-1] - gone) / (gone[-1] + 1e-9)
        for metres, way, ramp in product(_DETOURS, ways, _RAMPS):
            detour = rows.copy()
            detour[:, PATH_POSITION] += metres * way * np.minimum(shares / ramp, 1)[:, None]
            detour[:, PATH_TIME] += np.cumsum(
                np.diff(distances_along(detour) - gone, prepend=0).clip(0) / _SPEED
            )
            yield detour

    def _is_clear(self, rows: Array, points: Array, margin: float) -> bool:
        return bool(self._inside(rows, points, margin).sum(1).max() < _FEWEST_POINTS)

    def _inside(self, rows: Array, points: Array, margin: float) -> Array:
        """[rows, points]: which lie within the gripper or its load, grown by `margin`."""
        boxes = np.array(self._boxes) + np.array([[-margin], [margin]])
        positions, inside = rows[:, PATH_POSITION], np.zeros((len(rows), len(points)), bool)
        reach = np.linalg.norm(np.abs(boxes).max(1), axis=1).max()
        near = Box(positions.min(0) - reach, positions.max(0) + reach).holds(points)
        axes = Rotation.from_quat(rows[:, PATH_QUATERNION]).as_matrix().astype("f4")
        x, y, z = np.moveaxis(axes.mT @ (points[near] - positions[:, None]).astype("f4").mT, 1, 0)
        for low, high in boxes:
            across = (x > low[0]) & (x < high[0]) & (y > low[1]) & (y < high[1])
            inside[:, near] |= across & (z > low[2]) & (z < high[2])
        return inside

    @cached_property
    def _boxes(self) -> list[Box]:
        """In the gripper's frame."""
        scene, hand = self._scene, self._scene.hand
        gripper = scene.perception.config.gripper
        boxes = [gripper.hand]
        if finger := gripper.finger:
            out, middle = hand.opening + finger.high[1], gripper.middle(hand.opening)
            low = [finger.low[0], middle - out, finger.low[2]]
            high = [finger.high[0], middle + out, finger.high[2]]
            boxes.append(Box(low, high))
        if hand.is_holding:
            seen = scene.surfaces.sparse
            load = hand.local(seen[~within(seen, scene.standing.points, _STRIDE / 2)])
            if len(load := load[np.linalg.norm(load, axis=1) < _CARRIED_WITHIN]) > _FEWEST_POINTS:
                boxes.append(Box(*np.quantile(load, [0.03, 0.97], axis=0)))
        return boxes

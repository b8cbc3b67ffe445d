"""Iterated closest points for one camera's pose on its mount, which is the base or the hand."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import RigidTransform

from maniegs.base.arrays import Array
from maniegs.demos.importing.state import Surface
from maniegs.geometry.depth import project, unproject
from maniegs.geometry.poses import transform_points

_PIXELS_ACROSS = 320
_NEIGHBOURS = 12  # of which a seen point's normal is taken
# Lengths are metres.
_HIDING_CELL, _BEHIND = 0.006, 0.008
ON_SURFACE, _NOISE_AT_A_METRE = 0.004, 0.003


@dataclass(frozen=True, eq=False)
class Shot:
    """One depth image. Poses are in the base's frame."""

    episode: int
    rgb: Array
    depth: Array
    intrinsics: Array
    mount: Array  # [4, 4]
    links: Array  # [L, 4, 4]

    @cached_property
    def grid(self) -> Array:
        """Points [H, W, 3] in the camera's frame, of a few hundred pixels across."""
        step = -(-self.depth.shape[1] // _PIXELS_ACROSS)
        return unproject(self.depth[::step, ::step], self.intrinsics / [[step], [step], [1]])

    @cached_property
    def points(self) -> Array:
        return self.grid[np.isfinite(self.grid[..., 2])]

    def robot(self, surfaces: Sequence[Surface], every: int = 1) -> Surface:
        pairs = list(zip(self.links, surfaces, strict=True))
        return (
            np.concatenate([transform_points(link, own[0][::every]) for link, own in pairs]),
            np.concatenate([own[1][::every] @ link[:3, :3].T for link, own in pairs]),
        )

    def visible(self, robot: Surface, pose: Array) -> Surface:
        """The part that the camera could see from `pose` on its mount."""
        (points, normals), camera = robot, self.mount @ pose
        pixels, rays = project(points, self.intrinsics, camera), points - camera[:3, 3]
        inside = ((pixels >= 0) & (pixels < self.depth.shape[::-1])).all(1)
        front = np.flatnonzero(inside & (np.vecdot(rays, normals) < 0))
        if not len(front):
            return points[front], normals[front]
        ranges = np.linalg.norm(rays[front], axis=1)
        side = _HIDING_CELL * self.intrinsics[0, 0] / np.median(ranges)
        cells = np.unique((pixels[front] // side) @ [1, 2**20], return_inverse=True)[1]
        nearest = np.full(len(front), np.inf)
        np.minimum.at(nearest, cells, ranges)
        front = front[ranges < nearest[cells] + _BEHIND]
        return points[front], normals[front]


class Rows(NamedTuple):
    """Linearised: each seen point's height above its surface, and its slopes in the pose."""

    gaps: Array  # [N]
    slopes: Array  # [N, 6], for a turn and a shift in the camera's own frame
    missed: int  # points with no surface near


class OnRobot:
    """Some points of a shot, which should lie on the robot."""

    def __init__(self, shot: Shot, points: Array, robot: Surface) -> None:
        self._shot, self._points, self._robot, self._tree = shot, points, robot, KDTree(robot[0])
        self._noise = _noise_of(points)

    def rows(self, pose: Array, reach: float) -> Rows:
        camera = self._shot.mount @ pose
        seen = transform_points(camera, self._points)
        distances, nearest = self._tree.query(
            seen, distance_upper_bound=max(reach, 3 * self._noise)
        )
        near = np.isfinite(distances)
        points, normals = (each[nearest[near]] for each in self._robot)
        # From afar, a point is drawn to the surface itself, and not just to its plane.
        far = distances[near] > 3 * self._noise
        normals[far] = (seen[near] - points)[far] / distances[near][far, None]
        gaps = np.vecdot(seen[near] - points, normals)
        slopes, weight = (
            _slopes(self._points[near], normals @ camera[:3, :3]),
            ON_SURFACE / self._noise,
        )
        return Rows(weight * gaps, weight * slopes, int(np.sum(~near)))


class OnScene:
    """Some points of a moving camera's shot, which should lie on the scene that another shows."""

    def __init__(self, shot: Shot, points: Array, other: Shot, others: Array) -> None:
        self._points, self._others, self._tree = points, others, KDTree(others)
        self._between = np.linalg.inv(other.mount) @ shot.mount
        around = others[self._tree.query(others, _NEIGHBOURS)[1]]
        around -= around.mean(1, keepdims=True)
        self._normals = np.linalg.eigh(around.mT @ around)[1][..., 0]

    def rows(self, pose: Array, reach: float) -> Rows:
        motion = np.linalg.inv(pose) @ self._between @ pose
        seen = transform_points(motion, self._points)
        distances, nearest = self._tree.query(seen, distance_upper_bound=max(reach, 0.02))
        near = np.isfinite(distances)
        seen, others, normals = (
            seen[near],
            self._others[nearest[near]],
            self._normals[nearest[near]],
        )
        slopes = _slopes(self._points[near], normals @ motion[:3, :3]) - _slopes(seen, normals)
        return Rows(np.vecdot(seen - others, normals), slopes, int(np.sum(~near)))


Term = OnRobot | OnScene


def fitted(terms: Sequence[Term], pose: Array, reaches: Sequence[float] | Array) -> Array:
    """One round for each reach, beyond which a point is not matched."""
    for reach in reaches:
        parts = list(normal_equations(terms, pose, reach))
        matrix, vector = (np.sum([part[n] for part in parts], 0) for n in (0, 1))
        step = -np.linalg.solve(matrix + (1e-6 * np.trace(matrix) + 1e-9) * np.eye(6), vector)
        pose = pose @ RigidTransform.from_exp_coords(step).as_matrix()
    return pose


def normal_equations(
    terms: Sequence[Term], pose: Array, reach: float
) -> Iterator[tuple[Array, Array]]:
    """Of each term. A point that fits worse counts less and less."""
    for gaps, slopes, _ in (term.rows(pose, reach) for term in terms):
        weighted = slopes.T / (1 + (gaps / max(ON_SURFACE, reach / 3)) ** 2) ** 2
        yield weighted @ slopes, weighted @ gaps


def inliers(terms: Sequence[Term], pose: Array) -> tuple[float, int]:
    """About how many of their points lie on a surface, and how many there are."""
    rows = [term.rows(pose, 3 * ON_SURFACE) for term in terms]
    gaps = np.concatenate([np.zeros(0), *(each.gaps for each in rows)])
    return float(np.sum(1 / (1 + (gaps / ON_SURFACE) ** 4))), len(gaps) + sum(
        r.missed for r in rows
    )


def thinned(points: Array, count: int) -> Array:
    return points[np.linspace(0, len(points) - 1, min(count, len(points))).astype(int)]


def on_robot(
    shot: Shot, surfaces: Sequence[Surface], pose: Array, reach: float, count: int
) -> OnRobot:
    """Of the points that lie within `reach` of what the camera should see of it."""
    robot = shot.visible(shot.robot(surfaces), pose)
    seen = transform_points(shot.mount @ pose, shot.points)
    low, high = robot[0].min(0, initial=np.inf) - reach, robot[0].max(0, initial=-np.inf) + reach
    near = np.flatnonzero(((seen > low) & (seen < high)).all(1))
    near = thinned(near, 4 * count)
    near = near[np.isfinite(KDTree(robot[0]).query(seen[near], distance_upper_bound=reach)[0])]
    return OnRobot(shot, thinned(shot.points[near], count), robot)


def _noise_of(points: Array) -> float:
    """A stereo camera's grows with the square of the distance."""
    return max(
        ON_SURFACE, _NOISE_AT_A_METRE * float(np.median(points[:, 2])) ** 2 if len(points) else 0
    )


def _slopes(points: Array, normals: Array) -> Array:
    return np.hstack([np.cross(points, normals), normals])

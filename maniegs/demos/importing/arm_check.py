"""Whether the joints put the arm where the depth shows it.

A gross mistake leaves links where a camera sees empty space. A small one, such as a wrong scale,
shows when the joints are fitted to the depth: it fits far better than moving the camera does.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import RigidTransform

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError
from maniegs.data.episode import Episode
from maniegs.demos.importing.state import Surface
from maniegs.geometry.depth import project, unproject
from maniegs.geometry.poses import pose_to_matrix, transform_points
from maniegs.robots.chain import ChainArm

_FRAMES, _POINTS, _PROBES = 6, 500, 100  # of an episode, of a frame, of a link
_NEAR = 0.03  # metres by which a calibration or a collision shape may be off
_MISSING = 0.5  # of a link's points
_ROUNDS = 12
_ROUGH = 0.003  # metres: a point that fits worse counts less and less
_BETTER = 0.05  # of misfit, that other joint positions must gain; right ones gain about 0.01
_DEGREES = 3
_KEYS = "check the order of joints.values, and joints.angle_unit, scale, offset and calibration"


@dataclass(frozen=True, eq=False)
class _Shot:
    joints: Array
    depth: Array
    intrinsics: Array
    camera: Array  # its pose from the base


def check_arm(episode: Episode, arm: ChainArm, surfaces: Sequence[Surface]) -> list[str]:
    """Raises `InputError` if the joints are at fault, and warns if the camera may be."""
    to_base, warnings = np.linalg.inv(pose_to_matrix(episode.base_pose)), []
    frames = episode.stops[:: -(-len(episode.stops) // _FRAMES)]
    for name, views in episode.views.items():
        shots = []
        for frame in frames:
            view, joints = views[frame](), np.asarray(episode.joint_positions)[frame]
            pose = to_base @ view["camera_to_world"]
            shots.append(_Shot(joints, view["depth"], view["intrinsics"], pose))
        missing = _missing(arm, surfaces, shots)
        if links := [link for link, is_missing in missing.items() if is_missing]:
            fault = f"camera '{name}' sees empty space where the joints put {', '.join(links)}"
            if not next(iter(missing.values())):
                raise InputError(f"{fault}; {_KEYS}. If they are right, check the camera's pose")
            warnings.append(f"{episode.source}: {fault}; check the camera's pose, base and joints")
        elif np.allclose(shots[0].camera, shots[-1].camera) and (off := _off(arm, surfaces, shots)):
            raise InputError(f"camera '{name}' sees the joints elsewhere: {off}; {_KEYS}")
    return warnings


def _missing(arm: ChainArm, surfaces: Sequence[Surface], shots: list[_Shot]) -> dict[str, bool]:
    """For each link in view: whether most images show empty space where it should be."""
    shares: list[list[float]] = [[] for _ in surfaces]
    for shot in shots:
        seen, (height, width) = KDTree(_cloud(shot)), shot.depth.shape
        for own, (points, _), frame in zip(
            shares, surfaces, arm.frames(shot.joints)[1:], strict=True
        ):
            points = transform_points(frame, points[:_PROBES])
            pixels = np.rint(project(points, shot.intrinsics, shot.camera))
            in_view = ((pixels >= 0) & (pixels < [width, height])).all(1)
            if in_view.sum() > _PROBES / 2:
                points, (across, down) = points[in_view], pixels[in_view].astype(int).T
                behind = (
                    shot.depth[down, across] > (points - shot.camera[:3, 3]) @ shot.camera[:3, 2]
                )
                own.append(np.mean(behind & (seen.query(points)[0] > _NEAR)))
    return {
        link.name: bool(np.median(own) > _MISSING)
        for link, own in zip(arm.links, shares, strict=True)
        if own
    }


def _off(arm: ChainArm, surfaces: Sequence[Surface], shots: list[_Shot]) -> str:
    """The first joint that the depth clearly shows in another position, if there is one."""
    fit = _Fit(arm, surfaces, shots)
    if len(fit.owners) < _POINTS:
        return ""
    turning = {n: link.name for n, link in enumerate(arm.driven) if link.joint == "revolute"}
    is_joint, before = np.eye(fit.given.shape[1], dtype=bool), fit.improve(joints=False)
    for joint, name in turning.items():
        is_turned = np.degrees(np.abs(fit.given[:, joint]).max()) > _DEGREES
        flipped = np.where(is_joint[joint], -fit.given, fit.given)
        if is_turned and fit.misfit(flipped) < before - _BETTER / 2:
            return f"that of {name} fits better with the other sign"
    if (after := fit.improve(joints=True)) > before - _BETTER:
        return ""
    degrees = np.degrees(np.abs(fit.joints - fit.given).max(0))
    for joint, name in turning.items():  # those beyond the first may only make up for it
        without = fit.misfit(np.where(is_joint[joint], fit.given, fit.joints))
        if degrees[joint] > _DEGREES and without > after + _BETTER / 2:
            return f"first that of {name}, by some {degrees[joint]:.0f} degrees"
    return ""


class _Fit:
    """Iterated closest points, for the camera's pose and each joint's scale and offset."""

    def __init__(self, arm: ChainArm, surfaces: Sequence[Surface], shots: list[_Shot]) -> None:
        self._arm, self._surfaces = arm, surfaces
        self._trees = {
            link: KDTree(points) for link, (points, _) in enumerate(surfaces) if len(points)
        }
        self.given = np.array([shot.joints for shot in shots])
        self.joints, clouds = self.given.copy(), []
        for shot in shots:
            cloud = _cloud(shot)
            cloud = cloud[arm.covers(cloud, shot.joints) & (cloud[:, 2] > _NEAR)]  # not the table
            clouds.append(cloud[:: 1 + len(cloud) // _POINTS])
        self.owners = np.repeat(np.arange(len(shots)), [len(cloud) for cloud in clouds])
        self._points = np.concatenate(clouds)

    def improve(self, joints: bool) -> float:
        """Returns the misfit that remains."""
        spread = self.given - self.given.mean(0)
        for round_ in range(_ROUNDS):
            links, gaps, normals = self._matches(self.joints)
            slopes = np.hstack([np.cross(self._points, normals), normals])
            if joints:
                turns = -self._turns(links, normals)
                slopes = np.hstack([slopes, turns, turns * spread[self.owners]])
            rough = max(_ROUGH, _NEAR / 2 * 0.75**round_)
            weighted = slopes.T / (1 + (gaps / rough) ** 2) ** 2
            damping = 1e-5 * len(gaps) * np.eye(len(weighted))
            step = -np.linalg.solve(weighted @ slopes + damping, weighted @ gaps)
            self._points = RigidTransform.from_exp_coords(step[:6]).apply(self._points)
            if joints:
                offsets, scales = step[6:].reshape(2, -1)
                self.joints += offsets + scales * spread
        return self.misfit(self.joints)

    def misfit(self, joints: Array) -> float:
        """About the share of the points that do not lie on the arm."""
        gaps = self._matches(joints)[1]
        return float(np.mean(gaps**2 / (gaps**2 + _ROUGH**2)))

    def _matches(self, joints: Array) -> tuple[Array, Array, Array]:
        """For each point: the nearest link, the height above its surface, and the normal."""
        count = len(self._points)
        least, links, gaps, normals = (
            np.full(count, _NEAR),
            np.full(count, -1),
            np.full(count, _NEAR),
            np.zeros((count, 3)),
        )
        frames = self._frames(joints)
        for link, tree in self._trees.items():
            turns, origins = frames[self.owners, link, :3, :3], frames[self.owners, link, :3, 3]
            own = np.einsum("nji,nj->ni", turns, self._points - origins)
            distances, nearest = tree.query(own, distance_upper_bound=_NEAR)
            better = distances < least
            points, outwards = (each[nearest[better]] for each in self._surfaces[link])
            least[better], links[better] = distances[better], link
            gaps[better] = ((own[better] - points) * outwards).sum(1)
            normals[better] = np.einsum("nij,nj->ni", turns[better], outwards)
        return links, gaps, normals

    def _turns(self, links: Array, normals: Array) -> Array:
        """How fast each joint moves the surface at each point along its normal [N, J]."""
        back, slopes = np.linalg.inv(self._frames(self.joints)), []
        for change in 1e-4 * np.eye(self.joints.shape[1]):
            motions = (self._frames(self.joints + change) @ back)[self.owners, links]
            moved = np.einsum("nij,nj->ni", motions[:, :3, :3], self._points) + motions[:, :3, 3]
            slopes.append(((moved - self._points) * normals).sum(1) / 1e-4)
        return np.transpose(slopes)

    def _frames(self, joints: Array) -> Array:
        return np.array([self._arm.frames(row)[1:] for row in joints])


def _cloud(shot: _Shot) -> Array:
    step = 1 + shot.depth.shape[1] // 400
    points = unproject(shot.depth[::step, ::step], shot.intrinsics / [[step], [step], [1]])
    return transform_points(shot.camera, points[np.isfinite(points[..., 2])])

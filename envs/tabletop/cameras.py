"""RGB-D by casting a ray through each pixel, which needs no OpenGL."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import radians, tan

import mujoco
import numpy as np

from envs.tabletop.simulation import Simulation
from maniegs.base.arrays import Array
from maniegs.data.observation import View
from maniegs.geometry.depth import pixel_rays
from maniegs.geometry.poses import rigid_matrix

IMAGE_SIZE = 128
FAR = 5.0  # metres

_FIELD_OF_VIEW = radians(40)
_BACKDROP = (0.05, 0.2, 0.22)
_TO_LIGHT = np.array([0.48, 0.36, 0.8])
_AMBIENT = 0.55


@dataclass(frozen=True, eq=False)
class RayCamera:
    camera_to_world: Array
    size: int = IMAGE_SIZE

    @classmethod
    def aimed(cls, position: Sequence[float], at: Sequence[float]) -> "RayCamera":
        forward = np.subtract(at, position)
        right = np.cross(forward, [0, 0, 1])
        axes = np.stack([right, np.cross(forward, right), forward], 1)
        return cls(rigid_matrix(axes / np.linalg.norm(axes, axis=0), np.array(position)))

    def capture(self, simulation: Simulation) -> tuple[View, Array]:
        """The view, and the geom in each of its pixels."""
        focal, middle = self.size / 2 / tan(_FIELD_OF_VIEW / 2), self.size / 2
        intrinsics = np.array([[focal, 0, middle], [0, focal, middle], [0, 0, 1]])
        camera_to_world = self.camera_to_world.copy()
        rays = pixel_rays(intrinsics, self.size, self.size).reshape(-1, 3)
        lengths = np.linalg.norm(rays, axis=1)
        directions = rays / lengths[:, None] @ camera_to_world[:3, :3].T

        count = len(rays)
        geoms, distances, normals = np.empty(count, np.int32), np.empty(count), np.zeros(3 * count)
        mujoco.mj_multiRay(
            simulation.model,
            simulation.data,
            pnt=camera_to_world[:3, 3].copy(),
            vec=directions.ravel(),
            geomgroup=None,
            flg_static=True,
            bodyexclude=-1,
            geomid=geoms,
            dist=distances,
            normal=normals,
            nray=count,
            cutoff=FAR,
        )
        hit = (geoms >= 0) & (distances < FAR)
        light = _AMBIENT + (1 - _AMBIENT) * np.maximum(normals.reshape(-1, 3) @ _TO_LIGHT, 0)
        lit = simulation.model.geom_rgba[geoms, :3] * light[:, None]
        rgb = np.where(hit[:, None], lit, _BACKDROP).reshape(self.size, self.size, 3)
        view = View(
            rgb=np.round(255 * rgb).astype(np.uint8),
            depth=np.where(hit, distances / lengths, 0).astype(np.float32).reshape(rgb.shape[:2]),
            intrinsics=intrinsics,
            camera_to_world=camera_to_world,
        )
        return view, np.where(hit, geoms, 0).reshape(rgb.shape[:2])


CAMERAS = {
    "front": RayCamera.aimed((1.35, 0, 1.58), at=(0.1, 0, 0.95)),
    "left_shoulder": RayCamera.aimed((-0.3, 0.75, 1.75), at=(0.25, 0, 0.85)),
    "right_shoulder": RayCamera.aimed((-0.3, -0.75, 1.75), at=(0.25, 0, 0.85)),
    "front_left": RayCamera.aimed((0.75, 1, 1.58), at=(0.25, 0, 0.9)),
    "front_right": RayCamera.aimed((0.75, -1, 1.58), at=(0.25, 0, 0.9)),
}

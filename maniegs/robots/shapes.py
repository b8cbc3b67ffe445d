"""The collision shapes of a URDF's links, as boxes around them and as points on them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from maniegs.base.arrays import Array
from maniegs.geometry.poses import pose_to_matrix

_MOST_POINTS = 50_000  # on one link


def box_around(urdf: Path, spec: mujoco.MjSpec, geom: mujoco.MjsGeom) -> Array | None:
    """Its pose and three half sizes, or None if the shape's mesh cannot be read."""
    alone = mujoco.MjSpec()
    alone.worldbody.add_geom(
        type=geom.type, size=geom.size, pos=geom.pos, quat=geom.quat, meshname=geom.meshname
    )
    if geom.meshname:
        if (mesh := mesh_of(urdf, spec, geom)) is None:
            return None
        alone.add_mesh(
            name=geom.meshname, uservert=mesh.vertices.ravel(), userface=mesh.faces.ravel()
        )
    try:
        model = alone.compile()
    except ValueError:
        return None
    rotation = Rotation.from_quat(model.geom_quat[0], scalar_first=True)
    middle, halves = model.geom_aabb[0].reshape(2, 3)
    return np.concatenate([model.geom_pos[0] + rotation.apply(middle), rotation.as_quat(), halves])


def points_on(
    urdf: Path, spec: mujoco.MjSpec, geoms: Sequence[mujoco.MjsGeom], spacing: float
) -> tuple[Array, Array]:
    """Points [N, 3] that lie about `spacing` apart on the shapes, and their normals."""
    meshes = [
        mesh.apply_transform(pose_to_matrix(np.append(geom.pos, np.roll(geom.quat, -1))))
        for geom in geoms
        if (mesh := mesh_of(urdf, spec, geom)) is not None
    ]
    if not meshes:
        return np.zeros((0, 3)), np.zeros((0, 3))
    whole: Any = trimesh.util.concatenate(meshes)
    count = min(int(whole.area / spacing**2) + 1, _MOST_POINTS)
    points, faces, *_ = trimesh.sample.sample_surface(whole, count, seed=0)
    return np.array(points), whole.face_normals[faces]


def mesh_of(urdf: Path, spec: mujoco.MjSpec, geom: mujoco.MjsGeom) -> Any:
    """In the shape's own frame. None if it cannot be read."""
    if geom.type == mujoco.mjtGeom.mjGEOM_BOX:
        return trimesh.creation.box(2 * geom.size)
    if geom.type == mujoco.mjtGeom.mjGEOM_SPHERE:
        return trimesh.creation.icosphere(radius=geom.size[0])
    if not geom.meshname:
        return trimesh.creation.cylinder(geom.size[0], 2 * geom.size[1])
    named = spec.mesh(geom.meshname)
    try:
        scene = trimesh.load_scene(_find_mesh(urdf, named.file), skip_materials=True)
        mesh = scene.to_mesh()
        # COLLADA states its unit of length.
        metres = trimesh.units.unit_conversion(scene.units, "meters") if scene.units else 1
    except Exception:  # each format's parser has faults of its own
        return None
    return mesh.apply_scale(metres * named.scale) if len(mesh.faces) else None


def _find_mesh(urdf: Path, name: str) -> Path:
    """A name such as package://robot/meshes/base.stl leads to a folder around the URDF's own."""
    parts = Path(name.split("://")[-1]).parts
    folders = urdf.resolve().parents[:3]
    places = (Path(folder, *parts[cut:]) for cut in range(len(parts)) for folder in folders)
    return next(filter(Path.is_file, places), urdf.parent / name)

"""Objects that no task names, drawn into a view. They hide things, and touch nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from maniegs.base.arrays import Array
from maniegs.data.observation import View
from maniegs.geometry.depth import has_reading, pixel_rays

_CLEARANCE = 0.05  # metres to any other object, and to the gripper's way
_DISTINCT = 0.4  # from a named colour, in the RGB cube
_AMBIENT = 0.55
_LARGEST = 0.14  # metres


@dataclass(frozen=True, eq=False)
class Solid:
    """The points x with `normals` x ≤ `offsets`, in a frame whose z points up."""

    normals: Array  # [faces, 3]
    offsets: Array  # [faces]
    colour: Array  # [3], 0 to 1
    foot: Array  # [3], from which no point of it is farther than _LARGEST


def scattered_solids(
    count: int, spots: Array, taken: Array, named: Array, rng: np.random.Generator
) -> list[Solid]:
    """Boxes, prisms, cylinders and cones of 3 to 10 cm, fewer if there is no room.

    They stand on `spots` [N, 3], clear of the places `taken` [M, 3], in no `named` colour [K, 3].
    """
    solids, room = [], KDTree(taken[:, :2]).query(spots[:, :2])[0]
    for _ in range(count):
        radius, height = rng.uniform(0.015, 0.045), rng.uniform(0.02, 0.1)
        if not len(free := np.flatnonzero(room > radius + _CLEARANCE)):
            break
        foot = spots[rng.choice(free)]
        room = np.minimum(room, np.linalg.norm(spots - foot, axis=1) - radius)
        sides = rng.choice([3, 4, 4, 6, 16, 16])
        bearings = rng.uniform(0, 2 * np.pi) + 2 * np.pi * np.arange(sides) / sides
        lean = np.full(sides, rng.choice([0, 0, rng.uniform(0, radius / height)]))
        normals = np.vstack(
            [
                np.stack([np.cos(bearings), np.sin(bearings), lean], 1),
                [[0, 0, 1]],
                [[0, 0, -1]],
            ]
        )
        offsets = normals @ foot + [*[radius] * sides, height, 0]
        colours = rng.random((20, 3))
        distinct = (np.linalg.norm(colours[:, None] - named, axis=-1) > _DISTINCT).all(1)
        solids.append(Solid(normals, offsets, colours[distinct.argmax()], foot))
    return solids


def with_solids(view: View, solids: Sequence[Solid], camera_pose: Array) -> View:
    """`camera_pose` [4, 4] is in the solids' frame."""
    if not solids:
        return view
    rgb, depth = np.array(view["rgb"]), np.array(view["depth"])
    rays = pixel_rays(view["intrinsics"], *depth.shape) @ camera_pose[:3, :3].T
    lengths = np.linalg.norm(rays, axis=-1)
    for solid in solids:
        to_foot = solid.foot - camera_pose[:3, 3]
        v, u = np.nonzero(to_foot @ to_foot - (rays @ to_foot / lengths) ** 2 < _LARGEST**2)
        along = rays[v, u] @ solid.normals.T
        with np.errstate(divide="ignore", invalid="ignore"):
            crossings = (solid.offsets - solid.normals @ camera_pose[:3, 3]) / along
        entries = np.where(along < 0, crossings, -np.inf)
        entry, leaving = entries.max(-1), np.where(along >= 0, crossings, np.inf).min(-1)
        hit = (entry > 0) & (entry < leaving) & ((entry < depth[v, u]) | ~has_reading(depth[v, u]))
        faces = solid.normals[entries[hit].argmax(-1)]
        lit = np.maximum(0, faces @ [0.3, 0.2, 0.93] / np.linalg.norm(faces, axis=1))[:, None]
        rgb[v[hit], u[hit]] = 255 * solid.colour * (_AMBIENT + (1 - _AMBIENT) * lit)
        depth[v[hit], u[hit]] = entry[hit]
    return view | {"rgb": rgb, "depth": depth}

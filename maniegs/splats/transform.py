"""Moving a splat file. Only the properties that must change are touched."""

from collections.abc import Sequence
from dataclasses import replace
from math import isfinite, log
from pathlib import Path

import numpy as np
import torch
from scipy.spatial.transform import Rotation
from torch import Tensor

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError
from maniegs.gaussians import harmonics, ply
from maniegs.gaussians.ply_file import MEANS, NORMALS, columns, has, open_ply, save_ply, vertices_of
from maniegs.geometry.rigid import wxyz_product

_ROWS_AT_ONCE = 2**18


def transform_file(
    path: Path,
    out: Path,
    degrees: Sequence[float],
    scale: float,
    shift: Sequence[float],
    undo: bool,
) -> None:
    """Scale about the origin, turn about the fixed x, y and z axes, then shift; or `undo` that."""
    if not (all(map(isfinite, (*degrees, scale, *shift))) and scale > 0):
        raise InputError("angles and shifts must be finite, and the scale above 0")
    turn, offset = Rotation.from_euler("xyz", degrees, degrees=True), np.array(shift, float)
    if undo:
        turn, scale, offset = turn.inv(), 1 / scale, -turn.inv().apply(offset) / scale
    content = open_ply(path)
    element, vertices = content["vertex"], vertices_of(content)
    # A sample names what the file lacks, and tells how precise the moved places must be.
    sample = ply.splats_of(path, vertices[:: len(vertices) // _ROWS_AT_ONCE + 1])
    places = scale * sample.means.double() @ torch.tensor(turn.as_matrix()).T + torch.tensor(offset)
    moved = replace(sample, means=places, scales=scale * sample.scales)
    element.data = np.array(element.data)
    if vertices.dtype["x"].itemsize < 8 and ply.needs_doubles(moved):
        element.data = ply.with_double_means(out, element.data)
        for column in element.properties:
            if column.name.lower() in MEANS:
                column.val_dtype = "f8"
    vertices = vertices_of(content)
    for start in range(0, len(vertices), _ROWS_AT_ONCE):
        _move(path, vertices[start : start + _ROWS_AT_ONCE], turn, scale, offset)
    save_ply(out, content)


def _move(path: Path, vertices: Array, turn: Rotation, scale: float, shift: Array) -> None:
    matrix, quat = torch.tensor(turn.as_matrix()), torch.tensor(turn.as_quat(scalar_first=True))

    def turned_colours(bands: Tensor) -> Tensor:
        sh = torch.nn.functional.pad(bands.unflatten(1, (3, -1)), (1, 0)).mT
        return harmonics.rotate(sh, matrix)[:, 1:].mT.flatten(1)

    changes = [
        (MEANS, lambda means: scale * means @ matrix.T + torch.tensor(shift)),
        (ply.scale_names(vertices), lambda logs: logs + log(scale)),
    ]
    if has(vertices, ["rot_0"]):
        changes.append((ply.numbered("rot", 4), lambda quats: wxyz_product(quat, quats)))
    if higher := ply.higher_bands(path, vertices):
        changes.append((higher, turned_colours))
    if has(vertices, NORMALS):
        changes.append((NORMALS, lambda normals: normals @ matrix.T))
    padding = ply.is_padding(path, vertices)  # must stay zeros, to be known as such
    for names, change in changes:
        if any(vertices.dtype[name].kind != "f" for name in names):
            raise InputError(f"{path}: {names[0]} is stored as whole numbers, which cannot move")
        values = change(torch.from_numpy(columns(path, vertices, names, np.float64))).numpy()
        for name, column in zip(names, values.T, strict=True):
            vertices[name] = np.where(padding, vertices[name], column)

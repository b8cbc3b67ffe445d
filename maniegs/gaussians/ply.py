"""Gaussians in the PLY layout that splat trainers and viewers share."""

import re
from pathlib import Path

import numpy as np
import torch
from numpy.lib.recfunctions import structured_to_unstructured, unstructured_to_structured
from plyfile import PlyData, PlyElement, PlyParseError
from torch import Tensor
from torch.nn.functional import normalize

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError, reading
from maniegs.base.files import written_whole
from maniegs.base.limits import check_limit
from maniegs.gaussians.record import Gaussians

MEANS, NORMALS = ["x", "y", "z"], ["nx", "ny", "nz"]

_HEADER_BYTES = 2**16
_TINY = torch.finfo(torch.float32).tiny


def read_ply(path: Path | str) -> Gaussians:
    """Read a splat file of SH degree 0 to 3, as float32 tensors."""
    return splats_of(Path(path), open_ply(Path(path))["vertex"].data)


def open_ply(path: Path) -> PlyData:
    """A file of splats or points. Other kinds are refused by name."""
    with reading(path, "the PLY file", PlyParseError, ValueError, KeyError, OverflowError):
        with path.open("rb") as file:
            header = file.read(_HEADER_BYTES).partition(b"end_header")[0]
        if header.startswith((b"\x1f\x8b", b"PK")) or b"packed_position" in header:
            raise InputError(f"{path}: is compressed; export it as a plain PLY file")
        counts = {name: int(n) for name, n in re.findall(rb"element\s+(\S+)\s+(\d+)", header)}
        check_limit(path, max(counts.values(), default=0), "splats")
        if sum(counts.values()) > path.stat().st_size:  # before room is made for them all
            raise InputError(f"{path}: cannot read the PLY file: it is truncated")
        if counts.get(b"face") and b"f_dc_0" not in header:
            raise InputError(f"{path}: is a mesh, and holds no Gaussian splats")
        try:
            content = PlyData.read(path)
        except PlyParseError as fault:
            if "early end-of" in str(fault):
                raise InputError(f"{path}: cannot read the PLY file: it is truncated") from fault
            raise
        if "vertex" not in content:
            raise InputError(f"{path}: holds no Gaussian splats: it has no vertices")
        return content


def holds_splats(vertices: Array) -> bool:
    return any(name.startswith(("f_dc_", "rot_")) for name in vertices.dtype.names or ())


def splats_of(path: Path, vertices: Array) -> Gaussians:
    if not holds_splats(vertices):
        raise InputError(
            f"{path}: is a plain point cloud, and holds no Gaussian splats; "
            "`splat from-points` makes them"
        )
    sh = columns(path, vertices, numbered("f_dc", 3))[:, None]
    if higher := higher_bands(path, vertices):
        sh = torch.cat([sh, columns(path, vertices, higher).unflatten(1, (3, -1)).mT], 1)
    return Gaussians(
        means=columns(path, vertices, MEANS),
        quats=normalize(columns(path, vertices, numbered("rot", 4)), dim=-1),
        scales=columns(path, vertices, numbered("scale", 3)).exp(),
        opacities=columns(path, vertices, ["opacity"])[:, 0].sigmoid(),
        sh=sh,
    )


def higher_bands(path: Path, vertices: Array) -> list[str]:
    """The properties of SH degree 1 and up: all of red, then green, then blue."""
    count = sum(name.startswith("f_rest_") for name in vertices.dtype.names or ())
    if count not in (0, 9, 24, 45):
        raise InputError(f"{path}: {count} f_rest properties fit no SH degree from 0 to 3")
    return numbered("f_rest", count)


def columns(path: Path, vertices: Array, names: list[str], dtype: type = np.float32) -> Tensor:
    if missing := [name for name in names if name not in (vertices.dtype.names or ())]:
        raise InputError(f"{path}: holds no Gaussian splats: it lacks {', '.join(missing)}")
    with reading(path, ", ".join(names), ValueError, TypeError):
        return torch.from_numpy(np.array(structured_to_unstructured(vertices[names]), dtype))


def write_ply(path: Path | str, gaussians: Gaussians) -> None:
    """Write one set of Gaussians as a binary splat file."""
    if isinstance(path, Gaussians):
        raise TypeError("write_ply takes the path first, then the Gaussians")
    if gaussians.means.ndim != 2:
        raise InputError(f"{path}: a PLY file holds one set of Gaussians, not a batch")
    splats = gaussians.map(lambda tensor: tensor.detach().cpu().double())
    higher = splats.sh[:, 1:].mT.flatten(1)
    groups = [
        (MEANS, splats.means),
        (NORMALS, torch.zeros_like(splats.means)),  # unused, but viewers expect them
        (numbered("f_dc", 3), splats.sh[:, 0]),
        (numbered("f_rest", higher.shape[1]), higher),
        (["opacity"], splats.opacities.logit(eps=1e-12)[:, None]),
        (numbered("scale", 3), splats.scales.clamp(min=_TINY).log()),
        (numbered("rot", 4), splats.quats),
    ]
    layout = np.dtype([(name, "<f4") for names, _ in groups for name in names])
    table = torch.cat([values.float() for _, values in groups], 1).numpy()
    vertices = PlyElement.describe(unstructured_to_structured(table, layout), "vertex")
    save_ply(Path(path), PlyData([vertices], byte_order="<"))


def save_ply(path: Path, content: PlyData) -> None:
    with written_whole(path) as partial:
        content.write(partial)


def numbered(prefix: str, count: int) -> list[str]:
    return [f"{prefix}_{index}" for index in range(count)]

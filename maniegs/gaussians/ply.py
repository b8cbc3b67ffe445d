"""Gaussians in the PLY layout that splat trainers and viewers share."""

import re
from pathlib import Path

import numpy as np
import torch
from numpy.lib.recfunctions import structured_to_unstructured, unstructured_to_structured
from plyfile import PlyData, PlyElement, PlyParseError
from torch import Tensor
from torch.nn.functional import normalize

from maniegs.errors import InputError, reading
from maniegs.files import written_whole
from maniegs.gaussians.record import Gaussians
from maniegs.limits import check_limit

_MEANS = ["x", "y", "z"]
_HEADER_BYTES = 2**16
_TINY = torch.finfo(torch.float32).tiny


def read_ply(path: Path | str) -> Gaussians:
    """Read a splat file of SH degree 0 to 3, as float32 tensors."""
    path = Path(path)
    with reading(path, "the PLY file", PlyParseError, ValueError, KeyError):
        with path.open("rb") as file:
            header = file.read(_HEADER_BYTES).partition(b"end_header")[0]
        for count in re.findall(rb"element\s+\S+\s+(\d+)", header):
            check_limit(path, int(count), "splats")
        vertices = PlyData.read(path)["vertex"].data

    def columns(names: list[str]) -> Tensor:
        if missing := [name for name in names if name not in vertices.dtype.names]:
            raise InputError(f"{path}: holds no Gaussian splats: it lacks {', '.join(missing)}")
        return torch.tensor(np.array(structured_to_unstructured(vertices[names]), np.float32))

    higher = sum(name.startswith("f_rest_") for name in vertices.dtype.names)
    if higher not in (0, 9, 24, 45):
        raise InputError(f"{path}: {higher} f_rest properties fit no SH degree from 0 to 3")
    sh = columns(_numbered("f_dc", 3))[:, None]
    if higher:
        by_channel = columns(_numbered("f_rest", higher)).unflatten(1, (3, -1))
        sh = torch.cat([sh, by_channel.mT], 1)
    return Gaussians(
        means=columns(_MEANS),
        quats=normalize(columns(_numbered("rot", 4)), dim=-1),
        scales=columns(_numbered("scale", 3)).exp(),
        opacities=columns(["opacity"])[:, 0].sigmoid(),
        sh=sh,
    )


def write_ply(path: Path | str, gaussians: Gaussians) -> None:
    """Write one set of Gaussians as a binary splat file."""
    if isinstance(path, Gaussians):
        raise TypeError("write_ply takes the path first, then the Gaussians")
    if gaussians.means.ndim != 2:
        raise InputError(f"{path}: a PLY file holds one set of Gaussians, not a batch")
    splats = gaussians.map(lambda tensor: tensor.detach().cpu().double())
    higher = splats.sh[:, 1:].mT.flatten(1)
    groups = [
        (_MEANS, splats.means),
        (["nx", "ny", "nz"], torch.zeros_like(splats.means)),  # unused, but viewers expect them
        (_numbered("f_dc", 3), splats.sh[:, 0]),
        (_numbered("f_rest", higher.shape[1]), higher),
        (["opacity"], splats.opacities.logit(eps=1e-12)[:, None]),
        (_numbered("scale", 3), splats.scales.clamp(min=_TINY).log()),
        (_numbered("rot", 4), splats.quats),
    ]
    layout = np.dtype([(name, "<f4") for names, _ in groups for name in names])
    table = torch.cat([values.float() for _, values in groups], 1).numpy()
    vertices = PlyElement.describe(unstructured_to_structured(table, layout), "vertex")
    with written_whole(Path(path)) as partial:
        PlyData([vertices], byte_order="<").write(partial)


def _numbered(prefix: str, count: int) -> list[str]:
    return [f"{prefix}_{index}" for index in range(count)]

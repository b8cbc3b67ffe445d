"""Gaussians in the PLY layout that splat trainers and viewers share."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from numpy.lib.recfunctions import unstructured_to_structured
from plyfile import PlyData, PlyElement
from torch import Tensor
from torch.nn.functional import normalize, pad

from maniegs.base.arrays import Array
from maniegs.base.console import warn
from maniegs.base.errors import InputError
from maniegs.base.files import written_whole
from maniegs.gaussians import harmonics
from maniegs.gaussians.ply_file import (
    MEANS,
    NORMALS,
    RGB,
    colours,
    columns,
    has,
    open_ply,
    vertices_of,
)
from maniegs.gaussians.record import Gaussians

_TINY = torch.finfo(torch.float32).tiny
_FLAT = 1e-3  # the thickness of a 2D Gaussian, as a share of its smaller scale
_ROUNDING = 0.005  # how far float32 may move a splat, as a share of the splats' usual size


def read_ply(path: Path | str) -> Gaussians:
    """Read a splat file of SH degree 0 to 3, as float32 tensors, or float64 if it needs them."""
    return with_gaps_reported(splats_of(Path(path), vertices_of(open_ply(Path(path)))), path)


def with_gaps_reported(splats: Gaussians, source: Path | str) -> Gaussians:
    """Trainers leave some NaNs, and exporters pad with zeros. Such rows keep their places."""
    if len(gaps := (~splats.usable()).nonzero()):
        cause = "zeros for a place or a rotation, or values that are not finite"
        if len(gaps) == len(splats):
            raise InputError(f"{source}: every row holds {cause}")
        warn(
            f"{source}: {len(gaps)} of {len(splats)} rows hold {cause}, and are not used. "
            f"The first is row {int(gaps[0]) + 1}"
        )
    return splats


def is_padding(path: Path, vertices: Array) -> Array:
    """Which rows are zeros. Their logarithms and logits would make a splat a metre wide."""
    optional = [*numbered("rot", 4), *numbered("f_dc", 3), *RGB]
    present = [name for name in optional if has(vertices, [name])]
    return np.asarray(
        ~columns(path, vertices, [*MEANS, *scale_names(vertices), "opacity", *present]).any(1)
    )


def holds_splats(vertices: Array) -> bool:
    named = any(name.startswith(("f_dc_", "rot_")) for name in vertices.dtype.names or ())
    return named or has(vertices, ["scale_0", "opacity"])


def splats_of(path: Path, vertices: Array) -> Gaussians:
    if not holds_splats(vertices):
        raise InputError(
            f"{path}: is a plain point cloud, and holds no Gaussian splats; "
            "`splat from-points` makes them"
        )

    def read(names: list[str], dtype: type = np.float32) -> Tensor:
        values = torch.from_numpy(columns(path, vertices, names, dtype))
        if names != MEANS and any(vertices.dtype[name].kind != "f" for name in names):
            raise InputError(f"{path}: {names[0]} is stored as whole numbers, of unknown scale")
        return values

    if has(vertices, RGB) and not has(vertices, ["f_dc_0"]):
        sh = harmonics.from_rgb(torch.from_numpy(colours(path, vertices)))
    else:
        sh = read(numbered("f_dc", 3))[:, None]
    if higher := higher_bands(path, vertices):
        sh = torch.cat([sh, read(higher).unflatten(1, (3, -1)).mT], 1)
    scales = read(scale_names(vertices)).exp()
    if scales.shape[1] == 2:
        scales = torch.cat([scales, _FLAT * scales.amin(1, keepdim=True)], 1)
    if scales.shape[1] == 1 and not has(vertices, ["rot_0"]):
        quats = pad(torch.ones_like(scales), (0, 3))
    else:
        quats = normalize(read(numbered("rot", 4)), dim=-1)
    quats[torch.from_numpy(is_padding(path, vertices))] = 0
    opacities, scales = read(["opacity"])[:, 0].sigmoid(), scales.expand(-1, 3).contiguous()
    return narrowed(Gaussians(read(MEANS, np.float64), quats, scales, opacities, sh))


def scale_names(vertices: Array) -> list[str]:
    """Round Gaussians may have one scale, and 2D Gaussians have two."""
    return numbered("scale", next((n for n in (3, 2) if has(vertices, [f"scale_{n - 1}"])), 1))


def needs_doubles(splats: Gaussians) -> bool:
    """Whether float32 would shift the splats. At a survey's coordinates, its steps are 0.5 m."""
    means, sizes = splats.means[usable := splats.usable()], splats.scales[usable].amax(1)
    return bool(len(means) and (means - means.float()).abs().max() > _ROUNDING * sizes.median())


def narrowed(splats: Gaussians) -> Gaussians:
    return splats.to(torch.float64 if needs_doubles(splats) else torch.float32)


def near_origin(splats: Gaussians) -> Gaussians:
    """In float32, for uses in which their place does not matter."""
    if splats.means.dtype == torch.float32:
        return splats
    return replace(splats, means=splats.means - splats.means.nanmedian(0).values).to(torch.float32)


def higher_bands(path: Path, vertices: Array) -> list[str]:
    """The properties of SH degree 1 and up: all of red, then green, then blue."""
    count = sum(name.startswith("f_rest_") for name in vertices.dtype.names or ())
    if count not in (0, 9, 24, 45):
        raise InputError(f"{path}: {count} f_rest properties fit no SH degree from 0 to 3")
    return numbered("f_rest", count)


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
    layout = [(name, "<f4") for names, _ in groups for name in names]
    table = torch.cat([values.float() for _, values in groups], 1).numpy()
    vertices = unstructured_to_structured(table, np.dtype(layout))
    if needs_doubles(splats):
        vertices = with_double_means(Path(path), vertices)
        vertices[MEANS] = unstructured_to_structured(splats.means.numpy(), names=MEANS)
    with written_whole(Path(path)) as partial:
        PlyData([PlyElement.describe(vertices, "vertex")], byte_order="<").write(partial)


def with_double_means(path: Path, vertices: Array) -> Array:
    warn(
        f"{path}: the splats lie so far from the origin that x, y and z are stored as doubles. "
        "Viewers may need them moved near it, with `splat transform --translate`"
    )
    names = vertices.dtype.names or ()
    return vertices.astype([(n, "f8" if n.lower() in MEANS else vertices.dtype[n]) for n in names])


def numbered(prefix: str, count: int) -> list[str]:
    return [f"{prefix}_{index}" for index in range(count)]

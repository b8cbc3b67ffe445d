"""PLY files as other programs write them, whatever their vertices stand for."""

import re
import shutil
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured
from plyfile import PlyData, PlyParseError

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError, reading
from maniegs.base.files import write_bytes
from maniegs.base.limits import check_limit

MEANS, NORMALS, RGB = ["x", "y", "z"], ["nx", "ny", "nz"], ["red", "green", "blue"]
_HEADER_BYTES = 2**16
_SHORT_NAMES = {"r": "red", "g": "green", "b": "blue", "rf": "red", "gf": "green", "bf": "blue"}


def open_ply(path: Path, meshes: bool = False) -> PlyData:
    """A file of splats or points, or with `meshes` also of faces. Others are refused by name."""
    faults = PlyParseError, ValueError, KeyError, OverflowError
    with reading(path, "the PLY file", *faults), path.open("rb") as file:
        header = _checked_header(path, file.read(_HEADER_BYTES), meshes)
        try:
            content = _parsed(header, file)
        except PlyParseError as fault:
            if "early end-of-file" in str(fault):
                raise InputError(f"{path}: cannot read the PLY file: it is truncated") from fault
            raise
    if "vertex" not in content:
        raise InputError(f"{path}: holds no Gaussian splats: it has no vertices")
    return content


def save_ply(path: Path, content: PlyData) -> None:
    """With the accents restored that `open_ply` escaped."""
    content.write(stream := BytesIO())
    header = content.header.encode()
    restored = re.sub(rb"\\x([89a-f][0-9a-f])", lambda code: bytes([int(code[1], 16)]), header)
    write_bytes(path, restored + stream.getbuffer()[len(header) :])


def vertices_of(content: PlyData) -> Array:
    """A view of the vertices in which their properties have the usual names."""
    vertices = content["vertex"].data
    names = list(vertices.dtype.names or ())
    for place, name in enumerate(names):
        if usual_name(name) not in names:
            names[place] = usual_name(name)
    if vertices.dtype.hasobject or not names:
        return vertices
    formats, offsets = zip(*vertices.dtype.fields.values(), strict=True)
    layout = {"names": names, "formats": formats, "offsets": offsets, "itemsize": vertices.itemsize}
    return vertices.view(layout)


def usual_name(name: str) -> str:
    """CloudCompare puts `scalar_` before what it does not know, and PMVS `diffuse_` on colours."""
    name = re.sub("^(scalar|diffuse)_", "", name.lower())
    return _SHORT_NAMES.get(name, name)


def has(vertices: Array, names: list[str]) -> bool:
    return set(names) <= set(vertices.dtype.names or ())


def columns(path: Path, vertices: Array, names: list[str], dtype: type = np.float32) -> Array:
    if missing := [name for name in names if not has(vertices, [name])]:
        raise InputError(f"{path}: its vertices lack {', '.join(missing)}")
    with reading(path, ", ".join(names), ValueError, TypeError):
        return np.array(structured_to_unstructured(vertices[names]), dtype)


def colours(path: Path, vertices: Array) -> Array:
    """From 0 to 1. Their range tells the scale, as 8 bits are often stored in wider types."""
    rgb, stored = columns(path, vertices, RGB), vertices.dtype["red"]
    rgb = rgb % 256 if stored == np.int8 else rgb
    brightest = rgb[np.isfinite(rgb)].max(initial=0)
    if stored.kind == "f" and brightest < 2:  # a trained colour may lie a little above 1
        return rgb
    if brightest > 65535:
        raise InputError(f"{path}: its colours reach {brightest:.0f}, more than 16 bits hold")
    return rgb / (255 if brightest <= 255 else 65535)


def _checked_header(path: Path, start: bytes, meshes: bool) -> bytes:
    if start.startswith((b"\x1f\x8b", b"PK")) or b"packed_position" in start:
        raise InputError(f"{path}: is compressed; export it as a plain PLY file")
    if not start.removeprefix(b"\xef\xbb\xbf").startswith(b"ply"):
        raise InputError(f"{path}: is no PLY file; export it as one")
    # Binary data may begin with a line feed, which belongs to no line ending in a file of CRs.
    ending = rb"\r?\n" if b"\n" in start[:8] else rb"\r"
    if not (end := re.search(rb"[\r\n]end_header[ \t]*" + ending, start)):
        raise InputError(f"{path}: cannot read the PLY file: it is truncated, in its header")
    header = start[: end.end()]
    elements = re.findall(rb"[\r\n]element\s+(\S+)\s+(\d+)", header)
    counts = {name: int(count) for name, count in elements}
    check_limit(path, counts.get(b"vertex", 0), "splats")
    if sum(counts.values()) > path.stat().st_size:  # before room is made for them all
        raise InputError(f"{path}: cannot read the PLY file: it is truncated")
    if counts.get(b"face") and not (meshes or b"scale_0" in header):
        raise InputError(
            f"{path}: is a mesh, and holds no Gaussian splats; "
            "`splat from-points` makes them from its vertices"
        )
    return header


def _parsed(header: bytes, file: BinaryIO) -> PlyData:
    """plyfile takes only a header in ASCII and a line to each vertex. It gets a copy if need be."""
    lines = header.removeprefix(b"\xef\xbb\xbf").splitlines()
    strict = b"".join(line.strip() + b"\n" for line in lines if line.strip())
    strict = strict.decode("ascii", "backslashreplace").encode()
    is_text = b"\nformat ascii" in strict
    if strict == header and not is_text:
        file.seek(0)
        return PlyData.read(file)
    file.seek(len(header))
    with TemporaryFile() as copy:
        copy.write(strict)
        if is_text:
            copy.writelines(_records(strict, file))
        else:
            shutil.copyfileobj(file, copy)
        copy.seek(0)
        return PlyData.read(copy)


def _records(header: bytes, file: BinaryIO) -> Iterator[bytes]:
    """RealSense Viewer gives a vertex several lines, and some locales write decimal commas."""
    first = re.search(rb"\nelement\s+\S+\s+(\d+)\n(.*?)(?m:^)(element|end_header)", header, re.S)
    count, properties = (int(first[1]), first[2]) if first else (0, b"")
    width, words = len(re.findall(rb"(?m)^property ", properties)), []
    for line in (line for piece in file for line in piece.splitlines()):
        words += line.replace(b",", b".").split()
        if words and (count <= 0 or len(words) >= width):
            yield b" ".join(words) + b"\n"
            count, words = count - 1, []

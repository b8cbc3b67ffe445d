"""Putting cameras' poses into a rig file, and leaving the rest of its text as it is."""

from collections.abc import Mapping
from pathlib import Path

import yaml

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError, reading
from maniegs.base.files import write_bytes
from maniegs.data.episode_file import set_aside
from maniegs.geometry.poses import matrix_to_pose


def write_poses(path: Path, poses: Mapping[str, Array]) -> Path:
    """Returns where the earlier file is kept."""
    with reading(path, "the rig", ValueError, yaml.YAMLError):
        text = path.read_bytes().decode("utf-8-sig")
        cameras = _entries(yaml.compose(text))["cameras"][1].value
    for camera in reversed(cameras):
        entries = _entries(camera)
        if (name := entries["name"][1].value) in poses:
            values = matrix_to_pose(poses[name]).round(6).tolist()
            text = _replaced(path, text, entries, f"{{values: {values}, format: xyz_xyzw}}")
    write_bytes(new := path.with_name(f".{path.name}.new"), text.encode())
    kept = set_aside(path)
    new.rename(path)
    return kept


def _replaced(
    path: Path, text: str, entries: dict[str, tuple[yaml.Node, yaml.Node]], pose: str
) -> str:
    key, last = entries.get("pose", (None, None))
    if key is None or last is None or last.start_mark.index < key.end_mark.index:
        raise InputError(f"{path}: give each camera a pose of its own, if only `pose: null`")
    while isinstance(last, yaml.CollectionNode) and not last.flow_style:  # a block has no end mark
        last = last.value[-1][1] if isinstance(last, yaml.MappingNode) else last.value[-1]
    return f"{text[: key.end_mark.index]}: {pose}{text[last.end_mark.index :]}"


def _entries(node: yaml.Node) -> dict[str, tuple[yaml.Node, yaml.Node]]:
    return {key.value.lower(): (key, value) for key, value in node.value}

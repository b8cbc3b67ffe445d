"""A URDF file as a chain of links. MuJoCo reads it."""

from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from maniegs.base.arrays import Array
from maniegs.base.console import warn
from maniegs.base.errors import InputError, reading, unknown_name
from maniegs.robots.chain import ChainLink
from maniegs.robots.shapes import box_around, points_on

_MARGIN = 0.02  # metres around each shape, for cables, depth noise and errors of calibration
_ANY_LINK = 0.06  # metres: the radius of a link whose shape is not known
_JOINTS = {mujoco.mjtJoint.mjJNT_HINGE: "revolute", mujoco.mjtJoint.mjJNT_SLIDE: "prismatic"}
_Z = np.array([0.0, 0, 1])


def read_urdf(name: str, beside: Path = Path()) -> list[ChainLink]:
    """The links of `FILE#LINK`, from the root to that link. Plain `FILE` ends at the last joint."""
    path, tip, spec, text = read_spec(name, beside)
    bodies = _chain(path, spec, tip)

    shapes = [[_box(path, spec, geom) for geom in body.geoms] for body in bodies]
    unknown = [body.name for body, own in zip(bodies, shapes, strict=True) if None in own]
    if unknown := unknown if any(shapes) else [body.name for body in bodies]:
        warn(
            f"{path}: found no collision shape, or no mesh that can be read, for "
            f"{', '.join(unknown)}. Each is taken to be {200 * _ANY_LINK:.0f} cm thick"
        )
    links = []
    for body, own, following in zip(bodies, shapes, [*bodies[1:], None], strict=True):
        if body.name in unknown:
            own.append(_box_along(following.pos if following else np.zeros(3)))
        links.append(_link(path, body, [box for box in own if box]))
    if not tip and abs(links[-1].axis[2]) < 0.999:  # a tool points along an axis of the last frame
        onto_axis = Rotation.align_vectors(links[-1].axis, _Z)[0].as_quat()
        links.append(
            ChainLink("flange", _stored([0, 0, 0], onto_axis), "fixed", [0, 0, 1], None, [])
        )
    with reading(path, "the URDF", ValueError, ElementTree.ParseError):
        return _with_mimics(links, bodies, text)


def link_surfaces(name: str, beside: Path, spacing: float) -> list[tuple[Array, Array]]:
    """Points [N, 3] on each link's collision shapes and their normals, in the link's frame."""
    path, tip, spec, _ = read_spec(name, beside)
    return [points_on(path, spec, body.geoms, spacing) for body in _chain(path, spec, tip)]


def read_spec(name: str, beside: Path) -> tuple[Path, str, mujoco.MjSpec, str]:
    """The file, the link that is named after it, its model and its text."""
    file, tip = (name, "") if (beside / name).is_file() or "#" not in name else name.rsplit("#", 1)
    path = beside / Path(file).expanduser()
    with reading(path.absolute(), "the URDF", ValueError):
        text = path.read_text(encoding="utf-8-sig")
        if "<xacro:" in text and path.suffix == ".xacro":
            raise ValueError("it is a xacro file; expand it first, with `xacro FILE > arm.urdf`")
        return path, tip, mujoco.MjSpec.from_string(text), text


def _with_mimics(
    links: list[ChainLink], bodies: list[mujoco.MjsBody], text: str
) -> list[ChainLink]:
    """A joint that mimics one outside the chain keeps a position of its own."""
    rules = {
        joint.get("name"): rule
        for joint in ElementTree.fromstring(text.lstrip()).findall("joint")
        if (rule := joint.find("mimic")) is not None
    }
    places = {body.joints[0].name: place for place, body in enumerate(bodies) if body.joints}
    for name, place in places.items():
        leader, factor, offset = name, 1.0, 0.0
        for _ in places:  # a leader may have a leader
            if (rule := rules.get(leader)) is not None and rule.get("joint") in places:
                offset += factor * float(rule.get("offset", 0))
                leader, factor = rule.get("joint"), factor * float(rule.get("multiplier", 1))
        if leader != name:
            links[place] = replace(links[place], mimic=[list(places).index(leader), factor, offset])
    return links


def _chain(path: Path, spec: mujoco.MjSpec, tip: str) -> list[mujoco.MjsBody]:
    """From the root to `tip`, or as far as the joints go on without branching."""
    names = [body.name for body in spec.bodies]
    if tip and tip not in names:
        raise InputError(f"{path}: {unknown_name('link', tip, names[1:])}")

    def leads_on(body: mujoco.MjsBody) -> bool:
        return (body.name == tip if tip else bool(body.joints)) or any(map(leads_on, body.bodies))

    bodies = [spec.worldbody]
    while len(branches := list(filter(leads_on, bodies[-1].bodies))) == 1:
        bodies += branches
    while not tip and bodies and not bodies[-1].joints:
        bodies.pop()
    if not any(body.joints for body in bodies):
        raise InputError(
            f"{path}: no single chain of joints leads to {tip or 'a tool'}. Name the link that "
            f"your arm ends in, as in {path.name}#{names[-1]}"
        )
    return bodies[1:]


def _link(path: Path, body: mujoco.MjsBody, boxes: list[list[float]]) -> ChainLink:
    origin = _stored(body.pos, np.roll(body.quat, -1))
    if not body.joints:
        return ChainLink(body.name, origin, "fixed", [0, 0, 1], None, boxes)
    joint, *others = body.joints
    if others or joint.type not in _JOINTS:
        raise InputError(f"{path}: link {body.name} floats freely; the arm's base must be fixed")
    limits = _stored(joint.range) if joint.range[0] < joint.range[1] else None
    axis = _stored(joint.axis / np.linalg.norm(joint.axis))
    return ChainLink(body.name, origin, _JOINTS[joint.type], axis, limits, boxes)


def _box(path: Path, spec: mujoco.MjSpec, geom: mujoco.MjsGeom) -> list[float] | None:
    if (box := box_around(path, spec, geom)) is None:
        return None
    return _stored(box[:7], box[7:] + _MARGIN)


def _box_along(end: Array) -> list[float]:
    length = np.linalg.norm(end)
    rotation = Rotation.align_vectors(end if length else _Z, _Z)[0]
    return _stored(end / 2, rotation.as_quat(), _Z * length / 2 + _ANY_LINK + _MARGIN)


def _stored(*values: Array | list[int]) -> list[float]:
    """Rounded, so that another machine reads the same settings from the same file."""
    return [round(float(value), 7) for value in np.concatenate(values)]

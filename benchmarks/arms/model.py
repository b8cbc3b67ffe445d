"""MuJoCo's model of a cell: a URDF's arm with servos, on a table with a cube and a tray."""

from pathlib import Path
from typing import Any

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from maniegs.base.arrays import Array
from maniegs.geometry.poses import pose_to_matrix, transform_points
from maniegs.robots.hand import HandShape
from maniegs.robots.shapes import mesh_of
from maniegs.robots.urdf import read_spec

CAMERA, CUBE, TRAY, OBSTACLE = "front", "cube", "tray", "obstacle"

_BOX = mujoco.mjtGeom.mjGEOM_BOX
_GRAIN = 0.001  # metres, to which meshes are thinned for drawing
_HALF_CUBE, _HALF_TRAY = 0.014, 0.04


def build_model(urdf: Path, hand: HandShape, reach: float, on_wrist: bool) -> mujoco.MjModel:
    source, spec = read_spec(str(urdf), Path())[2], mujoco.MjSpec()
    spec.option.timestep, spec.option.impratio = 1 / 450, 10
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.option.cone, spec.compiler.degree = mujoco.mjtCone.mjCONE_ELLIPTIC, False
    spec.visual.quality.offsamples, spec.visual.map.znear = 0, 0.02 / reach
    spec.visual.headlight.ambient, spec.stat.extent = [0.45] * 3, reach
    for link in source.worldbody.bodies:
        _copy_link(urdf, source, link, spec, spec.worldbody, reach)
    _add_pads(spec, hand)
    world = spec.worldbody
    world.add_geom(
        type=_BOX, size=[3 * reach, 3 * reach, 0.02], pos=[0, 0, -0.0225], rgba=[0.7, 0.68, 0.62, 1]
    )
    cube = world.add_body(name=CUBE, pos=[0, 0, _HALF_CUBE - 0.0025])
    cube.add_geom(type=_BOX, size=[_HALF_CUBE] * 3, rgba=[0.85, 0.1, 0.1, 1], mass=0.02, condim=4)
    tray = world.add_body(name=TRAY)
    tray.add_geom(type=_BOX, size=[_HALF_TRAY, _HALF_TRAY, 0.0025], rgba=[0.1, 0.3, 0.85, 1])
    for x, y in ((1, 0), (-1, 0), (0, 1), (0, -1)):
        size = np.array([0.003 if x else _HALF_TRAY, 0.003 if y else _HALF_TRAY, 0.009])
        tray.add_geom(
            type=_BOX,
            size=size,
            pos=[x * _HALF_TRAY, y * _HALF_TRAY, 0.009],
            rgba=[0.1, 0.3, 0.85, 1],
        )
    for body in (cube, tray):
        body.add_freejoint(name=body.name)
    world.add_body(name=OBSTACLE, mocap=True, pos=[0, 0, -1]).add_geom(
        type=_BOX, size=[0.1, 0.1, 0.01], group=4
    )
    if on_wrist:
        tool = np.eye(4) if hand.tool is None else hand.tool
        eye, aim = transform_points(tool, np.array([[0.07, 0.01, -0.07], [0, 0, 0.12]]))
        spec.body(hand.link).add_camera(name=CAMERA, fovy=58, **_looking(eye, aim, tool[:3, 0]))
    else:
        aim = reach * np.array([0.4, 0, 0.2])
        eye = aim + min(reach, 1) * np.array([0.95, 0.25, 0.75])
        world.add_camera(name=CAMERA, fovy=50, **_looking(eye, aim, np.array([0, 0, 1])))
    return spec.compile()


def _copy_link(
    urdf: Path,
    source: mujoco.MjSpec,
    link: mujoco.MjsBody,
    spec: mujoco.MjSpec,
    parent: mujoco.MjsBody,
    reach: float,
) -> None:
    """Its shapes are only drawn: their convex hulls would fill the gap between the jaws."""
    body = parent.add_body(name=link.name, pos=link.pos, quat=link.quat)
    body.mass, body.inertia, body.explicitinertial = 0.25 * reach, [4e-4 * reach**3] * 3, True
    body.ipos = [0, 0, 0]
    for geom in link.geoms:
        mesh = mesh_of(urdf, source, geom)
        corners, faces = np.unique(np.rint(mesh.vertices / _GRAIN), axis=0, return_inverse=True)
        faces = faces[mesh.faces]
        faces = faces[(faces != np.roll(faces, 1, 1)).all(1)]
        own = spec.add_mesh(
            name=f"mesh{len(spec.meshes)}",
            uservert=_GRAIN * corners.ravel(),
            userface=faces.ravel(),
        )
        own.inertia = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
        place = {"pos": geom.pos, "quat": geom.quat, "rgba": [0.9, 0.8, 0.3, 1]}
        body.add_geom(
            type=mujoco.mjtGeom.mjGEOM_MESH, meshname=own.name, contype=0, conaffinity=0, **place
        )
    for joint in link.joints:
        stiffness = 170 * reach**2  # a small arm sags by a few millimetres
        body.add_joint(
            name=joint.name,
            type=joint.type,
            axis=joint.axis,
            range=joint.range,
            armature=stiffness / 1000,
            frictionloss=stiffness / 1000,
        )
        servo = spec.add_actuator(
            name=joint.name, target=joint.name, trntype=mujoco.mjtTrn.mjTRN_JOINT
        )
        servo.set_to_position(kp=stiffness, kv=0.05 * stiffness)
        servo.forcerange = [-stiffness / 10, stiffness / 10]
    for child in link.bodies:
        _copy_link(urdf, source, child, spec, body, reach)


def _add_pads(spec: mujoco.MjSpec, hand: HandShape) -> None:
    """What touches things: a box on the inner face of each jaw, or a ball for a bare flange."""
    last, solid = spec.body(hand.link), {"contype": 0, "group": 4, "condim": 4}
    if hand.tool is None:
        last.add_geom(size=[0.04] * 3, **solid)
        return
    jaw = next(child for child in last.bodies if child.joints)
    jaw.mass, joint = 0.015, jaw.joints[0]
    spec.actuator(joint.name).forcerange = [-0.5, 0.5]
    shut = pose_to_matrix(np.append(jaw.pos, np.roll(jaw.quat, -1)))
    shut[:3, :3] = shut[:3, :3] @ Rotation.from_rotvec(joint.range[0] * joint.axis).as_matrix()
    for body, frame, side in ((last, np.eye(4), -1), (jaw, shut, 1)):
        pad = np.linalg.inv(frame) @ hand.tool
        middle = transform_points(
            pad, np.array([0, (hand.fixed_finger or 0) + side * 0.003, -0.006])
        )
        quaternion = Rotation.from_matrix(pad[:3, :3]).as_quat(scalar_first=True)
        body.add_geom(
            type=_BOX,
            size=[0.006, 0.003, 0.014],
            pos=middle,
            quat=quaternion,
            solref=[0.005, 1],
            **solid,
        )


def _looking(eye: Array, aim: Array, up: Array) -> dict[str, Any]:
    turn = Rotation.align_vectors([eye - aim, up], [[0, 0, 1], [0, 1, 0]], [np.inf, 1])[0]
    return {"pos": eye, "quat": turn.as_quat(scalar_first=True)}

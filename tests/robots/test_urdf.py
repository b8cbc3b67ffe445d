import shutil
from dataclasses import asdict
from pathlib import Path

import mujoco
import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from agents.config import load_config
from examples import six_joints
from maniegs import InputError
from maniegs.base.presets import write_settings
from maniegs.geometry.poses import rigid_matrix
from maniegs.perception.checks.diagnosis import diagnose
from maniegs.robots.chain import ChainArm
from maniegs.robots.urdf import read_urdf

URDF = Path(__file__).parents[2] / "examples/six_joints.urdf"
TEXT = URDF.read_text("utf-8")
SLIDING = TEXT.replace('name="pan" type="revolute"', 'name="pan" type="prismatic"')
HOME = np.array([0, 0.3, 1.5, -0.23, -1.57, 0])
TOOL = rigid_matrix(np.eye(3), np.array([0, 0, 0.15]))


@pytest.fixture
def arm_from(tmp_path):
    def read(text, tip="#flange"):
        (tmp_path / "urdf").mkdir(exist_ok=True)
        (tmp_path / "urdf/arm.urdf").write_text(text, "utf-8-sig")
        return ChainArm(read_urdf(f"urdf/arm.urdf{tip}", tmp_path))

    return read


def posed(text, joints):
    spec = mujoco.MjSpec.from_string(text)
    spec.compiler.fusestatic = False
    data = mujoco.MjData(spec.compile())
    data.qpos = joints
    mujoco.mj_kinematics(data.model, data)
    return data


def nearest(arm, target):
    return arm.within_reach(HOME, arm.frames(HOME)[-1] @ TOOL, target)


@pytest.mark.parametrize("text", [TEXT, SLIDING], ids=["turning", "sliding"])
def test_the_links_are_where_mujoco_puts_them(arm_from, text):
    arm = arm_from(text)
    for joints in np.random.default_rng(0).uniform(-3, 3, (5, 6)):
        data = posed(text, joints)
        for link, frame in zip(arm.links, arm.frames(joints)[1:], strict=True):
            body = data.body(link.name)
            expected = rigid_matrix(body.xmat.reshape(3, 3), body.xpos)
            np.testing.assert_allclose(frame, expected, atol=1e-5)


def test_with_no_link_named_the_last_frame_points_along_the_tool(arm_from):
    last, flange = (arm_from(TEXT, tip).frames(HOME)[-1] for tip in ("", "#flange"))
    np.testing.assert_allclose(last[:3, 2], flange[:3, 2], atol=1e-5)


def test_what_a_camera_sees_of_the_arm_is_covered_and_little_else(arm_from):
    arm, data, eye = arm_from(TEXT, "#hand"), posed(TEXT, HOME), np.array([1.0, 1, 1.5])
    rays = np.random.default_rng(0).uniform([-0.1, -0.1, 0], [0.6, 0.3, 0.7], (2000, 3)) - eye
    hits = np.array([mujoco.mj_ray(data.model, data, eye, r, None, 1, -1, None) for r in rays])
    points = (eye + hits[:, None] * rays)[hits > 0]
    assert len(points) > 200
    assert arm.covers(points, HOME).all()
    assert not arm.covers(points + np.array([0, 0.35, 0]), HOME).any()
    assert arm.covers(points + np.array([0, 0.35, 0]), HOME, margin=0.35).all()


@pytest.mark.parametrize("text", [TEXT, SLIDING], ids=["turning", "sliding"])
def test_a_pose_within_the_limits_is_kept(arm_from, text):
    arm = arm_from(text)
    for joints in np.random.default_rng(0).uniform([-1.5, 0, 0, -3, -3, -3], 1.5, (8, 6)):
        target = arm.frames(joints)[-1] @ TOOL
        np.testing.assert_array_equal(nearest(arm, target), target)


def test_a_pose_beyond_a_joints_limit_becomes_one_at_that_limit(arm_from):
    arm = arm_from(TEXT)
    at_limit = arm.frames(HOME + np.pi / 2 * np.eye(6)[0])[-1] @ TOOL
    beyond = rigid_matrix(Rotation.from_euler("z", 0.4).as_matrix(), np.zeros(3)) @ at_limit
    assert nearest(arm_from(TEXT.replace('"1.5708"', '"3"')), beyond) is beyond
    kept = nearest(arm, beyond)
    miss, simple_miss = (np.linalg.norm((pose - beyond)[:3, 3]) for pose in (kept, at_limit))
    assert 0.005 < miss < simple_miss
    assert nearest(arm, kept) is kept


def test_a_mesh_in_a_package_is_measured_and_a_missing_one_is_reported(arm_from, tmp_path, capsys):
    mesh = '<mesh filename="package://arm/meshes/base.obj" scale="0.001 0.001 0.001"/>'
    text = TEXT.replace('<cylinder radius="0.075" length="0.1"/>', mesh)
    corner = np.array([[0.29, 0, 0.05]])
    assert not arm_from(text).covers(corner, HOME)[0]
    assert "for base. Each is taken to be 12 cm thick" in capsys.readouterr().err
    (tmp_path / "meshes").mkdir()
    (tmp_path / "meshes/base.obj").write_text(
        "v 300 0 0\nv 0 50 0\nv 0 -50 0\nv 0 0 50\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
    )
    assert arm_from(text).covers(corner, HOME)[0]
    assert not capsys.readouterr().err


def test_two_fingers_are_no_part_of_the_arm(arm_from):
    fingers = "".join(
        f'<link name="{side}"/><joint name="{side}" type="prismatic"><parent link="hand"/>'
        f'<child link="{side}"/><limit lower="0" upper="0.04"/></joint>'
        for side in ("left", "right")
    )
    arm = arm_from(TEXT.replace("</robot>", f"{fingers}</robot>"), "")
    np.testing.assert_array_equal(arm.frames([*HOME, 0.04, 0.04]), arm_from(TEXT, "").frames(HOME))
    with pytest.raises(InputError, match="has 5 values, but the arm's URDF moves 6 links"):
        arm.frames(HOME[:5])


@pytest.mark.parametrize(
    ("text", "tip", "message"),
    [
        (TEXT, "#flang", "unknown link 'flang'. Did you mean 'flange'"),
        (TEXT, "#base", "no single chain of joints leads to base"),
        (TEXT.replace('"continuous"', '"floating"'), "", "link wrist_3 floats freely"),
        (TEXT[:500], "", "cannot read the URDF"),
    ],
    ids=["mistyped", "no joint", "floating", "cut short"],
)
def test_a_urdf_that_gives_no_arm_is_explained(arm_from, text, tip, message):
    with pytest.raises(InputError, match=f"arm.urdf: {message}"):
        arm_from(text, tip)


def test_settings_keep_the_arm_when_its_file_is_gone(tmp_path):
    shutil.copy(URDF, tmp_path)
    config = load_config("tiny", [f"scene.arm={tmp_path / URDF.name}#flange"])
    write_settings(tmp_path, asdict(config))
    (tmp_path / URDF.name).unlink()
    assert load_config(str(tmp_path / "config.yaml")) == config
    assert len(config.scene.robot_arm.frames(HOME)) == 9


def test_a_collada_mesh_is_measured_in_its_own_unit(arm_from, tmp_path, capsys):
    bar = trimesh.creation.box([60, 4, 4]).export(file_type="dae").decode()
    (tmp_path / "base.dae").write_text(bar.replace("<up_axis", '<unit meter="0.01"/><up_axis'))
    mesh = '<mesh filename="package://arm/base.dae"/>'
    arm = arm_from(TEXT.replace('<cylinder radius="0.075" length="0.1"/>', mesh))
    np.testing.assert_allclose(sorted(arm.links[0].boxes[0][7:]), [0.04, 0.04, 0.32], atol=1e-6)
    assert not capsys.readouterr().err


def test_a_mimic_joint_follows_its_leader_whether_it_is_reported_or_not(arm_from):
    last = '<origin xyz="0 0 0.3922"/>'
    arm = arm_from(TEXT.replace(last, f'{last}<mimic joint="elbow" multiplier="-1" offset="0.2"/>'))
    joints = np.array([0.1, 0.3, 1.5, -1.3, -1.57, 0.4])
    expected = posed(TEXT, joints).body("flange").xpos
    for reported in (np.delete(joints, 3), joints, [*np.delete(joints, 3), 0.04]):
        np.testing.assert_allclose(arm.frames(reported)[-1, :3, 3], expected, atol=1e-5)

    now = arm.frames(joints)[-1]
    bent = [np.add(joints, [0, 0, 0.3, turn, 0, 0]) for turn in (-0.3, 0.5)]
    coupled, free = (arm_from(TEXT).frames(each)[-1] for each in bent)
    assert arm.within_reach(joints, now, coupled) is coupled
    assert np.abs(arm.within_reach(joints, now, free) - free).max() > 0.01


@pytest.mark.parametrize("rpy", ["-1.5707963 0 0", "1.5707963 0 0", "0 0 1.5707963", "0 0 0"])
def test_the_tool_may_point_along_any_axis_of_the_last_link(tmp_path, rpy):
    (tmp_path / "arm.urdf").write_text(TEXT.replace('rpy="-1.5707963 0 0"', f'rpy="{rpy}"'))
    scene = load_config(str(six_joints.CONFIG), [f"scene.arm={tmp_path}/arm.urdf#flange"]).scene
    seen = six_joints.Cell(np.random.default_rng(0)).observe()
    assert not diagnose(seen, scene).findings
    seen["joint_positions"][4] += np.pi / 2
    assert "the joints do not put the gripper" in diagnose(seen, scene).findings[0]

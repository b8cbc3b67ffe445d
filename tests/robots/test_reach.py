import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from agents.config import load_config
from maniegs.geometry.poses import rigid_matrix
from maniegs.robots.dh import DHArm
from maniegs.robots.kinematics import Link, link_frames

PANDA = load_config("cpu").scene.arm
HOME = np.array([0, 0.17, 0, -0.87, 0, 1.22, 0.79])
TOOL = rigid_matrix(np.eye(3), np.array([0, 0, 0.16]))


def tip(joints):
    return link_frames(PANDA, joints)[-1] @ TOOL


def test_a_pose_that_a_bent_arm_takes_is_kept():
    rng = np.random.default_rng(0)
    for _ in range(30):
        joints = HOME + rng.uniform(-1, 1, 7)
        joints[3] = rng.uniform(-2.8, -1)
        np.testing.assert_array_equal(
            DHArm(PANDA).within_reach(HOME, tip(HOME), tip(joints)), tip(joints)
        )


def test_a_planar_arm_stops_just_short_of_its_length():
    links = [Link(a, 0, 0, 0) for a in (0, 0.4, 0.3, 0.1)]
    joints = np.array([0.3, -1, 0.5])
    heading = Rotation.from_euler("z", 40, degrees=True).as_matrix()
    target = rigid_matrix(heading, heading[:, 0])
    nearest = DHArm(links).within_reach(joints, link_frames(links, joints)[-1], target)
    np.testing.assert_allclose(nearest[:3, 3], 0.792 * heading[:, 0], atol=0.003)


def test_a_cube_just_too_far_is_taken_at_a_slight_tilt():
    target = rigid_matrix(np.diag([-1.0, 1, -1]), np.array([0.755, -0.291, 0.02]))
    nearest = DHArm(PANDA).within_reach(HOME, tip(HOME), target)
    assert np.linalg.norm(nearest[:3, 3] - target[:3, 3]) < 0.008
    assert np.degrees(np.arccos(-nearest[2, 2])) == pytest.approx(3, abs=1.5)

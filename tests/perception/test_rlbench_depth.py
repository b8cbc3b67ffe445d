from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from agents.config import load_config
from agents.learning.episodes import read_demos, suited_to
from maniegs.geometry.depth import pixel_rays
from maniegs.geometry.poses import rigid_matrix, transform_points
from maniegs.perception.base_frame import world_to_base
from maniegs.perception.coppeliasim import corrected
from maniegs.perception.parts import Part
from maniegs.perception.perception import Perception


def offset_of_the_lid(demos, camera, corrects):
    """From the expert's grasp, which is at its middle, to the mean of its top, on average."""
    scene = replace(load_config("cpu").scene, cameras=[camera], rlbench_depth=corrects)
    offsets = []
    for demo in demos:
        observation = demo.observation(0, [camera])
        view = Perception(scene).first_view(observation)
        points = transform_points(view.pose, view.points[view.parts == Part.OBJECT])
        grasp = transform_points(world_to_base(observation), demo.action(demo.keyframes[1])[:3])
        lid = points[np.linalg.norm(points - grasp, axis=1) < 0.05]
        top = lid[lid[:, 2] > np.quantile(lid[:, 2], 0.8) - 0.0005]
        offsets.append((top.mean(0) - grasp)[:2])
    return np.linalg.norm(np.median(offsets, 0))


def test_a_jars_lid_is_seen_where_the_expert_grasps_it(recordings):
    demos, camera = read_demos(recordings / "train/close_jar"), "left_shoulder"
    assert offset_of_the_lid(demos, camera, corrects=False) > 0.004
    assert offset_of_the_lid(demos, camera, corrects=True) < 0.001


def test_the_demos_decide_unless_the_setting_does(demos):
    tabletop = read_demos(demos)
    rlbench = [replace(demo, scene=replace(demo.scene, env="rlbench")) for demo in tabletop]
    real = [replace(demo, scene=None) for demo in tabletop]

    def corrects(episodes, *overrides):
        return suited_to(load_config("cpu", overrides), episodes).scene.rlbench_depth

    assert [corrects(each) for each in (rlbench, tabletop, real)] == [True, False, False]
    assert corrects(rlbench, "scene.rlbench_depth=false") is False


@pytest.mark.parametrize("renderer", ["opengl", "opengl3"])
def test_either_renderers_table_and_wall_end_up_where_they_are(renderer):
    pose = rigid_matrix(Rotation.from_euler("x", -120, degrees=True).as_matrix(), [0, 0, 0.8])
    true = np.array([[175, 0, 63.5], [0, 175, 63.5], [0, 0, 1]])
    rays = pixel_rays(true, 128, 128) @ pose[:3, :3].T
    table, wall = -rays[..., 2] / 0.8, rays[..., 1] / 1.6  # inverse depths
    pushed = [
        plane - (renderer == "opengl") * 0.5 * abs(plane[1, 0] - plane[0, 0])
        for plane in (table, wall)
    ]
    stated = true + np.array([[0, 0, 0.5], [0, 0, 0.5], [0, 0, 0]])
    drawn = {"depth": 1 / np.maximum(*pushed), "intrinsics": stated, "camera_to_world": pose}
    view = corrected(drawn)
    np.testing.assert_array_equal(view["intrinsics"], true)
    assert np.quantile(abs(view["depth"] - 1 / np.maximum(table, wall)), 0.97) < 1e-5

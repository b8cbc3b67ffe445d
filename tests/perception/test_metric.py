"""Perception for real sensors, against the tabletop's own knowledge of what each pixel shows."""

from dataclasses import replace

import gymnasium
import numpy as np
import pytest
from scipy.spatial import KDTree

import envs  # noqa: F401 (registers the environments)
from agents.config import load_config
from maniegs.data.dataset import read_dataset
from maniegs.disturbances.sensor import enlarged, miscalibrated
from maniegs.geometry.depth import pixel_rays
from maniegs.perception.cleaning import cleaned
from maniegs.perception.parts import Part
from maniegs.perception.perception import Perception
from maniegs.perception.walls import on_walls
from tests.support.perceiving import label_pixels, plain_objects, prepare_frame

SCENE = load_config("cpu").scene


def first_sight(task="slide_block_to_color_target", cameras=("front",), **options):
    env = gymnasium.make("maniegs/Tabletop-v0", task=task, cameras=cameras, **options)
    return env.reset(seed=1)[0]  # with 0, the cloth is as pink as one of the marks


def objects(observation, scene=SCENE):
    return prepare_frame(observation, scene).objects.means.numpy()


def gaps(points, truth):
    """How far the worst 2 % of either set lie from the other."""
    pairs = ((points, truth), (truth, points))
    return max(np.quantile(KDTree(a).query(b)[0], 0.98) for a, b in pairs)


@pytest.fixture(scope="module")
def clean():
    return first_sight()


@pytest.fixture(scope="module")
def truth(clean):
    """A block and four flat marks."""
    return plain_objects(clean, SCENE)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"cloth": 0.02},
        {"cloth": 0.12},
        {"dim": 0.5, "warmth": 1},
        {"height_error": 0.015, "tilt_error": -2},
        {"stereo_noise": 1},
        {"depth_noise": 1},
        {"enlarge": True, "stereo_noise": 1, "cloth": 0.05, "fade": 0.3, "tilt_error": 1.5},
    ],
    ids=str,
)
def test_objects_and_flat_marks_are_found_where_they_are_and_nothing_else(truth, options):
    assert gaps(objects(first_sight(**options)), truth) < 0.016


def test_a_table_of_unknown_height_is_found(clean, truth):
    lower = clean | {"base_pose": clean["base_pose"] - [0, 0, 0.2, 0, 0, 0, 0]}
    assert gaps(objects(lower, replace(SCENE, table_height=None)) - [0, 0, 0.2], truth) < 0.012


def test_an_error_too_large_to_be_sure_of_is_not_corrected(clean, truth):
    view = miscalibrated(clean["cameras"]["front"], np.array([0, 0, 0.06]), np.zeros(3))
    assert gaps(objects(clean | {"cameras": {"front": view}}) - [0, 0, 0.06], truth) < 0.012


def test_a_token_is_the_same_at_any_resolution_and_from_any_number_of_cameras():
    seen = first_sight("open_drawer", ("front", "front_left"))
    front = seen["cameras"]["front"]
    seen["cameras"] |= {"large": enlarged(front, 720, 1280), "again": front}

    def measure(*cameras):
        scene = replace(SCENE, cameras=list(cameras))
        frame = prepare_frame(seen, scene)
        patches = frame.scene(scene, np.random.default_rng(0)).patches
        reaches = (patches.means - patches.means[:, :1]).norm(dim=-1)
        assert reaches.max() <= scene.patch_radius + 1e-6
        return len(frame.keys), float(reaches.mean()), patches.scales.unique().tolist()

    count, reach, scales = measure("front")
    assert measure("front", "again") == (count, reach, scales)
    assert measure("large")[0] == pytest.approx(count, rel=0.15)
    for cameras in (["large"], ["front", "front_left"]):
        assert measure(*cameras)[1:] == (pytest.approx(reach, rel=0.15), scales)


def test_a_wall_in_the_workspace_is_no_object_but_a_cabinet_is():
    seen = first_sight("open_drawer")
    view = seen["cameras"]["front"]
    pose, before = view["camera_to_world"], label_pixels(view, seen, SCENE) == Part.OBJECT
    rays = pixel_rays(view["intrinsics"], 128, 128) @ pose[:3, :3].T
    to_wall = (seen["base_pose"][0] + 0.03 - pose[0, 3]) / rays[..., 0]
    wall = (to_wall < view["depth"]) | (view["depth"] == 0)
    view |= {"depth": np.where(wall, to_wall, view["depth"])}
    after = label_pixels(view, seen, SCENE) == Part.OBJECT
    assert wall.mean() > 0.3
    assert not after[wall].any()
    assert after[before & ~wall].mean() > 0.95


def test_specks_and_flying_pixels_go_and_a_thin_stick_stays():
    depth = np.full((64, 64), 1.5)
    depth[20:40, 20:40] = depth[50, 10:50] = 1.0
    depth[5, 5], depth[30, 40] = 0.8, 1.25
    intrinsics = np.array([[150.0, 0, 32], [0, 150, 32], [0, 0, 1]])
    rgb = np.zeros((64, 64, 3), np.uint8)
    view = {"rgb": rgb, "depth": depth, "intrinsics": intrinsics, "camera_to_world": np.eye(4)}
    assert np.argwhere(np.isnan(cleaned(view, 150)["depth"])).tolist() == [[5, 5], [30, 40]]


def test_pooling_keeps_edges_sharp_and_rays_true():
    intrinsics = np.array([[600.0, 0, 131.5], [0, 450, 90], [0, 0, 1]])

    def depth_of(rays):  # a slanted plane, with a step at the left
        return np.where(rays[..., 0] < -0.101, 0.5, 1 / (1 + 0.5 * rays[..., 0] + rays[..., 1]))

    depth, rgb = depth_of(pixel_rays(intrinsics, 200, 250)), np.zeros((200, 250, 3), np.uint8)
    view = {"rgb": rgb, "depth": depth, "intrinsics": intrinsics, "camera_to_world": np.eye(4)}
    small = cleaned(view, 150)
    assert small["depth"].shape == (66, 62)
    expected = depth_of(pixel_rays(small["intrinsics"], 66, 62))
    np.testing.assert_allclose(small["depth"], expected, atol=1e-3)


def test_dim_light_is_brightened_and_good_light_is_left(recordings):
    (episode,) = read_dataset(recordings / "val/close_jar/all_variations/episodes/episode0")
    seen, perception = episode.observation(0, ["front"]), Perception(SCENE)
    rgb = seen["cameras"]["front"]["rgb"]
    np.testing.assert_allclose(perception.first_view(seen).rgb, rgb, atol=6)
    seen["cameras"]["front"]["rgb"] = (rgb * [0.7, 0.55, 0.4]).astype(np.uint8)
    gains = perception.first_view(seen).rgb.mean((0, 1)) / rgb.mean((0, 1))
    np.testing.assert_allclose(gains, 0.95, atol=0.06)


def test_a_cabinet_at_the_near_edge_of_the_view_is_no_wall():
    side = np.stack(np.meshgrid(0.7, np.arange(0, 0.7, 0.02), np.arange(0.02, 0.46, 0.02)), -1)
    table = np.stack(np.meshgrid(np.arange(0, 0.6, 0.02), np.arange(0, 0.7, 0.02), 0), -1)
    points = np.concatenate([side.reshape(-1, 3), table.reshape(-1, 3)])
    raised = points[:, 2] > 0
    assert (on_walls(points, raised, np.array([-0.5, 0.3, 1])) == raised).all()
    assert not on_walls(points, raised, np.array([1.5, 0.3, 1])).any()

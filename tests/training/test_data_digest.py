"""A run knows its data by their content, wherever they lie."""

import shutil

import h5py
import numpy as np
import pytest
from PIL import Image

from agents import load_agent
from agents.learning.digest import data_digest
from maniegs import InputError
from maniegs.data.dataset import read_dataset
from maniegs.training.cache import Cache
from tests.support.rlbench_folders import write_nerf_view, write_rlbench_episode
from tests.support.text_models import save_small_clip


def digest(data):
    return data_digest(read_dataset(data), Cache(data.parent))


def test_a_mended_calibration_is_not_already_trained(cli, demos, tiny_run, tmp_path):
    train = ["train", "--config", "tiny", "--out", shutil.copytree(tiny_run, tmp_path / "run")]
    data = shutil.copytree(demos, tmp_path / "data")
    assert "already trained" in cli(*train, "--data", data).err
    with h5py.File(data / "open_drawer/episode_0001.h5", "r+") as file:
        file["cameras/front/camera_to_world"][:, 0, 3] += 0.02
    outcome = cli(*train, "--data", data)
    assert (outcome.code, "holds a run on other data" in outcome.err) == (2, True)


@pytest.mark.parametrize(
    "name",
    [
        *(f"cameras/left_shoulder/{part}" for part in ("rgb", "depth", "intrinsics")),
        *("base_pose", "gripper_pose", "finger_positions"),
    ],
)
def test_every_array_of_an_episode_file_counts(demos, tmp_path, name):
    path = tmp_path / shutil.copy(demos / "open_drawer/episode_0000.h5", tmp_path)
    before = digest(path)
    with h5py.File(path, "r+") as file:
        first = (0,) * file[name].ndim
        file[name][first] = 1 if file[name][first] != 1 else 2
    assert digest(path) != before


@pytest.mark.parametrize(
    "name", ["front_rgb/7.png", "front_depth/7.png", "nerf_data/6/images/0.png"]
)
def test_every_image_of_an_rlbench_folder_counts_and_stray_files_do_not(tmp_path, name):
    episode = write_rlbench_episode(tmp_path / "data/task/all_variations/episodes/episode0")
    write_nerf_view(episode, time=6, number=0)
    before = digest(tmp_path / "data")
    (episode / "front_rgb/Thumbs.db").write_text("previews")
    assert digest(shutil.copytree(tmp_path / "data", tmp_path / "copy")) == before
    Image.fromarray(np.array(Image.open(episode / name)) ^ 1).save(episode / name)
    assert digest(tmp_path / "data") != before


def test_a_run_with_a_folder_for_its_text_model_can_be_moved(cli, demos, tmp_path):
    (clip := tmp_path / "clip").mkdir()
    save_small_clip(clip)
    train = ["train", "--data", (data := demos / "open_drawer"), "--out"]
    settings = ["--config", "tiny", "train.steps=1"]
    assert cli(*train, "run", *settings, "text.model=clip").code == 0
    observation = read_dataset(data)[0].observation(0, ["front"])
    action = load_agent("run").act(observation)

    moved, clip = (tmp_path / "run").rename("moved"), clip.rename("elsewhere")
    np.testing.assert_array_equal(load_agent(moved).act(observation), action)
    assert "already trained" in cli(*train, moved, "--config", "moved/config.yaml").err
    assert "already trained" in cli(*train, moved, *settings, "text.model=elsewhere").err

    for folder in (clip, moved / "text_model"):
        (folder / "config.json").write_text((folder / "config.json").read_text() + "\n")
    assert "text.revision was" in cli(*train, moved, *settings, "text.model=elsewhere").err
    with pytest.raises(InputError, match=r"clip, which is gone or has changed\. Put a copy"):
        load_agent(moved)

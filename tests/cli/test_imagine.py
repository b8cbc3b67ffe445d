import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.spatial import KDTree

from maniegs import read_ply
from maniegs.data.dataset import read_dataset
from tests.support.shipped import SHIPPED


def test_it_draws_each_step_and_writes_its_splats(cli, demos, tiny_run):
    outcome = cli("imagine", tiny_run, "--data", demos, "--task", "open_drawer", "--out", "new/dir")
    assert outcome.code == 0
    pictures = sorted(Path("new/dir").glob("*.png"))
    assert [path.name for path in pictures] == [f"open_drawer_0000_step0{n}.png" for n in range(3)]
    assert all(np.array(Image.open(path)).std() > 20 for path in pictures)
    sizes = [len(read_ply(path)) for path in sorted(Path("new/dir").glob("*.ply"))]
    assert sizes[::2] == sizes[1::2]
    assert min(sizes) > 1000


def test_it_rolls_several_steps_out(cli, demos):
    options = ["--data", demos, "--task", "close_jar", "--step", 0, "--ahead", 3, "--out", "."]
    assert cli("imagine", SHIPPED, *options).code == 0
    seen, predicted = (
        read_ply(f"close_jar_0000_step00-02_{kind}.ply").means for kind in ("seen", "predicted")
    )
    lifted = (seen[:, 2] < 0.04) & (predicted[:, 2] > 0.06)
    assert 15 < lifted.sum() < 150  # the lid


def test_a_policy_without_a_world_model_draws_one_step_by_its_own_head(cli, demos, tiny_run):
    shutil.copytree(tiny_run, "run", ignore=shutil.ignore_patterns("world"))
    options = ["--data", demos, "--step", 0, "--out", "."]
    assert cli("imagine", "run", *options).code == 0
    assert [len(read_ply(path)) for path in Path().glob("*.ply")] == [128] * 2
    assert "--ahead needs a world model" in cli("imagine", "run", *options, "--ahead", 2).err


def test_a_head_that_never_trained_predicts_nothing(cli, demos):
    settings = [
        "loss.world_samples=0",
        "dynamics.steps=0",
        "train.steps=1",
        "policy.templates=false",
    ]
    data = ["--data", demos / "open_drawer"]
    assert cli("train", "--config", "tiny", *data, "--out", "run", *settings).code == 0
    assert "run: has no world model" in cli("imagine", "run", *data, "--out", "pictures").err
    figures = json.loads(cli("score", "run", *data, "--json").out)
    assert figures["samples"] > 0
    assert figures["world_model"]["predicted"] == {"psnr": None, "chamfer_m": None}
    assert "PSNR" not in cli("score", "run", *data).out


def test_the_predicted_splats_have_the_hand_where_the_action_takes_it(cli, recordings):
    data = recordings / "val/push_buttons/all_variations/episodes/episode0"
    assert cli("imagine", SHIPPED, "--data", data, "--step", 0, "--out", ".").code == 0
    (episode,) = read_dataset(data)
    tip = episode.action(episode.keyframes[0])[:3] - episode.base_pose[:3]
    seen, predicted = (
        KDTree(read_ply(f"push_buttons_0000_step00_{kind}.ply").means).query(tip)[0]
        for kind in ("seen", "predicted")
    )
    assert predicted < 0.05 < seen  # the camera sees the hand, and not its fingertips


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--task", "open_draw"], "Did you mean 'open_drawer'?"),
        (["--episode", 2], "has episodes 0 to 1 of close_jar, not 2"),
        (["--task", "open_drawer", "--step", 3], "has steps 0 to 2, not 3"),
    ],
)
def test_what_the_data_lacks_is_named(cli, demos, tiny_run, options, message):
    outcome = cli("imagine", tiny_run, "--data", demos, "--out", "out", *options)
    assert outcome.code == 2
    assert message in outcome.err
    assert not Path("out").exists()

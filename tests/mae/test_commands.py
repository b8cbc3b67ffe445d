import json
import shutil
from dataclasses import replace

import pytest
from PIL import Image

from maniegs import read_ply, write_ply


def mae(cli, command, data, out, *more):
    return cli("mae", command, "--data", data, "--out", out, "--config", "tiny", *more)


@pytest.mark.parametrize(("degree", "low", "high"), [(3, 87.5, 100), (2, 0, 62.5)])
def test_classes_in_degree_3_are_told_apart_only_with_that_band(cli, generated, degree, low, high):
    settings = [f"input.sh_degree={degree}", "train.steps=80", "data.mirror=false", "--json"]
    scores = json.loads(mae(cli, "classify", generated / "degree3", "run", *settings).out)
    assert low <= scores["tested_moved"]["score"] <= high
    assert scores["same_when_moved"] == 100


def test_pretrain_then_segment_then_label_a_file(cli, generated, tmp_path):
    assert mae(cli, "pretrain", generated / "parts", "pre").code == 0
    assert Image.open(tmp_path / "pre/rebuilt.png").size == (750, 1000)
    settings = ["--pretrained", "pre", "train.steps=60", "--json"]
    first, again = (mae(cli, "segment", generated / "parts", "run", *settings) for _ in range(2))
    assert json.loads(first.out)["tested_moved"]["categories"]["table"] > 70
    assert (again.out, "already trained" in again.err) == (first.out, True)

    table = generated / "parts/splats/table-0009.ply"
    answer = json.loads(cli("mae", "label", "run", table, "--out", "parts.ply", "--json").out)
    assert (answer["class"], set(answer["parts"])) == ("table", {3, 4})
    assert read_ply(tmp_path / "parts.ply").sh.unique(dim=0).shape == (2, 1, 3)


def test_the_baseline_trains_twice_for_its_three_columns(cli, generated, tmp_path):
    outcome = mae(cli, "classify", generated / "degree3", "run", "model.backbone=plain")
    assert "trained and tested moved" in outcome.out
    assert (tmp_path / "run/moved/step-000010.safetensors").is_file()


def test_mistakes_are_named(cli, generated, tiny_run):
    data = generated / "degree3"
    mae(cli, "pretrain", data, "pre", "train.steps=1")
    file = data / "fixed/test/fixed_0008/point_cloud.ply"
    for outcome, cause in [
        (mae(cli, "segment", data, "a"), "has no parts"),
        (mae(cli, "classify", data, "pre"), "mae was pretrain, now classify"),
        (mae(cli, "classify", data, "a", "--pretrained", "pre", "model.blocks=2"), "blocks is 1"),
        (cli("mae", "label", "pre", file), "only pretrained"),
        (cli("mae", "label", tiny_run, file), "is a policy"),
        (cli("eval", "pre", "--out", "results"), "no policy"),
        (cli("mae", "generate", "parts", "--out", data), "is not empty"),
    ]:
        assert (outcome.code, cause in outcome.err) == (2, True), outcome.err


def test_mended_opacities_are_not_already_trained(cli, generated, tmp_path):
    data = shutil.copytree(generated / "degree3", tmp_path / "data")
    assert mae(cli, "classify", data, "run", "train.steps=1").code == 0
    splats = read_ply(path := data / "fixed/train/fixed_0001/point_cloud.ply")
    write_ply(path, replace(splats, opacities=splats.opacities / 2))
    assert "holds a run on other data" in mae(cli, "classify", data, "run", "train.steps=1").err

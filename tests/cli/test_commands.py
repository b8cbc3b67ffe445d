import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import run_agent
from maniegs.data.dataset import read_dataset

ERRORS = {
    "samples",
    "position_within_2cm",
    "position_median_m",
    "rotation_median_deg",
    "gripper_accuracy",
}


def lines_of(folder):
    return [json.loads(line) for line in Path(folder, "episodes.jsonl").read_text().splitlines()]


def test_demo_chains_collect_train_eval_and_report(cli):
    outcome = cli("demo", "--demos", 1, "--episodes", 1, "train.steps=2")
    assert outcome.code == 0
    assert "\nmean " in outcome.out
    assert "trained on" not in outcome.err
    assert len(lines_of("runs/demo/eval")) == 3
    assert "runs/demo/report.html" in outcome.err.splitlines()[-1]
    assert Path("runs/demo/report.html").read_text().count("data:image/gif") == 3


def test_inspect_counts_and_draws(cli, demos):
    summary = json.loads(cli("inspect", demos, "--json", "--plot", "plots").out)
    assert (summary["episodes"], summary["warnings"]) == (6, [])
    assert summary["cameras"] == ["front", "left_shoulder"]
    assert summary["tasks"]["open_drawer"].items() >= {"episodes": 2, "keyframes": 6}.items()
    for task in summary["tasks"]:
        assert np.array(Image.open(f"plots/{task}.png")).std() > 20


def test_score_gives_every_figure_and_warns_of_training_episodes(cli, demos, tiny_run):
    outcome = cli("score", tiny_run, "--data", demos / "open_drawer", "--json")
    score = json.loads(outcome.out)
    assert "trained on 2 of these 2 episodes" in outcome.err
    assert score["samples"] == 6
    assert score.keys() >= ERRORS <= score["tasks"]["open_drawer"].keys()
    world = score["world_model"]
    assert world.keys() == {"predicted", "static", "shuffled"}
    assert len({row["chamfer_m"] for row in world.values()}) == 3
    assert all(row["psnr"] > 0 for row in world.values())
    assert score["samples_with_moving_objects"] == 2
    assert score["world_model_objects"]["static"]["chamfer_m"] != world["static"]["chamfer_m"]
    assert "within 2 cm" in cli("score", tiny_run, "--data", demos / "open_drawer").out


def test_score_singles_out_grasps_and_releases(cli, demos, tiny_run):
    """The drawer's handle is taken and never let go; the jar's lid is put down."""
    tasks = json.loads(cli("score", tiny_run, "--data", demos, "--json").out)["tasks"]
    drawer, jar = tasks["open_drawer"], tasks["close_jar"]
    assert (drawer["grasps"]["samples"], drawer["releases"]) == (2, None)
    assert (jar["grasps"]["samples"], jar["releases"]["samples"]) == (2, 2)
    table = cli("score", tiny_run, "--data", demos / "open_drawer").out
    assert "\ngrasps " in table
    assert "releases" not in table


def test_collect_resumes_and_keeps_another_seeds_episodes(cli):
    collect = ["collect", "--tasks", "open_drawer", "--out", "data", "--episodes"]
    cli(*collect, 1)
    first = Path("data/open_drawer/episode_0000.h5").stat()
    assert cli(*collect, 2).code == 0
    assert "another seed" in cli(*collect, 2, "--seed", 1).err
    assert Path("data/open_drawer/episode_0000.h5").stat().st_mtime_ns == first.st_mtime_ns
    assert len({episode.scene for episode in read_dataset(Path("data"))}) == 2


def test_eval_draws_other_scenes_than_collect_unless_given_its_data(cli, demos, tiny_run):
    evaluate = ["eval", tiny_run, "--tasks", "open_drawer", "--episodes", 1, "--out"]
    recorded = [episode.scene.seed for episode in read_dataset(demos / "open_drawer")]
    assert "trained on" not in cli(*evaluate, "fresh").err
    assert "trained on 1 of these 1" in cli(*evaluate, "seen", "--data", demos).err
    assert lines_of("fresh")[0]["seed"] not in recorded
    assert lines_of("seen")[0]["seed"] == recorded[0]


def test_eval_can_rephrase_the_instructions_and_says_so(cli, demos):
    evaluate = ["eval", "expert", "--data", demos / "open_drawer", "--out", "other"]
    assert "other phrasings" in cli(*evaluate, "--rephrase").out
    for line, episode in zip(lines_of("other"), read_dataset(demos / "open_drawer"), strict=True):
        assert line["instruction"] in episode.instructions[1:]
    assert cli(*evaluate).code == 2


def test_eval_resumes_after_a_torn_line_and_refuses_other_settings(cli):
    evaluate = [
        "eval",
        "expert",
        "--tasks",
        "turn_tap,open_drawer,close_jar",
        "--episodes",
        2,
        "--out",
    ]
    cli(*evaluate, "whole")
    assert lines_of("whole")[0].keys() >= {"variation", "instruction", "success", "steps", "end"}
    lines = shutil.copytree("whole", Path("torn")) / "episodes.jsonl"
    lines.write_text(lines.read_text()[:-300])
    assert "of 6 episodes have run" in cli("report", "torn").err
    assert cli(*evaluate, "torn").code == 0
    assert cli(*evaluate, "torn", "--seed", 1).code == 2
    assert lines_of("torn") == lines_of("whole")


@pytest.mark.parametrize(
    "arguments", [["--help"], ["report", Path(__file__).parents[1] / "formats/results-v1/rlbench"]]
)
def test_help_and_report_start_without_torch(arguments):
    command = [sys.executable, "-X", "importtime", run_agent.__file__, *arguments]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "typer" in imports
    assert "torch" not in imports

import json
from pathlib import Path

import numpy as np
import pytest

from maniegs.data.dataset import read_dataset
from maniegs.training.checkpoint import read_checkpoint
from maniegs.world_model.learning.outcomes import recorded_outcomes
from maniegs.world_model.truth import true_places

PLAY = ["collect", "--play", "--out", "data", "--tasks", "open_drawer", "--episodes", 2]


@pytest.mark.parametrize(("task", "sliding"), [("close_jar", False), ("open_drawer", True)])
def test_motion_found_in_images_is_the_simulators(untrained, demos, task, sliding):
    episode, step = read_dataset(demos / task)[1], 2  # the first carry
    outcome = list(recorded_outcomes(episode, untrained))[step]
    truth = true_places(episode, step, outcome.state, ["front"])[0] - outcome.state.points
    errors = np.linalg.norm(outcome.displacements - truth, axis=1)
    moving = np.linalg.norm(truth, axis=1) > 0.05
    assert moving.sum() > 15
    assert np.mean(errors[moving] < 0.005) > 0.6
    assert np.mean(errors[~moving] > 0.005) < 0.01
    assert outcome.sliding == sliding


def test_play_resumes_and_keeps_the_actions_that_were_given(cli):
    assert cli(*PLAY).code == 0
    stamps = [path.stat().st_mtime_ns for path in Path("data").rglob("play_*.h5")]
    assert cli(*PLAY).code == 0
    assert stamps == [path.stat().st_mtime_ns for path in Path("data").rglob("play_*.h5")]
    episodes = read_dataset(Path("data"))
    assert [episode.is_play for episode in episodes] == [True, True]
    misses = np.concatenate([e.commands[:, :3] - e.gripper_pose[1:, :3] for e in episodes])
    assert np.linalg.norm(misses, axis=1).min() < 0.001
    assert np.linalg.norm(misses, axis=1).max() > 0.03  # something held the gripper back


def test_play_trains_the_world_model_and_never_the_policy(cli):
    train = ["train", "--config", "tiny", "--data", "data", "--out", "run", "train.steps=2"]
    cli(*PLAY)
    assert "holds only play" in cli(*train).err
    assert cli(*train, "--only-world").code == 0
    motion = json.loads(cli("score", "run", "--data", "data", "--json").out)["motion"]["play"]
    assert motion.keys() == {"predicted", "static", "follows_fingers"}
    assert motion["static"]["resting_within_5mm"] == 1
    assert motion["static"]["moving_error_m"] > 0.005

    cli(*(word for word in PLAY if word != "--play"))
    assert "Keeping the world model" in cli(*train).err
    assert cli(*train, "--only-world").code == 0
    assert len(read_checkpoint(Path("run")).description["trained_on"]) == 2
    world = read_checkpoint(Path("run/world"))
    assert (world.description["demos"], world.description["play"]) == (2, 2)
    assert "Training" not in cli(*train).err

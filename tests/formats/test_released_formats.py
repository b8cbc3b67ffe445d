"""Files as releases wrote them. They are never regenerated: a new version adds its own."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from scipy.spatial.transform import Rotation

import envs  # noqa: F401 (registers the environments)
from agents import Agent, load_agent, load_world_model
from agents.checkpoint import read_policies
from agents.config import load_config
from agents.migration import current_weights, stored_config
from maniegs import InputError
from maniegs.data.episode import SceneSeed
from maniegs.data.episode_file import read_episode
from maniegs.evaluation.rollout import Rules, roll_out
from maniegs.geometry.poses import matrix_to_pose, pose_to_matrix
from maniegs.training.checkpoint import FORMAT_VERSION, read_checkpoint

HERE = Path(__file__).parent


def assert_alike(actions, released):
    """Most steps stay near the release's. These networks are barely trained, so a small
    change in perception may send one step to another handle of the drawers."""
    actions, released = np.array(actions), np.array(released)
    shifts = np.linalg.norm(actions[:, :3] - released[:, :3], axis=1)
    turns = Rotation.from_quat(actions[:, 3:7]) * Rotation.from_quat(released[:, 3:7]).inv()
    assert np.median(shifts) < 0.025
    assert shifts.max() < 0.1
    assert np.degrees(np.median(turns.magnitude())) < 15
    np.testing.assert_array_equal(actions[:, 7:], released[:, 7:])


def test_episode_v1_opens_whole():
    episode = read_episode(HERE / "episode-v1.h5")
    assert episode.scene == SceneSeed("tabletop", "open_drawer", 612656613227312)
    assert (episode.variation, episode.keyframes) == (1, [1, 2, 3])
    assert episode.instructions[:2] == ["open the middle drawer", "pull out the middle drawer"]
    expected = [0.1344, -0.0964, 0.99, -0.7047, 0.0584, 0.0584, -0.7047, 0, 1]
    np.testing.assert_allclose(episode.action(2), expected, atol=1e-4)
    assert [len(episode.cameras_at(frame)) for frame in episode.stops] == [1, 2, 1, 1]
    view = episode.views["left_shoulder"][1]()
    assert (view["rgb"].sum(), view["depth"].sum()) == (439986, pytest.approx(1668.222))


def test_episode_v2_opens_with_its_commands_and_bodies():
    episode = read_episode(HERE / "episode-v2.h5")
    assert (episode.is_play, episode.keyframes) == (True, [1, 2, 3, 4])
    expected = [0.3274, 0.2475, 0.764, 0, 1, 0, 0, 0, 1]
    np.testing.assert_allclose(episode.command(1), expected, atol=1e-4)
    np.testing.assert_allclose(episode.body_poses[-1, -1, :3], [0.0737, 0.1066, 0.852], atol=1e-4)
    assert episode.body_images.sum() == 13744


def test_episode_v3_opens_with_its_times_and_what_was_commanded():
    episode = read_episode(HERE / "episode-v3.h5")
    assert (episode.is_play, episode.keyframes, len(episode.body_poses)) == (False, [47, 91], 3)
    lowest = episode.commanded[:, 2].min(), episode.gripper_pose[:, 2].min()
    assert (episode.times[-1], *lowest) == pytest.approx((3.612, 0.771, 0.7747), abs=1e-4)


def test_checkpoint_v6_keeps_a_gates_arc_and_its_hinge(monkeypatch):
    monkeypatch.chdir(HERE / "checkpoint-v1")
    stored = read_checkpoint(HERE / "checkpoint-v6/paths.safetensors")
    (policy,) = read_policies(stored, torch.device("cpu"))
    assert policy.network.completion is not None
    assert [each.is_last for each in policy.motions_for("open the gate")] == [
        False,
        False,
        True,
    ] * 2
    legs = np.diff(policy.motions[-1].path[:, 1:4], axis=0)
    assert np.linalg.norm(legs, axis=1).sum() == pytest.approx(0.18 * np.radians(110), abs=0.005)
    anchors = [hinge.anchor for hinge in load_world_model(HERE / "world-v6").hinges]
    np.testing.assert_allclose(anchors, [[0.18, 0, 0]] * 2, atol=0.001)


def test_checkpoint_v7_still_opens_a_gate_by_its_task_model_and_stops(monkeypatch):
    monkeypatch.chdir(HERE / "checkpoint-v1")
    agent = load_agent(HERE / "checkpoint-v7/task_models.safetensors", "cpu")
    env = gymnasium.make("maniegs/Tabletop-v0", task="open_gate")
    assert sum(roll_out(env, agent, s, None, Rules(until_done=True)).success for s in range(4)) >= 3


def test_a_world_model_gives_the_same_predictions():
    world, episode = load_world_model(HERE / "world-v5"), read_episode(HERE / "episode-v2.h5")
    state = world.observe(episode.observation(0, ["front"]))
    for step, middle in enumerate(json.loads((HERE / "world-v5/middles.json").read_text())):
        state = world.step(state, episode.command(step))
        np.testing.assert_allclose(state.gaussians.means.mean(0), middle, atol=1e-4)


@pytest.mark.parametrize("head", ["votes", "discrete"])
def test_checkpoint_v1_still_acts_as_it_learned(head, monkeypatch):
    monkeypatch.chdir(HERE / "checkpoint-v1")  # its text model is the folder beside it
    agent, episode = load_agent(f"{head}.safetensors", "cpu"), read_episode(HERE / "episode-v1.h5")
    actions = [agent.act(episode.observation(frame, ["front"])) for frame in range(3)]
    assert_alike(actions, json.loads(Path("actions.json").read_text())[head])


@pytest.mark.parametrize("version", range(2, FORMAT_VERSION + 1))
def test_later_checkpoints_still_act_as_they_learned(version, monkeypatch):
    monkeypatch.chdir(HERE / "checkpoint-v1")  # they share that text model
    folder = HERE / f"checkpoint-v{version}"
    policies = read_policies(read_checkpoint(folder / "votes.safetensors"), torch.device("cpu"))
    episode = read_episode(HERE / "episode-v1.h5")
    steps, actions = json.loads((folder / "actions.json").read_text()), []
    for frame, step in enumerate(steps):
        observation = episode.observation(frame, ["front"]) | step
        view = observation["cameras"]["front"]
        waves = np.sin(np.arange(view["depth"].size)).reshape(view["depth"].shape)
        view["depth"] = view["depth"] + step.get("ripple", 0) * waves
        # Later steps name colours that are not there, for which an agent holds.
        seen = policies[0].perception.frame(observation)
        mode = policies[0].predict(seen, step["instruction"], frame)[0].modes()[0]
        actions.append(
            [*matrix_to_pose(pose_to_matrix(episode.base_pose) @ mode.pose), *mode.flags]
        )
    assert_alike(actions, [step["action"] for step in steps])
    assert Agent(policies).decide(episode.observation(0, ["front"]) | steps[0]).status == "move"


def test_stored_templates_still_correct_the_actions(monkeypatch):
    monkeypatch.chdir(HERE / "checkpoint-v1")
    folder, episode = HERE / "checkpoint-v5", read_episode(HERE / "episode-v1.h5")
    agent = load_agent(folder / "templates.safetensors", "cpu")
    actions = [agent.act(episode.observation(frame, ["front"])) for frame in range(3)]
    assert_alike(actions, json.loads((folder / "templates.json").read_text()))


@pytest.mark.parametrize("model", ["classify", "segment", "plain"])
def test_recognition_models_give_the_same_answers(cli, model):
    folder = HERE / "mae-v3"
    outcome = cli("mae", "label", folder / f"{model}.safetensors", folder / "lamp.ply", "--json")
    expected = json.loads((folder / "probabilities.json").read_text())[model]
    assert json.loads(outcome.out)["probabilities"] == pytest.approx(expected, abs=1e-4)


def test_an_unfinished_run_of_v1_goes_on_by_the_step_that_it_names(cli, monkeypatch, tmp_path):
    monkeypatch.chdir(HERE / "checkpoint-v1")
    stored = stored_config(read_checkpoint(Path("votes.safetensors")))
    (config := tmp_path / "mine.yaml").write_text(json.dumps(asdict(stored)))
    path = shutil.copy("votes.safetensors", tmp_path / "step-000059.safetensors")
    train = ["train", "--config", config, "--data", HERE / "episode-v1.h5", "train.steps=1"]
    outcome = cli(*train, "--out", tmp_path)
    assert (outcome.code, f"--init {path} and another --out" in outcome.err) == (2, True)
    assert cli(*train, "train.learning_rate=0", "--init", path, "--out", tmp_path / "on").code == 0
    weights = (current_weights(read_checkpoint(run)) for run in (path, tmp_path / "on"))
    torch.testing.assert_close(*weights)


@pytest.mark.parametrize("folder", sorted(HERE.glob("results-v1/*")), ids=lambda path: path.name)
def test_results_v1_give_the_same_report(cli, folder):
    (run,) = json.loads(cli("report", folder, "--format", "json").out)["runs"]
    (released,) = json.loads((folder / "report.json").read_text())["runs"]
    assert run.items() >= released.items()


def test_checkpoint_v6_holds_the_policy_that_it_was_added_to(monkeypatch):
    monkeypatch.chdir(HERE / "checkpoint-v1")
    (_, kept), (alone,) = (
        read_policies(read_checkpoint(HERE / f"checkpoint-{name}.safetensors"), torch.device("cpu"))
        for name in ("v6/votes", "v5/templates")
    )
    assert (kept.config, kept.repertoire) == (alone.config, alone.repertoire)
    assert len(kept.templates) == len(alone.templates) > 0
    torch.testing.assert_close(
        kept.network.state_dict(), alone.network.state_dict(), rtol=0, atol=0
    )


def test_the_settings_file_of_a_v5_run_opens_but_a_users_own_must_drop_a_removed_key(tmp_path):
    folder = HERE / "checkpoint-v5"
    stored = stored_config(read_checkpoint(folder / "votes.safetensors"))
    assert load_config(str(folder / "config.yaml")) == stored
    (tmp_path / "mine.yaml").write_text("policy: {memory: true}")
    with pytest.raises(InputError, match=r"mine\.yaml: unknown key 'policy\.memory'"):
        load_config(str(tmp_path / "mine.yaml"))


def test_a_new_checkpoint_keeps_every_setting(tiny_run):
    """It would not if a migration were added without a new format version."""
    checkpoint = read_checkpoint(tiny_run)
    assert asdict(stored_config(checkpoint)) == checkpoint.description["config"]

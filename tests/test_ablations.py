"""The variants differ from the full agent as their names say, and the study runs them."""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
import torch
import yaml
from scipy.spatial.transform import Rotation

import configs
from agents.config import load_config
from agents.learning.transitions import keyframe_transitions
from agents.policy import Policy, new_network
from benchmarks.ablations import dynamics, recorded
from benchmarks.ablations.__main__ import main
from benchmarks.ablations.rows import DISTURBANCES, RLBENCH, TABLETOP
from benchmarks.ablations.tables import tables
from envs.tabletop.disturbance import Disturbance
from maniegs.data.dataset import read_dataset
from maniegs.equivariant.algebra import to_matrices
from tests.support.symmetry import shaken

CPU = torch.device("cpu")
SMALL = [
    *("scene.tokens=12", "scene.gaussians=64", "encoder.scalars=16", "encoder.channels=2"),
    *("policy.latents=4", "policy.latent_width=16", "policy.samplings=1", "world.image_size=16"),
    *("loss.semantic=0", "train.steps=2", "train.batch_size=2"),
]


def parameters(module):
    return sum(weights.numel() for weights in module.parameters())


@pytest.fixture(scope="module")
def sample(demos):
    return keyframe_transitions(read_dataset(demos / "open_drawer")[0], load_config("tiny"))[2]


def test_the_plain_twins_are_as_large_as_what_they_replace():
    full, plain, mlp = (
        new_network(load_config(f"ablations/{name}"), 384)
        for name in ("full", "plain", "dynamics-mlp")
    )
    assert parameters(plain) == pytest.approx(parameters(full), rel=0.1)
    assert parameters(mlp.dynamics) == pytest.approx(parameters(full.dynamics), rel=0.01)


@pytest.mark.parametrize("change", [None, "encoder.lift", "world.equivariant_dynamics"])
def test_only_the_equivariant_model_has_the_same_error_when_turned(sample, change):
    switches = [f"{key}=false" for key in ("policy.done", change) if key]
    policy = Policy.untrained(load_config("tiny", switches), CPU)
    shaken(policy.network).float()
    recorded, turned, _ = dynamics.chamfers(policy, sample, seed=0)
    assert (turned == pytest.approx(recorded, rel=1e-3)) == (change is None)


@pytest.mark.parametrize("row", ["network", "vectors", "untied"])
def test_only_untied_weights_make_an_action_depend_on_the_coordinates(sample, row):
    policy = Policy.untrained(load_config(f"ablations/{row}", SMALL), CPU)
    shaken(policy.network).float()
    as_recorded, turned = recorded.errors(policy, sample)
    assert (turned == pytest.approx(as_recorded, abs=1e-4)) == (row != "untied")


@pytest.mark.parametrize("row", ["network", "vectors"])
def test_only_the_vectors_row_keeps_every_channel_skew(sample, row):
    policy = Policy.untrained(load_config(f"ablations/{row}", SMALL), CPU)
    shaken(policy.network).float()
    matrices = to_matrices(policy.predict(sample.now.frame, "open it", 0)[1].channels)
    assert matrices.abs().max() > 0.1
    assert matrices.allclose(-matrices.mT, atol=1e-4) == (row == "vectors")


def test_no_assumption_is_left_in_its_row():
    row = asdict(load_config("ablations/no-assumptions"))
    for path in Path(configs.__file__).parent.glob("assumptions/*.yaml"):
        for section, keys in yaml.safe_load(path.read_text()).items():
            assert not any(row[section][key] for key in keys), path


def test_an_interval_counts_episodes_and_not_their_steps():
    outcomes = np.random.default_rng(0).random(100) < 0.5
    mean, low, high = recorded.with_interval(np.arange(100).repeat(9), outcomes.repeat(9) * 1.0)
    assert mean == outcomes.mean()
    assert high - low == pytest.approx(2 * 1.96 * outcomes.std() / 10, rel=0.1)


def test_the_camera_moves_by_20_cm_and_20_degrees():
    before, after = (
        Disturbance(**DISTURBANCES[name][1]).camera("front").camera_to_world
        for name in ("none", "camera")
    )
    assert np.linalg.norm((after - before)[:3, 3]) == pytest.approx(0.2, abs=0.002)
    turn = Rotation.from_matrix(before[:3, :3].T @ after[:3, :3])
    assert np.degrees(turn.magnitude()) == pytest.approx(20, abs=0.2)


def test_the_study_runs_prints_and_resumes(demos, tmp_path, capsys):
    def study():
        data = demos / "open_drawer", demos / "push_buttons"
        main(*data, SMALL, tmp_path, "dynamics-mlp,tabletop-plain", 1, "open_drawer", 1, "cpu")
        return capsys.readouterr()

    first, again = study(), study()
    assert first.out == again.out
    assert again.err.count("already trained") == 2
    assert first.out.count("not run") == len(RLBENCH) + len(DISTURBANCES) * (len(TABLETOP) - 1)
    assert "\nMLP " in first.out
    assert (tmp_path / "dynamics.png").exists()


def test_a_verdict_needs_a_finished_run_and_an_interval_without_zero(tmp_path):
    run = {"format": "maniegs-results", "format_version": 1, "episodes": {"task": 40}}
    rows = {"full": (30, 40), "plain": (10, 40), "sh0": (29, 40), "few": (5, 5)}
    for name, (successes, episodes) in rows.items():
        (folder := tmp_path / "rlbench" / name / "eval").mkdir(parents=True)
        (folder / "run.json").write_text(json.dumps(run))
        lines = ({"task": "task", "episode": n, "success": n < successes} for n in range(episodes))
        (folder / "episodes.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    cells = [line.split("|") for line in next(tables(tmp_path)).splitlines()[2:]]
    table = dict(zip(RLBENCH, ([cell.strip() for cell in row] for row in cells), strict=True))
    assert (table["plain"][4][:4], table["plain"][5]) == ("-50 ", "worse")
    assert (table["sh0"][5], table["few"][2]) == ("cannot tell", "not run")

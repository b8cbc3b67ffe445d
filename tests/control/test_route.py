"""A new user's way from uncalibrated LeRobot demos to a running arm, with MuJoCo as the truth."""

import json
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import yaml

from agents.config import load_config
from benchmarks.arms.cell import Cell, Layout
from benchmarks.arms.route import camera_in, maniegs, misplace, write_rig
from benchmarks.arms.teleoperation import SENTENCE, home_of, record
from maniegs.calibration.calibrating import calibrate
from maniegs.data.episode_file import read_episode
from maniegs.geometry.poses import transform_points, turn_between

URDF = Path(__file__).parents[2] / "examples/five_joints.urdf"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A folder with three demos, their calibrated rig, and the imported episodes."""
    folder, cell = tmp_path_factory.mktemp("arm"), Cell(URDF, 5)
    record(cell, folder / "demos", 3, 0)
    assert write_rig(cell, URDF, folder) <= 10
    calibrate(folder / "demos", folder / "rig.yaml", folder / "calibration")
    maniegs(folder, "import", "demos", "--rig", "rig.yaml", "--out", "data")
    return folder


@pytest.fixture
def cell(monkeypatch):
    """In the scene of the first demo, and known to `run` as `bench:arm`."""
    cell = Cell(URDF, 5)
    cell.reset(Layout.drawn(np.random.default_rng(0)), np.append(home_of(cell), np.radians(30)))
    monkeypatch.setitem(sys.modules, "bench", SimpleNamespace(arm=cell))
    return cell


def run(cli, home, policy, *more):
    return cli(
        "run", policy, *more, "--robot", "bench:arm", "--rig", home / "rig.yaml", "--out", "o"
    )


def replay(home):
    return f"replay:{min((home / 'data').rglob('*.h5'))}"


def assert_calibrated(rig, cell):
    found, cube = camera_in(rig), cell.data.body("cube").xpos
    assert np.linalg.norm(transform_points(found @ np.linalg.inv(cell.camera), cube) - cube) < 0.004
    assert np.degrees(turn_between(found, cell.camera)) < 0.5


def test_the_camera_is_found_with_no_guess_and_the_rigs_comments_stay(home, cell):
    assert_calibrated(home / "rig.yaml", cell)
    assert "# the colour images" in (home / "rig.yaml").read_text()
    assert list((home / "calibration").glob("front*.png"))


def test_a_wrong_pose_is_mended_and_the_earlier_rig_is_kept(home, cell, cli):
    rig = Path(shutil.copy(home / "rig.yaml", home / "knocked.yaml"))
    misplace(rig, cell.camera, 0.2, 20, np.random.default_rng(0))
    before = rig.read_text()
    outcome = cli("calibrate", home / "demos", "--rig", rig)
    assert outcome.code == 0
    assert "The rig had it 200 mm" in outcome.err or "The rig had it 199 mm" in outcome.err
    assert_calibrated(rig, cell)
    assert before in [each.read_text() for each in (home / ".replaced").rglob("knocked*")]


def test_a_camera_that_does_not_show_this_arm_is_refused_and_the_rig_stays(home, cli):
    content = yaml.safe_load((home / "rig.yaml").read_text())
    content["joints"]["scale"] = [-1, -1, 1, -1, 1]
    (rig := home / "mirrored.yaml").write_text(before := yaml.safe_dump(content))
    outcome = cli("calibrate", home / "demos", "--rig", rig)
    assert (outcome.code, rig.read_text()) == (2, before)
    assert "camera 'front'" in outcome.err


def test_the_drafted_robot_has_the_table_and_the_fixed_jaw(home):
    scene = load_config(str(home / "data/robot.yaml")).scene
    assert scene.table_height == pytest.approx(-0.0025, abs=0.002)
    assert scene.fixed_finger < 0


def test_a_replay_solves_the_demos_scene_and_is_kept(home, cell, cli):
    outcome = run(cli, home, replay(home))
    assert (outcome.code, cell.is_solved) == (0, True), outcome.err
    (kept,) = Path("o").rglob("episode.h5")
    assert len(list(kept.parent.glob("step_*.png"))) == len(read_episode(kept).keyframes) + 1
    assert json.loads(cli("inspect", "o", "--json").out)["episodes"] == 1
    assert json.loads(cli("report", "o", "--format", "json").out)["runs"][0]["mean"] == 100


def test_a_declined_motion_is_not_made(home, cell, cli, monkeypatch):
    monkeypatch.setattr("builtins.input", lambda: "n")
    before = cell.data.qpos[:5].copy()
    outcome = run(cli, home, replay(home), "--confirm")
    assert (outcome.code, "declined" in outcome.err) == (1, True)
    np.testing.assert_allclose(cell.data.qpos[:5], before, atol=0.01)


def test_a_knocked_camera_is_noticed_before_the_arm_moves(home, cell, cli):
    cell.model.cam("front").pos[1] += 0.02
    outcome = run(cli, home, replay(home))
    assert outcome.code == 1
    assert "has been knocked" in outcome.err
    assert "Step 1" not in outcome.err


def test_a_trained_policy_solves_a_new_scene_and_stops(home, cell, cli):
    trained = cli(
        "train",
        "--config",
        home / "data/robot.yaml",
        "--data",
        home / "data",
        "--out",
        "p",
        "--processes",
        1,
    )
    assert trained.code == 0
    cell.reset(Layout.drawn(np.random.default_rng(7)), cell.data.ctrl.copy())
    outcome = run(cli, home, "p", SENTENCE)
    assert (outcome.code, cell.is_solved) == (0, True), outcome.err

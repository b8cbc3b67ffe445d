import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import run_agent
from maniegs.data.dataset import read_dataset
from maniegs.geometry.depth import unproject
from maniegs.geometry.poses import transform_points
from tests.support import processes

DRAWER = ["--env", "rlbench", "--tasks", "open_drawer"]


def lines_of(folder):
    path = Path(folder, "episodes.jsonl")
    lines = path.read_text().split("\n")[:-1] if path.exists() else []
    return sorted(map(json.loads, lines), key=lambda line: line["episode"])


def test_collected_episodes_train_and_evaluate_on_their_own_scenes(rlbench, cli):
    assert cli("collect", *DRAWER, "--episodes", 2, "--out", "data").code == 0
    for episode in read_dataset(Path("data")):
        assert list(episode.views) == ["extra_00", "extra_01", "extra_02", "front"]
        assert len(episode.gripper_pose) > 20
        for frames in episode.views.values():
            assert sorted(frames) == episode.stops
            view = frames[0]()
            points = transform_points(
                view["camera_to_world"], unproject(view["depth"], view["intrinsics"])
            )
            assert np.mean(np.abs(points[..., 2] - 0.75) < 0.002) > 0.05  # the table

    assert cli("train", "--config", "tiny", "--data", "data", "train.steps=2").code == 0
    for policy in ("expert", "runs/tiny"):
        outcome = cli(
            "eval", policy, *DRAWER, "--data", "data", "--max-steps", 4, "--out", "e" + policy
        )
        assert [line["scene_differs"] for line in lines_of("e" + policy)] == [False, False]
    assert all(line["success"] for line in lines_of("eexpert"))
    assert "trained on 2 of these 2" in outcome.err
    assert "departures from the protocol: max_steps=4, episodes=2, tasks=1/10" in outcome.out


def test_stored_rlbench_demos_give_their_scenes(rlbench, request, recordings, cli):
    """The stand-in's scenes are not the recorded ones, and must be flagged."""
    cli("eval", "expert", *DRAWER, "--data", recordings / "val", "--episodes", 2, "--out", "out")
    real = "stand_in" not in request.fixturenames
    assert [line["scene_differs"] for line in lines_of("out")] == [not real] * 2
    demos = read_dataset(recordings / "val/open_drawer")[:2]
    assert [line["variation"] for line in lines_of("out")] == [demo.variation for demo in demos]


def test_a_demo_that_solves_its_task_before_it_lets_go_can_be_replayed(rlbench, cli):
    wine = ["--env", "rlbench", "--tasks", "stack_wine", "--episodes", 1]
    cli("collect", *wine, "--extra-views", 0, "--out", "data")
    (demo,) = read_dataset(Path("data"))
    assert demo.gripper_open[demo.keyframes[-2:]].tolist() == [0, 1]
    assert sorted(demo.views["front"]) == demo.stops
    cli("eval", "expert", *wine, "--data", "data", "--out", "out")
    assert [line["end"] for line in lines_of("out")] == ["success"]


def test_a_prescribed_curve_gets_keyframes_and_a_planners_detour_does_not(stand_in, cli):
    cli("collect", "--env", "rlbench", "--tasks", "open_box", "--episodes", 1, "--out", "data")
    (demo,) = read_dataset(Path("data"))
    grasp, *bends, _ = demo.keyframes
    assert not demo.gripper_open[grasp]
    assert 1 <= len(bends) <= 3
    assert demo.gripper_pose[bends, 0].max() - demo.gripper_pose[grasp, 0] > 0.05
    assert sorted(demo.views["front"]) == demo.stops


def test_a_scene_that_draws_on_pythons_generator_repeats(stand_in, cli):
    for out in "ab":
        cli("collect", "--env", "rlbench", "--tasks", "open_box", "--episodes", 1, "--out", out)
    (first,), (second,) = (read_dataset(Path(out)) for out in "ab")
    assert (first.gripper_pose == second.gripper_pose).all()


def test_variations_come_in_turn_and_those_left_out_are_named(rlbench, cli):
    collect = ["collect", *DRAWER, "--cycle-variations", "--out", "data", "--episodes"]
    said = cli(*collect, 2).err
    (absent,) = {0, 1, 2} - {demo.variation for demo in read_dataset(Path("data"))}
    assert "no demo" not in cli(*collect, 3).err
    demos = read_dataset(Path("data"))
    assert f"1 of its 3 variations: {absent} ('{demos[2].instructions[0]}')" in said
    cli("eval", "expert", *DRAWER, "--data", "data", "--out", "out")
    scenes = [(line["variation"], line["scene_differs"]) for line in lines_of("out")]
    assert scenes == [(demo.variation, False) for demo in demos]


def test_cycling_in_a_simulator_that_cannot_start_says_so(fault, cli):
    fault("launch")
    outcome = cli("collect", *DRAWER, "--cycle-variations", "--out", "data")
    assert outcome.code == 2
    assert "RLBench cannot run" in outcome.err


def test_workers_and_videos_change_neither_scenes_nor_outcomes(rlbench, cli, request):
    evaluate = ["eval", "expert", *DRAWER, "--episodes", 3, "--release-fix", "--out"]
    assert "departures from the protocol: release_fix" in cli(*evaluate, "one").out
    assert json.loads(Path("one/run.json").read_text())["protocol"]["release_fix"]
    cli(*evaluate, "two", "--workers", 2, "--video")
    for one, two in zip(lines_of("one"), lines_of("two"), strict=True):
        assert (one["layout"], one["instruction"]) == (two["layout"], two["instruction"])
        if "stand_in" in request.fixturenames:  # the real planner is randomised
            assert one == two
    assert len({line["layout"] for line in lines_of("one")}) == 3
    with Image.open("two/videos/open_drawer_0002.gif") as video:
        assert video.n_frames > 1


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_evaluation_loses_nothing_and_counts_nothing_twice(rlbench, cli, request, blow):
    episodes = 200 if "stand_in" in request.fixturenames else 4
    evaluate = ["eval", "expert", *DRAWER, *f"--episodes {episodes} --workers 2 --out out".split()]
    with subprocess.Popen(
        [sys.executable, run_agent.__file__, *evaluate],
        # Tests that run as a background job would pass on their deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        processes.wait_until(lambda: lines_of("out"))
        for simulator in processes.simulators():
            os.kill(simulator, signal.SIGSTOP)  # even one that hangs must go
        process.send_signal(blow)
    processes.wait_until(lambda: not processes.marked(), seconds=10)
    before = lines_of("out")
    assert len(before) < episodes

    assert cli(*evaluate).code == 0
    after = lines_of("out")
    assert [line["episode"] for line in after] == list(range(episodes))
    assert all(line in after for line in before)
    assert all(line["end"] != "simulator_fault" for line in after)


@pytest.mark.parametrize("name", ["placement", "demo"])
def test_the_report_shows_retried_faults_and_counted_ones(fault, cli, name):
    fault(name, times=5)
    outcome = cli("eval", "expert", *DRAWER, "--episodes", 2, "--out", "out")
    assert [(line["end"], line["retries"]) for line in lines_of("out")] == [
        ("simulator_fault", 3),
        ("success", 1),
    ]
    assert "4 retried before a first action, 1 counted as failed" in outcome.out
    assert json.loads(cli("report", "out", "--format", "json").out)["runs"][0]["mean"] == 50


def test_an_object_that_fills_the_view_is_no_fault(fault, cli):
    fault("filled")
    assert cli("collect", *DRAWER, "--episodes", 1, "--extra-views", 0, "--out", "data").code == 0
    assert cli("eval", "expert", *DRAWER, "--data", "data", "--out", "out").code == 0
    assert [(line["end"], line["retries"]) for line in lines_of("out")] == [("success", 0)]


def test_a_scene_that_blanks_every_view_fails_its_episode_alone(fault, cli):
    cli("collect", *DRAWER, "--episodes", 3, "--cycle-variations", "--out", "data")
    fault("dark")
    assert cli("eval", "expert", *DRAWER, "--data", "data", "--out", "out").code == 0
    variations = [demo.variation for demo in read_dataset(Path("data"))]
    assert [line["detail"] for line in lines_of("out")] == [
        "camera 'front' has a blank image" if variation == 1 else None for variation in variations
    ]
    assert sum(line["success"] for line in lines_of("out")) == 2


def test_a_renderer_that_blanks_every_scene_is_refused_and_counts_nothing(fault, cli, monkeypatch):
    monkeypatch.setattr("envs.rlbench.env.RETRIES", 0)  # each starts a process
    fault("blank")
    outcome = cli("eval", "expert", *DRAWER, "--out", "out")
    assert (outcome.code, lines_of("out")) == (2, [])
    assert "RLBench cannot run: camera 'front' has a blank image" in outcome.err


def test_a_collection_that_falls_short_says_so_and_resumes(fault, cli):
    collect = ["collect", *DRAWER, "--episodes", 2, "--out", "data"]
    fault("demo", times=12)
    outcome = cli(*collect)
    assert outcome.code == 2
    assert "1 of 2 episodes are missing" in outcome.err
    assert [path.name for path in Path("data/open_drawer").iterdir()] == ["episode_0001.h5"]
    assert cli(*collect).code == 0
    assert "other settings" in cli(*collect, "--image-size", 64).err


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        ("--env rlbench --tasks close_jarr", "Did you mean 'close_jar'"),
        ("--env rlbench --tasks close_jar --cameras wirst", "Did you mean 'wrist'"),
        ("--env tabletop --image-size 64", "--image-size applies only to --env rlbench"),
    ],
)
def test_a_mistyped_name_is_refused_before_any_work(stand_in, cli, options, phrase):
    outcome = cli("collect", *options.split(), "--out", "out")
    assert (outcome.code, Path("out").exists()) == (2, False)
    assert phrase in outcome.err

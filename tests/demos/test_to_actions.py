"""The whole way from recordings to actions, as docs/own-robot.md describes it."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import Queue

import numpy as np
from scipy.spatial.transform import Rotation
from websockets.sync.client import connect

from agents import load_agent
from envs.tabletop.env import TabletopEnv
from examples import six_joints
from maniegs.data.dataset import read_dataset
from maniegs.geometry.poses import pose_to_matrix
from maniegs.serving import server
from maniegs.serving.messages import pack, unpack
from tests.support.foreign_layouts import rig_for, write_rig


def test_four_commands_lead_from_a_lerobot_folder_to_actions_over_the_wire(
    cli, lerobot, logs, monkeypatch
):
    write_rig(Path("rig.yaml"), rig_for(logs[0], {"depth_unit": "m"}))
    Path("robot.yaml").write_text(
        "extends: finetune\nscene: {arm: []}\ntrain: {steps: 2, batch_size: 2, warmup_steps: 1}"
    )
    for command in (
        ["import", lerobot("v3.0"), "--rig", "rig.yaml", "--out", "data"],
        ["inspect", "data", "--config", "robot.yaml"],
        ["train", "--config", "robot.yaml", "--data", "data", "--out", "run"],
    ):
        outcome = cli(*command)
        assert (outcome.code, "warning" in outcome.out + outcome.err) == (0, False), outcome

    opened, open_server = Queue(), server.open_server

    def open_and_tell(*arguments):
        opened.put(listening := open_server(*arguments))
        return listening

    monkeypatch.setattr(server, "open_server", open_and_tell)
    env = TabletopEnv("push_buttons")
    observation, _ = env.reset(seed=0)
    with ThreadPoolExecutor(1) as pool:
        serving = pool.submit(cli, "serve", "run", "--port", 0)
        listening = opened.get(timeout=120)
        try:
            with connect("ws://{}:{}".format(*listening.socket.getsockname()), proxy=None) as robot:
                assert unpack("metadata", robot.recv(60))["cameras"] == ["front"]
                robot.send(pack(observation | {"reset": True}))
                (action,) = unpack("reply", robot.recv(60))["actions"]
        finally:
            listening.shutdown()
    assert serving.result().code == 0
    np.testing.assert_array_equal(action, load_agent("run").act(observation))
    assert "end" not in env.step(action)[-1]


def test_an_arm_that_logs_only_joints_is_imported_and_acts_without_its_urdf(cli):
    rng = np.random.default_rng(0)
    six_joints.teleoperate(cell := six_joints.Cell(rng), Path("logs"), rng)
    assert cli("import", "logs", "--rig", six_joints.RIG, "--out", "data").code == 0
    (episode,) = read_dataset(Path("data"))
    imported, seen = episode.observation(episode.keyframes[-1], ["front"]), cell.observe()
    np.testing.assert_allclose(imported["joint_positions"], seen["joint_positions"])
    np.testing.assert_allclose(
        *(pose_to_matrix(each["gripper_pose"]) for each in (imported, seen)), atol=1e-5
    )

    shutil.copy(six_joints.URDF, "arm.urdf")
    settings = ["--config", six_joints.CONFIG, "scene.arm=arm.urdf#flange", "train.steps=2"]
    outcome = cli("train", "--data", "data", "--out", "run", "loss.world_samples=0", *settings)
    assert (outcome.code, "warning" in outcome.err) == (0, False), outcome.err
    Path("arm.urdf").unlink()
    decision = load_agent("run").decide(six_joints.Cell(rng).observe())
    assert decision.status == "move"
    assert all("is unsure" in warning for warning in decision.warnings)  # after two steps
    cell.move_to(decision.action[:3], Rotation.from_quat(decision.action[3:7]))
    np.testing.assert_allclose(cell.tip.translation, decision.action[:3], atol=0.002)

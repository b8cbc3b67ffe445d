"""Action columns, as poses, joints and changes of pose."""

import json
from pathlib import Path

import h5py
import numpy as np
import pytest
import yaml

from maniegs import InputError, write_demo
from maniegs.data.dataset import read_dataset
from tests.support.foreign_layouts import LABELS, csv_rig, rig_for, write_robomimic

TOLD = [f"target_{label}" for label in LABELS]


@pytest.fixture
def with_targets(folder, logs):
    """The robot was told to go 4 mm lower than it went, and its fingers 100 to close."""
    state = logs[0]["state"]
    told = np.column_stack([state[:, :7] - 0.004 * np.eye(7)[2], 100 * (state[:, 7] < 0.07)])
    rows = (folder / "log.csv").read_text().splitlines()
    more = [",".join(map(str, row)) for row in (TOLD, *told)]
    (folder / "log.csv").write_text("\n".join(map(",".join, zip(rows, more, strict=True))))
    return folder


def command(**keys):
    poses = {"values": ", ".join(TOLD[:7]), "format": "xyz_xyzw"}
    return {"gripper": poses, "fingers": TOLD[7], "closed": 100, "open": 0} | keys


def test_a_rows_action_is_what_leads_to_the_next_frame(run_import, with_targets, logs):
    assert run_import(with_targets, csv_rig(logs[0], command=command())).code == 0
    (demo,), state = read_dataset(Path("data")), logs[0]["state"]
    np.testing.assert_allclose(demo.times, np.arange(len(state)) / 10)
    np.testing.assert_allclose(demo.commanded[1:, :3], state[:-1, :3] - [0, 0, 0.004], atol=1e-6)
    np.testing.assert_array_equal(demo.commanded[1:, 7], state[:-1, 7] >= 0.07)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"closed": 0, "open": 100}, "does not go with the fingers' opening"),
        ({"gripper": None, "delta": ", ".join(TOLD[:3])}, "which no robot lags by"),
        ({"gripper": None, "joints": "target_x"}, "command.joints needs a urdf"),
        ({"delta": "target_x"}, "only one of"),
    ],
)
def test_a_command_that_cannot_be_right_is_refused(run_import, with_targets, logs, keys, message):
    outcome = run_import(with_targets, csv_rig(logs[0], command=command(**keys)))
    assert (outcome.code, message in outcome.err) == (2, True), outcome.err


@pytest.mark.parametrize("is_delta", [True, False])
def test_robomimics_changes_of_pose_are_drafted_and_read(cli, run_import, logs, is_delta):
    path, state = write_robomimic(Path("demos.hdf5"), logs[:1]), logs[0]["state"]
    controller = {
        "type": "OSC_POSE",
        "output_max": [0.05] * 3 + [0.5] * 3,
        "control_delta": is_delta,
    }
    with h5py.File(path, "a") as file:
        file["data"].attrs["env_args"] = json.dumps(
            {"env_kwargs": {"control_freq": 10, "controller_configs": controller}}
        )
        actions = file["data/demo_2/actions"]
        actions[:-1, :3] = np.diff(state[:, :3], axis=0) / 0.05
        actions[:, 6] = np.where(state[:, 7] < 0.07, 1, -1)
    cli("import", path)
    drafted = yaml.safe_load(Path("rig.yaml").read_text()).get("command")
    assert (drafted is not None) == is_delta
    if is_delta:
        rig = rig_for(
            logs[0],
            {"rgb": "obs/agentview_image", "depth": "obs/agentview_depth", "depth_unit": "m"},
            gripper={"values": "obs/robot0_eef_pos, obs/robot0_eef_quat", "format": "xyz_xyzw"},
            fingers={
                "values": "obs/robot0_gripper_qpos[0]",
                "closed": 0,
                "open": 0.04,
                "width": 0.08,
            },
            command=drafted,
        )
        assert run_import(path, rig).code == 0
        np.testing.assert_allclose(
            read_dataset(Path("data"))[0].commanded[:, :3], state[:, :3], atol=1e-6
        )


@pytest.mark.filterwarnings("ignore:.*sees empty space")  # it has only the first image
def test_write_demo_stores_commands_beside_a_dense_recording(demos, tmp_path):
    (demo, _) = read_dataset(demos / "open_drawer")
    first = demo.observation(0, ["front"])
    frames = zip(demo.gripper_pose, demo.finger_positions, strict=True)
    seen = [first | {"gripper_pose": pose, "finger_positions": fingers} for pose, fingers in frames]
    write_demo(tmp_path / "0.h5", seen, "drawer", fps=25, commanded=demo.commanded)
    np.testing.assert_array_equal(read_dataset(tmp_path)[0].commanded, demo.commanded)
    with pytest.raises(InputError, match="give its fps too"):
        write_demo(tmp_path / "1.h5", seen, "drawer", commanded=demo.commanded)

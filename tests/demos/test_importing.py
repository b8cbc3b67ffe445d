import json
import shutil
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
import yaml
from PIL import Image

from maniegs.data.dataset import read_dataset
from maniegs.data.foreign.layouts import read_recordings
from maniegs.data.rlbench.state import BASE_POSE
from tests.support.foreign_layouts import (
    assert_imported,
    csv_rig,
    rig_for,
    write_folder,
    write_libero,
    write_rig,
    write_robomimic,
)


@pytest.mark.parametrize(
    ("kind", "unit", "episodes"), [("v2.1", "mm", 2), ("v3.0", "m", 2), ("v3.0-images", "mm", 1)]
)
def test_what_lerobot_wrote_comes_back(run_import, lerobot, logs, kind, unit, episodes):
    camera = {"depth_unit": unit, "intrinsics": "observation.intrinsic.front"}
    outcome = run_import(lerobot(kind), rig_for(logs[0], camera))
    assert_imported(outcome, logs[:episodes], lossy="images" not in kind)


def robosuite_rig(log, camera, fingers="obs/robot0_gripper_qpos", **keys):
    rig = rig_for(log, {"depth": "obs/agentview_depth", "depth_unit": "m"} | camera, **keys)
    rig["fingers"] |= {"values": fingers, "open": [0.04, -0.04]}
    return rig


@pytest.fixture
def robomimic_rig(logs):
    camera = {"rgb": "obs/agentview_image", "intrinsics": "camera_info/agentview/intrinsics"}
    camera["pose"] = {"values": "camera_info/agentview/extrinsics", "format": "matrix"}
    gripper = {"values": "obs/robot0_eef_pos, obs/robot0_eef_quat", "format": "xyz_xyzw"}
    return robosuite_rig(logs[0], camera, gripper=gripper)


def test_a_robomimic_file_comes_back_in_order_with_its_cameras(run_import, logs, robomimic_rig):
    source = write_robomimic(Path("demo.hdf5"), logs)
    assert_imported(run_import(source, robomimic_rig), logs)
    robomimic_rig["cameras"][0]["pose"]["values"] = "camera_info/robot0_eye_in_hand/extrinsics"
    assert "is wrong in every file" in run_import(source, robomimic_rig).err


def test_robomimics_demos_for_validation_are_kept_apart(run_import, logs, robomimic_rig):
    with h5py.File(source := write_robomimic(Path("demo.hdf5"), logs), "r+") as file:
        file["mask/train"], file["mask/valid"] = np.array([["demo_2"], ["demo_10"]], "S")
    assert_imported(run_import(source, robomimic_rig), logs[:1])
    shutil.rmtree("data")
    assert_imported(run_import(source, robomimic_rig | {"mask": "valid"}), logs[1:])


def test_liberos_z_buffer_is_refused_until_its_planes_are_given(cli, run_import, logs):
    source = write_libero(Path("demo.hdf5"), logs[0], near=0.0106, far=530)
    camera = {"rgb": "obs/agentview_rgb", "bottom_row_first": True}
    gripper = {"values": "obs/ee_pos, obs/ee_ori", "format": "xyz_rotation_vector"}
    rig = robosuite_rig(logs[0], camera, "obs/gripper_states", gripper=gripper)
    outcome = run_import(source, rig)
    assert (outcome.code, "like a renderer's z-buffer" in outcome.err) == (2, True)
    rig["cameras"][0]["depth_buffer"] = [0.0106, 530]
    assert_imported(run_import(source, rig), logs[:1], lossy=True)
    assert "depth_buffer: [near, far]" in cli("import", source).err


@pytest.mark.parametrize("kind", ["v3.0", "v3.0-images"])
def test_lerobots_millimetres_may_be_another_unit(run_import, lerobot, logs, kind):
    source = lerobot(kind)
    assert run_import(source, rig_for(logs[0], {"depth_unit": "0.25mm"})).code == 0
    depth = read_dataset(Path("data"))[0].views["front"][0]()["depth"]
    np.testing.assert_allclose(depth, logs[0]["depth_mm"][0] / 4000, atol=0.0003)


def test_lerobots_images_are_read_in_any_order(lerobot, logs):
    (read,) = read_recordings(lerobot("v3.0-images")).values()
    images = read().images["observation.images.front"]
    for frame in (7, 8, 30, 2, 2, 38):
        np.testing.assert_array_equal(images.read(frame), logs[0]["rgb"][frame])


@pytest.mark.parametrize("saved_by", ["a script", "a German spreadsheet"])
def test_a_folder_of_images_comes_back(run_import, folder, logs, saved_by):
    if saved_by != "a script":
        text = (folder / "log.csv").read_text().replace(",", "; ").replace(".", ",")
        (folder / "log.csv").write_text(text + ";;\n", "utf-8-sig", newline="\r\n")
        (folder / "rgb/._0.png").write_text("stray")
    assert_imported(run_import(folder.parent, csv_rig(logs[0])), logs[:1])


def test_one_table_may_name_the_images_of_several_episodes(run_import, tmp_path, logs):
    rows = []
    for number, log in enumerate(logs):
        table = write_folder(tmp_path / f"all/{number}", log) / "log.csv"
        header, *own = table.read_text().splitlines()
        table.unlink()
        for frame, row in enumerate(own):
            rows.append(f"{row},{number},{number}/rgb/{frame}.png,{number}\\depth\\{frame}.png")
    (tmp_path / "all/all.csv").write_text("\n".join([f"{header},episode,colour,range", *rows]))
    assert_imported(run_import("all", csv_rig(logs[0], {"rgb": "colour", "depth": "range"})), logs)


@pytest.fixture(params=["lerobot", "robomimic", "folder"])
def source(request, lerobot, tmp_path, logs):
    if request.param == "robomimic":
        return write_robomimic(tmp_path / "demo.hdf5", logs[:1])
    is_lerobot = request.param == "lerobot"
    return lerobot("v3.0-images") if is_lerobot else request.getfixturevalue("folder")


def test_inspect_points_to_import(cli, source):
    for path in (source, source.parent):
        outcome = cli("inspect", path)
        assert (outcome.code, "maniegs import" in outcome.err) == (2, True)


def test_the_draft_finds_the_columns_and_leaves_the_rest_to_be_filled_in(cli, source, logs):
    outcome = cli("import", source)
    assert (outcome.code, "fingers.width: metres" in outcome.err) == (0, True)
    again = cli("import", source, "--rig", "rig.yaml", "--out", "data")
    assert (again.code, "fill in each ???: base.values" in again.err) == (2, True)

    robosuite = source.suffix == ".hdf5"
    facts = rig_for(logs[0], fps=10, tool={"values": [0] * 6})
    facts["base"]["values"] = [*BASE_POSE[:3], 0, 0, 0]
    facts["cameras"][0] |= {"mounted_on": "world", "axes": "opencv", "colour": None}
    if robosuite:
        facts["fingers"]["open"], facts["cameras"][0]["depth_unit"] = [0.04, -0.04], "m"

    def filled(draft, known):
        if isinstance(draft, dict):
            return {key: filled(value, known.get(key)) for key, value in draft.items()}
        if isinstance(draft, list):
            return list(map(filled, draft, known))
        return known if draft == "???" else draft

    draft = yaml.safe_load(Path("rig.yaml").read_text("utf-8"))
    assert "???" not in (draft["gripper"]["values"], draft["fingers"]["values"])
    assert draft["gripper"]["format"] == "xyz_xyzw"
    rig = filled(draft, facts)
    rig["cameras"][0] |= {"name": "front"}
    write_rig(Path("rig.yaml"), rig)
    assert "exists already" in cli("import", source).err
    assert_imported(cli("import", source, "--rig", "rig.yaml", "--out", "data"), logs[:1])


def test_a_dataset_without_depth_is_told_so(cli, lerobot):
    path = lerobot("v3.0") / "meta/info.json"
    info = json.loads(path.read_text())
    del info["features"]["observation.depth.front"]
    path.write_text(json.dumps(info))
    outcome = cli("import", "v3.0")
    assert (outcome.code, "has no depth, and only colour images" in outcome.err) == (2, True)
    assert not Path("rig.yaml").exists()


def test_a_missing_extra_is_named(cli, lerobot, monkeypatch):
    monkeypatch.setitem(sys.modules, "maniegs.data.foreign.lerobot", None)
    monkeypatch.delattr("maniegs.data.foreign.lerobot", raising=False)
    assert "pip install pyarrow av" in cli("import", lerobot("v3.0")).err


def test_a_damaged_episode_spares_the_others_and_the_import_resumes(run_import, lerobot, logs):
    source = lerobot("v2.1")
    video = next(source.rglob("episode_000000.mp4"))
    whole = video.read_bytes()
    video.write_bytes(whole[:2000])
    outcome = run_import(source, rig_for(logs[0]))
    assert (outcome.code, "1 of 2 episodes were not imported" in outcome.err) == (2, True)
    assert video.name in outcome.err
    (done,) = Path("data").rglob("*.h5")
    written = done.stat().st_mtime_ns
    video.write_bytes(whole)
    assert_imported(run_import(source, rig_for(logs[0])), logs, lossy=True)
    assert done.stat().st_mtime_ns == written


def replace_in_table(old, new):
    def change(folder):
        (folder / "log.csv").write_text((folder / "log.csv").read_text().replace(old, new, 1))

    return change


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "depth/5.png").unlink(), "38 images for the table's 39 rows"),
        (lambda folder: Image.new("L", (64, 64)).save(folder / "depth/0.png"), "has no depth"),
        (lambda folder: (folder / "rgb/0.png").write_text(""), "0.png: cannot read the image"),
        (
            lambda folder: shutil.copy(folder / "log.csv", folder / "b.csv"),
            "b.csv has no column named time",
        ),
        (replace_in_table("\n0.", "\nlost"), "x has 'lost"),
        (replace_in_table(",push", ",1,push"), "line 2 has 10 cells"),
        (replace_in_table("qw", "qx"), "two columns named 'qx'"),
        (replace_in_table("instruction", "note"), "has no instruction"),
    ],
)
def test_a_fault_in_a_folder_is_named(run_import, folder, logs, damage, message):
    damage(folder)
    outcome = run_import(folder, csv_rig(logs[0]))
    assert (outcome.code, message in outcome.err) == (2, True), outcome.err
    assert not list(Path("data").rglob("*.h5"))

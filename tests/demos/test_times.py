"""Rows and images are put in order, and joined, by their times."""

from pathlib import Path

import numpy as np
import pytest

from maniegs.data.dataset import read_dataset
from maniegs.data.foreign.series import Series
from tests.support.foreign_layouts import LABELS, assert_imported, csv_rig

EPOCH = 1_700_000_000


def write_table(path, times, rows, labels=LABELS):
    lines = [",".join(map(str, [time, *row])) for time, row in zip(times, rows, strict=True)]
    path.write_text("\n".join([",".join(["timestamp", *labels]), *lines]))


def stamp_images(folder):
    for path in list(folder.glob("*/*.png")):
        seconds, tenths = divmod(int(path.stem), 10)
        path.rename(path.with_stem(f"{EPOCH + seconds}.{tenths * 10**8 + 12_345_678}"))
    return EPOCH + 0.012345678 + np.arange(39) / 10


@pytest.fixture
def rig(logs):
    return csv_rig(logs[0], fps=None, instruction=str(logs[0]["instruction"]))


def test_images_named_by_stamps_without_zeros_meet_their_rows(run_import, folder, logs, rig):
    stamp_images(folder)
    assert_imported(run_import(folder, rig), logs[:1])


@pytest.mark.parametrize(
    "rows",
    [np.arange(39)[::-1], np.sort(np.append(np.arange(39), [5, 6, 20])), np.r_[:9, 10, 9, 11:39]],
    ids=["newest first", "doubled", "out of turn"],
)
def test_rows_are_put_in_order(run_import, folder, logs, rig, rows):
    write_table(folder / "log.csv", 5000 + rows / 10, logs[0]["state"][rows])
    assert_imported(run_import(folder, rig), logs[:1])


def test_the_times_overrule_a_wrong_rate(run_import, folder, logs, rig):
    write_table(folder / "log.csv", 100 * np.arange(39), logs[0]["state"])
    assert "has 10 frames a second and the rig says 30" in run_import(folder, rig | {"fps": 30}).err
    assert_imported(run_import(folder, rig), logs[:1])


def test_an_arm_and_a_gripper_with_rates_of_their_own_are_joined(run_import, folder, logs, rig):
    shots, state = stamp_images(folder), logs[0]["state"]
    (folder / "log.csv").unlink()
    for name, rate, columns in (("arm", 125, slice(7)), ("hand", 47, slice(7, 8))):
        times = np.arange(shots[0] - 0.2, shots[-1] + 0.2, 1 / rate)
        rows = np.transpose([np.interp(times, shots, each) for each in state.T[columns]])
        rows[::2, 3:] *= -1  # the same turn
        write_table(folder / f"{name}.csv", times, rows, LABELS[columns])
    assert run_import(folder, rig).code == 0
    (episode,) = read_dataset(Path("data"))
    np.testing.assert_allclose(episode.gripper_pose[:, :3], state[:, :3], atol=0.001)
    np.testing.assert_allclose(
        episode.finger_positions.sum(1), state[:, 7].clip(0, 0.08), atol=0.002
    )
    for frame in episode.stops:
        np.testing.assert_array_equal(episode.views["front"][frame]()["rgb"], logs[0]["rgb"][frame])


@pytest.mark.parametrize(
    ("rows", "shift", "message"),
    [
        (np.r_[:8, 15:39], 0, "gripper has a gap of 0.8 s, 0.7 s after the start"),
        (np.arange(10), 0, "the hand's record ends while it moves"),
        (np.arange(30), -EPOCH, "another clock"),
    ],
)
def test_times_that_leave_a_part_unknown_are_refused(
    run_import, folder, logs, rig, rows, shift, message
):
    write_table(folder / "log.csv", stamp_images(folder)[rows] + shift, logs[0]["state"][rows])
    outcome = run_import(folder, rig)
    assert (outcome.code, message in outcome.err) == (2, True), outcome.err


@pytest.mark.parametrize(
    "wild", [slice(3), slice(7), slice(7, 8)], ids=["place", "pose", "fingers"]
)
def test_a_wild_row_is_left_out(run_import, folder, logs, rig, wild):
    state, times = logs[0]["state"].copy(), np.arange(39) / 10
    write_table(folder / "log.csv", times, state)
    run_import(folder, rig)
    keyframes = read_dataset(Path("data"))[0].keyframes
    state[12, wild] = 0 if wild.stop < 8 else 255
    write_table(folder / "log.csv", times, state)
    assert "is wild in 1 of 39 rows, first in row 13" in run_import(folder, rig, "--overwrite").err
    assert read_dataset(Path("data"))[0].keyframes == keyframes


def test_two_demos_in_one_table_are_noticed_without_times(run_import, folder, logs):
    header, *rows = (folder / "log.csv").read_text().splitlines()
    (folder / "log.csv").write_text("\n".join([header, *rows[20:], *rows[:20]]))
    assert "from frame 18 to 19" in run_import(folder, csv_rig(logs[0])).err


def test_frames_before_the_colour_begins_are_left_out(run_import, folder, logs, rig):
    write_table(folder / "log.csv", stamp_images(folder), logs[0]["state"])
    for path in folder.glob(f"rgb/{EPOCH}.*.png"):
        path.unlink()
    assert "rgb/*.png begins only after the robot has moved" in run_import(folder, rig).err
    (episode,) = read_dataset(Path("data"))
    np.testing.assert_allclose(episode.gripper_pose[0, :3], logs[0]["state"][10, :3], atol=1e-6)
    np.testing.assert_array_equal(episode.views["front"][0]()["rgb"], logs[0]["rgb"][10])


def test_an_angle_goes_the_short_way_round():
    series = Series(np.array([[3.1], [-3.1]]), np.array([0, 0.1]))
    np.testing.assert_allclose(series.at(np.array([0.05, 0.1]), 2 * np.pi), [[np.pi], [-3.1]])

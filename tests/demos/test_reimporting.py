"""A second import shows every change, and loses nothing."""

import json
import shutil
from pathlib import Path

import h5py
import pytest
from PIL import Image

from maniegs.data.dataset import read_dataset
from maniegs.data.episode_file import read_episode
from tests.support.foreign_layouts import assert_imported, csv_rig, write_folder


def contents():
    return {path: path.read_bytes() for path in Path("data").rglob("*.h5")}


@pytest.fixture
def monday(run_import, logs):
    for number, log in enumerate(logs):
        write_folder(Path(f"monday/demos/take{number}"), log)
    assert run_import("monday/demos", csv_rig(logs[0])).code == 0
    return Path("monday/demos")


def replace_in(path, old, new):
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize("is_cleared", [False, True])
def test_another_source_of_the_same_name_gets_its_own_folder(run_import, monday, logs, is_cleared):
    before = contents()
    if is_cleared:
        shutil.rmtree(monday)
    write_folder(Path("tuesday/demos/take0"), logs[1])
    for _ in range(2):
        outcome = run_import("tuesday/demos", csv_rig(logs[0]), "--overwrite")
        assert_imported(outcome, [*logs, logs[1]])
    assert before.items() < contents().items()


def test_a_source_that_was_moved_is_not_imported_twice(run_import, monday, logs):
    before = contents()
    Path("monday").rename("archive")
    assert run_import("archive/demos", csv_rig(logs[0])).code == 0
    assert contents() == before


@pytest.mark.parametrize("typo", [{"rgb": "rbg/*.png"}, {"depth_unit": "m"}])
def test_a_typo_in_the_rig_replaces_nothing(run_import, monday, logs, typo):
    before = contents()
    outcome = run_import(monday, csv_rig(logs[0], typo), "--overwrite")
    assert (outcome.code, "nothing there was changed" in outcome.err) == (2, True)
    assert contents() == before


@pytest.mark.parametrize(
    ("correct", "told"),
    [
        (lambda take: replace_in(take / "log.csv", "push", "press"), "differs in instructions"),
        (lambda take: replace_in(take / "log.csv", ",0.07", ",0.06"), "finger_positions"),
        (lambda take: Image.new("RGB", (64, 64), "red").save(take / "rgb/0.png"), "the rgb"),
        (shutil.rmtree, "its recording is gone"),
    ],
)
def test_a_correction_is_noticed_and_the_earlier_file_kept(run_import, monday, logs, correct, told):
    shutil.copy("data/demos/take1.h5", "data/demos/by_hand.h5")
    before, changed = contents(), Path("data/demos/take0.h5")
    correct(monday / "take0")
    outcome = run_import(monday, csv_rig(logs[0]))
    assert (outcome.code, told in outcome.err, contents()) == (2, True, before), outcome.err

    assert run_import(monday, csv_rig(logs[0]), "--overwrite").code == 0
    after, earlier = contents(), before.pop(changed)
    assert after.pop(changed, None) != earlier
    assert after == before | {Path("data/demos/.replaced/take0.1.h5"): earlier}
    assert len(read_dataset(Path("data"))) == 2 + (monday / "take0").exists()
    assert run_import(monday, csv_rig(logs[0])).code == 0


def test_a_folder_of_the_first_release_goes_on_and_gets_its_flags_mended(run_import, monday, logs):
    record = {"format": "maniegs-import", "format_version": 1, "rig": csv_rig(logs[0])}
    Path("data/demos/import.json").write_text(json.dumps(record))
    Path("data/demos/take0.h5").unlink()
    with h5py.File("data/demos/take1.h5", "r+") as file:
        file["ignore_collisions"][1:] = 1
    assert_imported(run_import(monday, csv_rig(logs[0])), logs)
    drawer = read_episode(Path("data/demos/take1.h5"))
    assert drawer.ignore_collisions[drawer.keyframes].tolist() == [0, 1, 1]


def test_a_take_that_lacks_its_table_is_not_passed_over_in_silence(run_import, monday, logs):
    shutil.copytree(monday / "take0", monday / "take2", ignore=shutil.ignore_patterns("*.csv"))
    assert "take2: is left out" in run_import(monday, csv_rig(logs[0])).err

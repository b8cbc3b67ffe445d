import re
import shutil
import subprocess

import pytest


def test_a_sound_installation_passes(rlbench, cli, monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    monkeypatch.delenv("LD_LIBRARY_PATH", raising=False)
    outcome = cli("doctor", "--env", "rlbench")
    assert outcome.code == 0
    assert "starts, renders and moves the arm" in outcome.out
    assert "offscreen, which gives black images" in outcome.out
    assert "LD_LIBRARY_PATH: lacks CoppeliaSim" in outcome.out


def assert_problem(cli, *phrases):
    """`doctor` names it, and `eval` refuses with the same words."""
    doctor = cli("doctor", "--env", "rlbench")
    evaluation = cli("eval", "expert", "--env", "rlbench", "--tasks", "close_jar", "--out", "out")
    assert doctor.code == evaluation.code == 2
    for phrase in phrases:
        assert phrase in doctor.out
        assert phrase in evaluation.err


@pytest.mark.parametrize(
    ("missing", "phrases"),
    [
        ("pyrep/backend", ["PyPI's unrelated pyrep", "pip uninstall pyrep"]),
        ("rlbench/tasks/sweep_to_dustpan_of_size.py", ["upstream RLBench", "rlbench-requirements"]),
        ("rlbench/action_modes", ["only as editable"]),
        ("coppeliasim/libcoppeliaSim.so", ["holds no libcoppeliaSim.so"]),
        ("coppeliasim/simAddOnScript_PyRep.lua", ["was not installed for", "--no-cache-dir"]),
    ],
)
def test_a_wrong_package_is_named_with_its_cure(stand_in, cli, missing, phrases):
    shutil.move(stand_in / missing, stand_in / "elsewhere")
    assert_problem(cli, *phrases)


def test_the_cure_for_a_moved_folder_works(stand_in, cli, monkeypatch):
    root = stand_in / "coppeliasim"
    (root / "libcoppeliaSim.so.1").symlink_to(root / "libcoppeliaSim.so")  # as PyRep's build does
    monkeypatch.setenv("COPPELIASIM_ROOT", str(root := root.rename(stand_in / "new place")))
    (cure,) = re.findall(r"has been moved\. Run `(.+)`", cli("doctor", "--env", "rlbench").out)
    subprocess.run(cure, shell=True, check=True)
    assert (root / "libcoppeliaSim.so.1").samefile(root / "libcoppeliaSim.so")


def test_a_missing_plugin_is_named(fault, cli):
    fault("Geometric")
    assert_problem(cli, "cannot detect collisions", "holds no libsimExtGeometric*.so")


def test_a_plugin_that_does_not_load_is_named_with_the_loaders_words(stand_in, fault, cli):
    fault("OMPL")
    (stand_in / "coppeliasim/libsimExtOMPL.so").touch()
    assert_problem(cli, "cannot plan paths: libsimExtOMPL.so does not load", "file too short")


def test_another_version_is_known_by_its_header(stand_in, cli):
    (headers := stand_in / "coppeliasim/programming/include/simLib").mkdir(parents=True)
    (headers / "simConst.h").write_text("#define SIM_PROGRAM_VERSION_NB 40501\n")
    assert_problem(cli, "holds version 4.5, and PyRep needs 4.1")


def test_another_version_is_known_by_its_folder(stand_in, cli, monkeypatch):
    root = (stand_in / "coppeliasim").rename(stand_in / "CoppeliaSim_Edu_V4_10_0_rev0")
    monkeypatch.setenv("COPPELIASIM_ROOT", str(root))
    assert_problem(cli, "holds version 4.10, and PyRep needs 4.1")


@pytest.mark.parametrize(
    ("name", "phrase"),
    [("COPPELIASIM_ROOT", "COPPELIASIM_ROOT is not set"), ("DISPLAY", "Install Xvfb")],
)
def test_a_missing_variable_is_named(stand_in, cli, monkeypatch, name, phrase):
    monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", "")
    assert_problem(cli, phrase)

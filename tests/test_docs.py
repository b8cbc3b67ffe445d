"""The manual's examples run, its tables agree with the code, and its links lead somewhere."""

import re
import shutil
import tomllib
from dataclasses import fields
from importlib import import_module
from operator import attrgetter
from pathlib import Path

import pytest

import agents
import maniegs
from agents.config import load_config
from maniegs.demos.importing.rig import (
    POSE_FORMATS,
    CameraSource,
    ColourSource,
    CommandSource,
    FingerSource,
    JointSource,
    PoseSource,
    Rig,
    read_rig,
)

ROOT = Path(__file__).parents[1]
PYTHON_PAGE = (ROOT / "docs/python.md").read_text(encoding="utf-8")


def table(page, heading):
    """What is written as code in each cell of each row of the table under a heading."""
    section = (ROOT / "docs" / page).read_text("utf-8").split(f"\n## {heading}\n")[1]
    rows = re.findall(r"^\|(.*)\|$", section.split("\n## ")[0], re.MULTILINE)[2:]
    assert rows
    return [[re.findall(r"`(.*?)`", cell) for cell in row.split("|")] for row in rows]


def examples(page, language):
    text = (ROOT / "docs" / page).read_text("utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def defined_in(file, name):
    module = import_module(file.removesuffix(".py").replace("/", "."))
    return attrgetter(name)(module).__module__ == module.__name__


def test_each_equation_names_a_file_and_what_it_defines():
    for *_, (file,), names in table("method.md", "Equations"):
        assert names
        assert all(defined_in(file, name) for name in names), file


def test_each_interface_is_in_its_file():
    for (name,), (file,), *_ in table("development.md", "Interfaces"):
        assert defined_in(file, name)


def test_the_layers_are_those_of_the_contracts():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    contracts = project["tool"]["importlinter"]["contracts"]
    for heading, contract in zip(["Layers", "Layers within agents"], contracts, strict=True):
        listed = [set(names) for names, _ in table("development.md", heading)]
        assert listed == [set(layer.split(" | ")) for layer in contract["layers"]]


def test_each_assumption_is_listed_with_a_key_that_changes_it():
    switches = {file: keys[0] for (file,), _, keys in table("own-robot.md", "Assumptions")}
    assert set(switches) == {path.name for path in ROOT.glob("configs/assumptions/*.yaml")}
    for file, switch in switches.items():
        key = switch.partition("=")[0].split(".")[-1]
        assert f"{key}:" in (ROOT / "configs/assumptions" / file).read_text("utf-8")
        assumed = ["policy.quarter_turns=true"]
        assert "=" not in switch or load_config("cpu", [*assumed, switch]) != load_config(
            "cpu", assumed
        )


def test_the_example_presets_load(tmp_path):
    for name, text in zip("ab", examples("commands.md", "yaml"), strict=True):
        (tmp_path / f"{name}.yaml").write_text(text)
    changed, listed = (load_config(str(tmp_path / f"{name}.yaml")) for name in "ab")
    assert changed.policy.faces
    assert not changed.policy.anchors
    assert listed.data.skip_pauses
    assert not listed.policy.faces


def test_the_example_robot_and_rig_load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (robot,), (rig,) = examples("own-robot.md", "yaml"), examples("data.md", "yaml")
    urdf = (ROOT / "examples/six_joints.urdf").read_text("utf-8")
    Path("ur5e.urdf").write_text(urdf.replace('"flange"', '"tool0"'), "utf-8")
    Path("robot.yaml").write_text(robot)
    Path("rig.yaml").write_text(rig)
    assert load_config("robot.yaml").scene.table_height == 0
    assert read_rig(Path("rig.yaml")).cameras[0].metres == 0.001


def test_every_key_of_a_rig_is_listed():
    page = (ROOT / "docs/data.md").read_text("utf-8")
    listed = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", page))))
    parts = CameraSource, ColourSource, CommandSource, FingerSource, JointSource, PoseSource
    for source in (Rig, *parts):
        assert {field.name for field in fields(source)} <= listed, source
    assert set(POSE_FORMATS) <= listed


def test_the_python_examples_run(tiny_run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(tiny_run, "runs/demo/train")
    names = {}
    for example in examples("python.md", "python"):
        exec(example, names)
    assert names["image"].alpha.max() > 0.9


def test_every_exported_name_is_listed():
    for name in (*maniegs.__all__, *agents.__all__):
        assert re.search(rf"`(\w+\.)?{name}\b", PYTHON_PAGE), name


@pytest.mark.parametrize(
    "page",
    [
        ROOT / "README.md",
        ROOT / "CHANGELOG.md",
        *sorted(ROOT.glob("docs/*.md")),
        *sorted(ROOT.glob("checkpoints/*/*.md")),
    ],
    ids=lambda page: str(page.relative_to(ROOT)),
)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.is_file()
        text = target.read_text("utf-8") if anchor else ""
        titles = re.findall(r"^#+ (.*)", text.lower(), re.MULTILINE)
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", t).replace(" ", "-") for t in titles]

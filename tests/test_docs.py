"""The manual's examples run, its tables agree with the code, and its links lead somewhere."""

import re
import shutil
import tomllib
from importlib import import_module
from operator import attrgetter
from pathlib import Path

import pytest

import agents
import maniegs
from agents.config import load_config

ROOT = Path(__file__).parents[1]
PYTHON_PAGE = (ROOT / "docs/python.md").read_text(encoding="utf-8")


def table(page, heading):
    """What is written as code in each cell of each row of the table under a heading."""
    section = (ROOT / "docs" / page).read_text("utf-8").split(f"\n## {heading}\n")[1]
    rows = re.findall(r"^\|(.*)\|$", section.split("\n## ")[0], re.MULTILINE)[2:]
    assert rows
    return [[re.findall(r"`(.*?)`", cell) for cell in row.split("|")] for row in rows]


def defined_in(file, name):
    module = import_module(file.removesuffix(".py").replace("/", "."))
    return attrgetter(name)(module).__module__ == module.__name__


def test_each_equation_names_a_file_and_what_it_defines():
    for *_, (file,), names in table("architecture.md", "Equations"):
        assert names
        assert all(defined_in(file, name) for name in names), file


def test_each_interface_is_in_its_file():
    for (name,), (file,), *_ in table("architecture.md", "Interfaces"):
        assert defined_in(file, name)


def test_the_layers_are_those_of_the_contract():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    layers = project["tool"]["importlinter"]["contracts"][0]["layers"]
    listed = [
        {folder.strip("/").replace("/", ".") for folder in folders}
        for folders, _ in table("architecture.md", "Folders and layers")
    ]
    assert listed == [set(layer.split(" | ")) for layer in layers]


def test_each_assumption_is_listed_with_a_key_that_changes_it():
    switches = {file: keys[0] for (file,), _, keys in table("settings.md", "Assumptions")}
    assert set(switches) == {path.name for path in ROOT.glob("configs/assumptions/*.yaml")}
    for file, switch in switches.items():
        key = switch.partition("=")[0].split(".")[-1]
        assert f"{key}:" in (ROOT / "configs/assumptions" / file).read_text("utf-8")
        assumed = ["policy.quarter_turns=true"]
        assert "=" not in switch or load_config("cpu", [*assumed, switch]) != load_config(
            "cpu", assumed
        )


def test_the_example_presets_load(tmp_path):
    page = (ROOT / "docs/settings.md").read_text("utf-8")
    for name, text in zip("ab", re.findall(r"```yaml\n(.*?)```", page, re.DOTALL), strict=True):
        (tmp_path / f"{name}.yaml").write_text(text)
    changed, listed = (load_config(str(tmp_path / f"{name}.yaml")) for name in "ab")
    assert changed.policy.faces
    assert not changed.policy.anchors
    assert listed.augment.fixed_start
    assert not listed.policy.faces


def test_the_python_examples_run(tiny_run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(tiny_run, "runs/demo/train")
    names = {}
    for example in re.findall(r"```python\n(.*?)```", PYTHON_PAGE, re.DOTALL):
        exec(example, names)
    assert names["image"].alpha.max() > 0.9


def test_every_exported_name_is_listed():
    for name in (*maniegs.__all__, *agents.__all__):
        assert re.search(rf"`(\w+\.)?{name}\b", PYTHON_PAGE), name


@pytest.mark.parametrize(
    "page",
    [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("checkpoints/*/*.md")],
    ids=lambda p: p.name,
)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.is_file()
        text = target.read_text("utf-8") if anchor else ""
        titles = re.findall(r"^#+ (.*)", text.lower(), re.MULTILINE)
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", t).replace(" ", "-") for t in titles]

"""The manual's examples run, and its links lead somewhere."""

import re
import shutil
from pathlib import Path

import pytest

import agents
import maniegs

ROOT = Path(__file__).parents[1]
PYTHON_PAGE = (ROOT / "docs/python.md").read_text(encoding="utf-8")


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

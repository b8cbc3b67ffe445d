"""Getting a shipped policy from a git repository that the test sets up."""

import json
import subprocess
from importlib.metadata import PathDistribution
from pathlib import Path

import pytest


def git(folder, *arguments):
    command = ["git", "-C", folder, "-c", "user.name=a", "-c", "user.email=a@example.org"]
    return subprocess.check_output([*command, *arguments], text=True).strip()


@pytest.fixture
def origin(tmp_path, monkeypatch):
    """ManiEGS was installed from its first commit, and its policy has changed since."""
    (policy := (folder := tmp_path / "origin") / "checkpoints/small").mkdir(parents=True)
    git(folder, "init")
    for weights in (b"\x00first\r\n", b"\x00second"):
        (policy / "step-1.safetensors").write_bytes(weights)
        git(folder, "add", ".")
        git(folder, "commit", "--message", "Add weights")
    note = {"url": folder.as_uri(), "vcs_info": {"commit_id": git(folder, "rev-parse", "HEAD~")}}
    monkeypatch.setattr(PathDistribution, "read_text", lambda *_: json.dumps(note))
    return folder


def test_it_takes_the_installed_version_unless_it_is_given_a_source(cli, origin):
    assert "non-commercial" in cli("fetch", "small").err
    assert Path("checkpoints/small/step-1.safetensors").read_bytes() == b"\x00first\r\n"
    assert cli("fetch", "small", "--source", "origin", "--out", "new").code == 0
    assert Path("new/step-1.safetensors").read_bytes() == b"\x00second"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["large"], "small"),
        (["small", "--source", "nowhere"], "nowhere: the policies cannot be fetched"),
        (["small", "--out", "origin"], "origin: exists already"),
    ],
)
def test_a_mistake_is_explained_and_leaves_nothing(cli, origin, arguments, words):
    outcome = cli("fetch", *arguments)
    assert (outcome.code, words in outcome.err) == (2, True)
    assert not list(Path().glob("checkpoints/*"))

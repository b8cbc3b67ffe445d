"""What a checkpoint keeps of its demos, and the doubts about a scene that follow from it."""

import shutil
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import envs  # noqa: F401 (registers the environments)
from agents import load_agent
from agents.repertoire import read_repertoire, write_beside
from maniegs import InputError
from maniegs.data.dataset import read_dataset
from maniegs.training.checkpoint import read_checkpoint
from tests.support.shipped import SHIPPED


@pytest.fixture(scope="module")
def doubts(tiny_run):
    agent = load_agent(tiny_run, "cpu")
    return lambda observation: agent.reset() or " ".join(agent.decide(observation).warnings)


def scene(task):
    return gymnasium.make("maniegs/Tabletop-v0", task=task).reset(seed=5)[0]


def sentences(run):
    skills = read_repertoire(read_checkpoint(run)).skills
    return {phrasings[0] for skill in skills for phrasings in skill.instructions}


def test_a_run_knows_its_sentences(demos, tiny_run):
    assert sentences(tiny_run) == {episode.instructions[0] for episode in read_dataset(demos)}


def test_the_file_beside_an_older_checkpoint_must_be_its_own(tmp_path):
    shutil.copy(Path(__file__).parents[1] / "formats/checkpoint-v4/votes.safetensors", tmp_path)
    other = read_checkpoint(tmp_path / "votes.safetensors")
    assert read_repertoire(other) is None
    repertoire = read_repertoire(read_checkpoint(SHIPPED))
    write_beside(other, repertoire)
    assert read_repertoire(other) == repertoire
    shutil.copy(read_checkpoint(SHIPPED).path, other.path)
    with pytest.raises(InputError, match="belongs to another checkpoint"):
        read_repertoire(other)
    (tmp_path / "votes.repertoire.json").write_text("{")
    with pytest.raises(InputError, match=r"votes\.repertoire\.json: cannot read"):
        read_repertoire(other)


def test_a_scene_of_another_task_is_unlike_the_demos(doubts, demos):
    said = {"instruction": read_dataset(demos / "open_drawer")[0].instructions[0]}
    assert "scene is unlike" not in doubts(scene("open_drawer") | said)
    assert "scene is unlike" in doubts(scene("close_jar") | said)


def test_swapped_channels_are_told_from_a_lamp_and_a_tablecloth(doubts):
    observation = scene("close_jar")
    view = observation["cameras"]["front"]
    rgb = view["rgb"]
    table = np.abs(rgb - np.median(rgb[-20:], (0, 1))).max(-1, keepdims=True) < 30

    def called_bgr(image):
        view["rgb"] = image.astype(np.uint8)
        return "BGR" in doubts(observation)

    assert called_bgr(rgb[..., ::-1])
    assert not any(called_bgr(rgb * lamp) for lamp in (1, [1, 0.85, 0.6], [0.7, 0.85, 1]))
    assert not any(
        called_bgr(np.where(table, cloth, rgb)) for cloth in ([40, 70, 180], [30, 140, 60])
    )

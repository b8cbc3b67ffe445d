"""`--init` adds tasks and keeps the old ones."""

import shutil
from dataclasses import replace

import pytest
import torch

from agents import load_agent
from agents.checkpoint import not_taught_again, read_policies
from agents.config import load_config
from agents.learning.train import train
from agents.learning.world import train_world
from agents.repertoire import Skill, read_repertoire, write_beside
from maniegs import InputError
from maniegs.data.dataset import read_dataset
from maniegs.training.checkpoint import read_checkpoint, write_checkpoint

CPU = torch.device("cpu")
SHORT = ["train.steps=2", "loss.world_samples=0", "augment.mess=0"]
SHOULDER = "left_shoulder"


def taught(data, run, init, *settings):
    train(load_config("tiny", [*SHORT, *settings]), data, run, None, CPU, init=init)
    return run


def decisions(run, episode, cameras=("front",)):
    agent = load_agent(run, "cpu")
    made = [agent.decide(episode.observation(stop, cameras)) for stop in episode.stops[:3]]
    assert {each.status for each in made} == {"move"}
    return [(each.action.tolist(), each.confidence, each.warnings) for each in made]


def first_sentences(run):
    policies = read_policies(read_checkpoint(run), CPU)
    return [[skill.instructions[0][0] for skill in policy.skills] for policy in policies]


@pytest.fixture(scope="module")
def episodes(demos):
    return {episode.task: episode for episode in reversed(read_dataset(demos))}


@pytest.fixture(scope="module")
def chain(demos, tmp_path_factory):
    """A drawer with a world model, then a jar from another camera, then buttons."""
    folder = tmp_path_factory.mktemp("chain")
    first = taught(demos / "open_drawer", folder / "first", None)
    train_world(load_config("tiny"), demos / "open_drawer", first)
    other = [f"scene.cameras=[{SHOULDER}]", "scene.cell=0.01"]
    second = taught(demos / "close_jar", folder / "second", first, *other)
    return first, second, taught(demos / "push_buttons", folder / "third", second)


def test_old_tasks_get_the_same_decisions_from_the_new_file_alone(chain, episodes, tmp_path):
    first, second, third = chain
    alone = shutil.copy(read_checkpoint(third).path, tmp_path)
    drawer, jar = episodes["open_drawer"], episodes["close_jar"]
    assert decisions(alone, drawer) == decisions(first, drawer)
    assert decisions(alone, jar, ["front", SHOULDER]) == decisions(second, jar, [SHOULDER])
    policies = read_policies(read_checkpoint(third), CPU)
    assert [policy.world is not None for policy in policies] == [False, False, True]
    assert len({policy.text for policy in policies}) == 1


def test_an_observation_needs_the_cameras_of_its_own_task_alone(chain, episodes):
    agent, jar = load_agent(chain[2], "cpu"), episodes["close_jar"]
    assert agent.cameras == ["front", SHOULDER]
    assert agent.decide(jar.observation(0, [SHOULDER])).status == "move"
    agent.reset()
    with pytest.raises(InputError, match=f"needs camera '{SHOULDER}'"):
        agent.decide(jar.observation(0, ["front"]))


def test_a_task_taught_again_is_the_new_networks_and_its_old_one_is_dropped(
    chain, demos, episodes, tmp_path
):
    run = taught(demos / "open_drawer", tmp_path, chain[2])
    order = ("open_drawer", "push_buttons", "close_jar")
    assert first_sentences(run) == [[episodes[task].instructions[0]] for task in order]
    assert decisions(run, episodes["open_drawer"]) != decisions(chain[2], episodes["open_drawer"])


def test_only_the_requests_that_are_taught_again_leave_a_skill():
    def skill(*instructions):
        return Skill([*instructions], [], 1, {})

    drawers = skill(["open the top drawer"], ["open the low drawer", "open it", "pull the low one"])
    jars = skill(["close the red jar"], ["close the navy jar"])
    newer = [skill(["open the top drawer", "open it"]), skill(["close the lime jar"])]
    left = not_taught_again([drawers, jars], newer)
    assert left == [skill(["open the low drawer", "pull the low one"])]


def rewritten(run, folder, **changes):
    old = read_checkpoint(run)
    description = {k: v for k, v in (old.description | changes).items() if v is not None}
    folder.mkdir()
    return write_checkpoint(folder, old.step, description, old.weights, {}, old.arrays)


def test_a_start_that_records_no_tasks_is_said_to_lose_them(chain, demos, tmp_path, capsys):
    old = rewritten(chain[0], tmp_path / "old", repertoire=None)
    assert len(first_sentences(taught(demos / "close_jar", tmp_path / "new", old))) == 1
    assert "will not do its tasks" in capsys.readouterr().err


def test_format_5_does_not_keep_the_sentences_that_it_forgot(chain, tmp_path, capsys):
    own, inherited = (read_repertoire(read_checkpoint(run)) for run in (chain[2], chain[0]))
    both = replace(own, skills=own.skills + inherited.skills)
    path = rewritten(chain[2], tmp_path / "run", repertoire=both.as_json(), earlier=None)
    released = replace(read_checkpoint(path), version=5)
    assert read_policies(released, CPU)[0].repertoire == own
    assert "will not act on 1 tasks" in capsys.readouterr().err
    write_beside(released, both)
    assert read_policies(released, CPU)[0].repertoire == both

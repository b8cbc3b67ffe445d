"""The shipped policies. One acts here in recorded scenes that it has not trained on."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

from agents import load_agent
from agents.checkpoint import read_policies
from agents.config import load_config
from agents.learning.action_errors import tally_actions
from agents.learning.earlier import take_weights
from agents.policy import Policy
from maniegs.data.dataset import read_dataset
from maniegs.training.checkpoint import read_checkpoint
from tests.support.shipped import SHIPPED

_WARM = """
import gc, sys
from pathlib import Path
from numba.core.dispatcher import Dispatcher
from agents import load_agent
from maniegs.data.dataset import read_dataset

def loaded():
    kernels = (each for each in gc.get_objects() if type(each).__mro__.count(Dispatcher))
    return {(each.__name__, str(types)) for each in kernels for types in each.signatures}

agent, demo = load_agent(sys.argv[1], "cpu"), read_dataset(Path(sys.argv[2]))[0]
seen = [demo.observation(stop, ["front"]) for stop in demo.stops[:4]]
agent.warm_up()
before = loaded()
assert before
assert all(agent.decide(each).status == "move" for each in seen)
assert loaded() == before, loaded() - before
"""


@pytest.fixture(scope="module")
def agent():
    return load_agent(SHIPPED, "cpu")


def first_target(agent, episode, instruction):
    agent.reset()
    return agent.act(episode.observation(0, ["front"]) | {"instruction": instruction})[:3]


@pytest.mark.parametrize(
    ("name", "request_taught"),
    [("rlbench-cpu", "open the top drawer"), ("rlbench-15", "put the moon in the shape sorter")],
)
def test_it_is_finished_and_small(name, request_taught):
    checkpoint = read_checkpoint(folder := SHIPPED.with_name(name))
    assert checkpoint.finished
    assert sum(path.stat().st_size for path in folder.rglob("*")) < 8e6
    (policy,) = read_policies(checkpoint, torch.device("cpu"))
    assert policy.world
    assert policy.leading_models_for(request_taught)
    assert policy.motions_for(request_taught)


def test_it_heads_for_whichever_button_is_named(agent, recordings):
    episodes = read_dataset(recordings / "val/push_buttons")
    for episode in [episode for episode in episodes if len(episode.keyframes) == 6][:3]:
        orders = episode.instructions[0].split(", then ")
        for order, hover in zip(orders, episode.keyframes[::2], strict=True):
            assert (
                np.linalg.norm(first_target(agent, episode, order) - episode.action(hover)[:3])
                < 0.02
            )


def test_it_heads_for_whichever_drawer_is_named(agent, recordings):
    episode = read_dataset(recordings / "val/open_drawer")[0]
    levels = ("bottom", "middle", "top")
    heights = [first_target(agent, episode, f"open the {level} drawer")[2] for level in levels]
    np.testing.assert_allclose(np.diff(heights), 0.12, atol=0.03)


def test_a_broom_is_taken_at_the_demos_height(agent, recordings):
    """Its handle looks alike at any. A few millimetres higher, it would sweep over the dirt."""
    for episode in read_dataset(recordings / "val/sweep_to_dustpan_of_size")[18:24]:
        height = first_target(agent, episode, episode.instructions[0])[2]
        assert height == pytest.approx(episode.action(episode.keyframes[0])[2], abs=0.002)


def test_its_weights_fit_the_finetune_preset():
    shipped = read_checkpoint(SHIPPED)
    network = Policy.untrained(load_config("finetune"), torch.device("cpu")).network
    take_weights(network, shipped)
    torch.testing.assert_close(dict(network.state_dict()), shipped.weights, rtol=0, atol=0)


@pytest.mark.parametrize("name", ["rlbench-cpu", "rlbench-15"])
def test_its_first_target_is_the_experts(name, recordings):
    """The recordings have one camera, which stands in for all that a policy asks for."""
    agent, gaps = load_agent(SHIPPED.with_name(name), "cpu"), []
    for task in ("close_jar", "push_buttons", "reach_and_drag", "sweep_to_dustpan_of_size"):
        for demo in read_dataset(recordings / "val" / task)[:3]:
            demo = replace(demo, views=dict.fromkeys(agent.cameras, demo.views["front"]))
            agent.reset()
            action = agent.act(demo.observation(0, agent.cameras))
            gaps.append(np.linalg.norm(action[:3] - demo.action(demo.keyframes[0])[:3]))
    assert np.median(gaps) < 0.005
    assert np.mean(np.array(gaps) < 0.02) > 0.8


def test_the_policy_of_format_5_still_acts_well(recordings, tmp_path):
    """Its network leads. It is too large for a fixture, so it comes from the history."""
    file = "e5cd095:checkpoints/rlbench-cpu/step-004000.safetensors"
    stored = subprocess.run(["git", "show", file], cwd=SHIPPED, capture_output=True)
    if stored.returncode:
        pytest.skip("this checkout lacks the history")
    (path := tmp_path / "released.safetensors").write_bytes(stored.stdout)
    demos = read_dataset(recordings / "val")[::25]
    figures = tally_actions(load_agent(path, "cpu"), demos).figures()
    assert figures["samples"] > 50
    assert figures["position_within_2cm"] >= 0.85
    assert figures["grasps"]["position_median_m"] < 0.005


def test_after_warming_up_it_compiles_nothing(recordings):
    """In a process of its own, where no other test has done that for it."""
    assert (
        subprocess.run(
            [sys.executable, "-c", _WARM, SHIPPED, recordings / "val/stack_blocks"]
        ).returncode
        == 0
    )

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
    templates = read_policies(checkpoint, torch.device("cpu"))[0].templates
    assert any(request_taught in each.requests for each in templates)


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


def test_its_weights_fit_the_finetune_preset():
    shipped = read_checkpoint(SHIPPED)
    network = Policy.untrained(load_config("finetune"), torch.device("cpu")).network
    take_weights(network, shipped)
    own = {k: v for k, v in network.state_dict().items() if not k.startswith("completion.")}
    torch.testing.assert_close(own, {name: shipped.weights[name] for name in own}, rtol=0, atol=0)
    assert sum(v.numel() for k, v in shipped.weights.items() if k not in own) == 97_438


@pytest.mark.parametrize(("name", "floor"), [("rlbench-cpu", 0.85), ("rlbench-15", 0.7)])
def test_most_of_its_steps_are_within_2_cm_of_the_experts(name, floor, recordings):
    """The recordings have one camera, which stands in for all that a policy asks for."""
    agent = load_agent(SHIPPED.with_name(name), "cpu")
    demos = [
        replace(demo, views=dict.fromkeys(agent.cameras, demo.views["front"]))
        for demo in read_dataset(recordings / "val")[::25]
    ]
    figures = tally_actions(agent, demos).figures()
    assert figures["samples"] > 50
    assert figures["position_within_2cm"] >= floor
    assert figures["grasps"]["position_median_m"] < 0.005


def test_after_warming_up_it_compiles_nothing(recordings):
    """In a process of its own, where no other test has done that for it."""
    assert (
        subprocess.run(
            [sys.executable, "-c", _WARM, SHIPPED, recordings / "val/stack_blocks"]
        ).returncode
        == 0
    )

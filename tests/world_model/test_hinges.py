"""Hinges, against the simulator's true motion of a gate."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from agents import load_world_model
from agents.config import load_config
from agents.learning.world import train_world
from envs.collect import collect
from envs.simulators import find_simulator
from maniegs.data.dataset import read_dataset
from maniegs.data.paths import recorded_path
from maniegs.world_model.learning.arcs import recorded_hinges
from maniegs.world_model.truth import true_places


@pytest.fixture(scope="module")
def gates(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gates")
    collect(find_simulator("tabletop"), ["open_gate"], 6, folder / "data", cameras=["front"])
    train_world(load_config("tiny", ["data.demos=5"]), folder / "data", folder, alone=True)
    return load_world_model(folder), read_dataset(folder / "data")[5]


def test_a_new_gate_swings_along_its_path_and_slips_from_a_straight_pull(gates):
    world, demo = gates
    state = world.observe(demo.observation(demo.stops[2], ["front"]))
    truth = true_places(demo, 2, state, ["front"])[0]
    swings = np.linalg.norm(truth - state.points, axis=1) > 0.02
    path = recorded_path(demo, *demo.stops[2:])
    action = np.array([*path[-1, 1:8], 0, 1])
    along, straight = world.step(state, action, path), world.step(state, action)
    assert swings.sum() > 100
    assert np.linalg.norm(along.points - truth, axis=1)[swings].mean() < 0.005
    assert (along.hand.is_holding, straight.hand.is_holding) == (True, False)


def test_a_gate_cannot_be_lifted(gates):
    world, demo = gates
    seen = demo.observation(demo.stops[2], ["front"])
    state = world.observe(seen)
    lifted = world.step(state, np.array([*seen["gripper_pose"] + 0.1 * np.eye(7)[2], 0, 1]))
    np.testing.assert_allclose(lifted.points, state.points, atol=1e-3)


def test_things_that_are_carried_or_slid_have_no_hinge(gates, demos):
    world = gates[0]
    for demo in read_dataset(Path(demos)):
        assert not list(recorded_hinges(demo, replace(world, hinges=())))
        assert not any(world.observe(demo.observation(s, ["front"])).hinge for s in demo.stops)

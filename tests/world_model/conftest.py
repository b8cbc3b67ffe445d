import gymnasium
import pytest

import envs  # noqa: F401 (registers the environments)
from agents import load_world_model
from agents.config import load_config
from maniegs.world_model.model import WorldModel, WorldModelConfig
from tests.support.shipped import SHIPPED


@pytest.fixture(scope="session")
def shipped():
    """It has learned from RLBench alone, so every tabletop scene is new to it."""
    return load_world_model(SHIPPED)


@pytest.fixture(scope="session")
def untrained():
    config = load_config("cpu")
    return WorldModel.untrained(WorldModelConfig(0, config.scene, config.dynamics, 0.04))


@pytest.fixture
def begun():
    """A tabletop after some of its expert's actions: it, its observation, and the other actions."""

    def begin(task, steps, seed=0):
        env = gymnasium.make("maniegs/Tabletop-v0", task=task).unwrapped
        observation, _ = env.reset(seed=seed)
        actions = env.expert_actions()
        for action in actions[:steps]:
            observation = env.step(action)[0]
        return env, observation, actions[steps:]

    return begin

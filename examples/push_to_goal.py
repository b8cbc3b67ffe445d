"""Push a block onto a coloured square by planning with the world model. No policy takes part.

python examples/push_to_goal.py [RUN] [SCENES]
"""

import sys
from typing import Any

import gymnasium
import numpy as np
from scipy.spatial.transform import Rotation

import envs  # noqa: F401 (registers the environments)
from agents import load_world_model

COLOURS = {"green": (0, 0.5, 0), "blue": (0, 0, 1), "pink": (1, 0.45, 0.75), "yellow": (1, 1, 0)}
RED = (1, 0, 0)
LOW, HIGH = 0.77, 0.95  # the fingertips' heights, when pushing and between pushes
PUSHES, CANDIDATES = 5, 48


def coloured(state: Any, colour: tuple[float, ...]) -> np.ndarray:
    """Which Gaussians have a colour, in light or shade."""
    rgb = 0.5 + 0.282 * state.gaussians.sh[:, 0].numpy()
    return rgb @ colour > 0.99 * np.linalg.norm(rgb, axis=1) * np.linalg.norm(colour)


def middle(state: Any, chosen: np.ndarray) -> np.ndarray:
    """Of their outline on the table."""
    places = state.gaussians.means.numpy()[chosen, :2]
    return (places.min(0) + places.max(0)) / 2


def random_push(block: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """Go down beside the block with closed fingers, push it, and go up."""
    heading = rng.uniform(-np.pi, np.pi)
    way = np.array([np.cos(heading), np.sin(heading)])
    begin, end = block - 0.08 * way, block + rng.uniform(-0.03, 0.14) * way
    down = Rotation.from_euler("yz", [np.pi, heading]).as_quat()
    stops = [(begin, HIGH, 0), (begin, LOW, 1), (end, LOW, 1), (end, HIGH, 1)]
    return [np.array([*place, height, *down, 0, touching]) for place, height, touching in stops]


def solve(world: Any, env: gymnasium.Env[Any, Any], seed: int) -> bool:
    observation, _ = env.reset(seed=seed)
    rng, state = np.random.default_rng(seed), world.observe(observation)
    name = next(name for name in COLOURS if name in observation["instruction"])
    goal = middle(state, coloured(state, COLOURS[name]))

    def miss(push: list[np.ndarray]) -> float:
        imagined = state
        for action in push[:3]:
            imagined = world.step(imagined, action)
        return float(np.linalg.norm(middle(imagined, block) - goal))

    for _ in range(PUSHES):
        if not (block := coloured(state, RED)).any():
            return False
        for action in min(
            (random_push(middle(state, block), rng) for _ in range(CANDIDATES)), key=miss
        ):
            observation, reward, *_, info = env.step(action)
            if "end" in info:
                return bool(reward)
        state = world.observe(observation)
    return False


def main(run: str = "checkpoints/rlbench-cpu", scenes: str = "5") -> None:
    world = load_world_model(run)
    with gymnasium.make("maniegs/Tabletop-v0", task="slide_block_to_color_target") as env:
        solved = sum(solve(world, env, seed) for seed in range(int(scenes)))
    print(f"The block reached its square in {solved} of {scenes} scenes")


if __name__ == "__main__":
    main(*sys.argv[1:])

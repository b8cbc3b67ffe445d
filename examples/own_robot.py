"""Teach a robot of your own to touch the ball that you name.

    python examples/own_robot.py runs/own_robot [KEY=VALUE]...

Put your camera and your arm in the place of `photograph` and `observe`.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
from scipy.spatial.transform import RigidTransform, Rotation

from agents import load_agent
from maniegs import write_demo

# The scene is laid out around the base, and reported in a world whose y points up.
BASE = RigidTransform.from_components([2.0, 0.4, -1.0], Rotation.from_euler("x", -90, degrees=True))
DOWN = Rotation.from_euler("x", 180, degrees=True)
CAMERA = RigidTransform.from_components([-0.4, 0, 0.9], DOWN)
WIDTH, HEIGHT = 96, 72
INTRINSICS = np.array([[100.0, 0, 47.5], [0, 100, 35.5], [0, 0, 1]])
BENCH, RADIUS = 0.25, 0.035
HOME = np.array([-0.2, 0, 0.6])
PAINT = {"red": (255, 0, 0), "blue": (0, 0, 255)}
GREY = (60, 60, 60)

Balls = dict[str, np.ndarray]


def photograph(balls: Balls, tip: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Colour and depth of balls on a bench, and of a hand that is a row of grey ones."""
    v, u = np.mgrid[:HEIGHT, :WIDTH]
    rays = np.stack([u, v, np.ones_like(u)], -1) @ np.linalg.inv(INTRINSICS).T
    rgb = np.full((HEIGHT, WIDTH, 3), 170, np.uint8)
    depth = np.full((HEIGHT, WIDTH), CAMERA.translation[2] - BENCH)
    hand = [(GREY, 0.029, tip + np.array([0, y, 0.1])) for y in (-0.05, 0, 0.05)]
    for paint, radius, place in [(PAINT[c], RADIUS, at) for c, at in balls.items()] + hand:
        centre = CAMERA.inv().apply(place)
        a, b = (rays**2).sum(-1), rays @ centre
        chord = b**2 - a * (centre @ centre - radius**2)
        hit = chord > 0
        rgb[hit], depth[hit] = paint, (b[hit] - np.sqrt(chord[hit])) / a[hit]
    return rgb, depth


def observe(balls: Balls, tip: np.ndarray, colour: str) -> dict[str, object]:
    def pose(transform: RigidTransform) -> np.ndarray:
        return np.concatenate([transform.translation, transform.rotation.as_quat()])

    rgb, depth = photograph(balls, tip)
    calibration = {"intrinsics": INTRINSICS, "camera_to_world": (BASE * CAMERA).as_matrix()}
    return {
        "cameras": {"ceiling": {"rgb": rgb, "depth": depth, **calibration}},
        "gripper_pose": pose(BASE * RigidTransform.from_components(tip, DOWN)),
        "base_pose": pose(BASE),
        "gripper_open": 1.0,
        "finger_positions": np.array([0.06, 0.06]),
        "instruction": f"touch the {colour} ball",
    }


def new_scene(rng: np.random.Generator) -> tuple[Balls, str, np.ndarray]:
    """The balls, the named colour, and that ball's top."""
    balls = {
        colour: np.array([-0.4 + side * rng.uniform(0.05, 0.2), y, BENCH + RADIUS])
        for colour, side, y in zip(
            PAINT, rng.permutation([-1, 1]), rng.uniform(-0.15, 0.15, 2), strict=True
        )
    }
    colour = str(rng.choice(list(PAINT)))
    return balls, colour, balls[colour] + [0, 0, RADIUS]


def main(out: Path, overrides: list[str]) -> None:
    rng = np.random.default_rng(0)
    for number in range(20):
        balls, colour, top = new_scene(rng)
        observations = [observe(balls, tip, colour) for tip in (HOME, top)]
        write_demo(out / f"data/{number}.h5", observations, task="touch")

    config = Path(__file__).with_suffix(".yaml")
    train = ["train", "--config", config, "--data", out / "data", "--out", out / "train"]
    subprocess.run([sys.executable, "-m", "run_agent", *map(str, train), *overrides], check=True)

    agent, misses = load_agent(out / "train"), []
    for _ in range(10):
        balls, colour, top = new_scene(rng)
        agent.reset()
        action = agent.act(observe(balls, HOME, colour))
        misses.append(np.linalg.norm(action[:3] - BASE.apply(top)))
    print(f"Largest miss in 10 new scenes: {1000 * max(misses):.0f} mm")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])

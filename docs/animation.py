"""Draws the README's animation: a policy in a new scene of each of `demo`'s tasks.

python docs/animation.py runs/demo/train docs/demo.gif
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from agents import load_agent
from envs.tabletop.cameras import RayCamera
from envs.tabletop.env import TabletopEnv
from envs.tabletop.simulation import Simulation
from envs.tabletop.tasks import BASIC_TASKS
from maniegs.base.arrays import Array
from maniegs.evaluation.rollout import roll_out
from maniegs.evaluation.video import write_video
from maniegs.geometry.depth import project, unproject
from maniegs.geometry.poses import transform_points

SIDE, CAPTION = 280, 30  # pixels
CAMERA = replace(RayCamera.aimed((1.2, 0.3, 1.45), at=(0.25, 0, 0.9)), size=2 * SIDE)
SUN = replace(RayCamera.aimed((1.0, 0.6, 2.3), at=(0.25, 0, 0.75)), size=2 * SIDE)
SHADE = 0.72


class FilmedEnv(TabletopEnv):
    """The policy still sees 128 pixels. Only the film is sharper, and has shadows."""

    def _filmed(self, simulation: Simulation) -> Array:
        view, lit = CAMERA.capture(simulation)[0], SUN.capture(simulation)[0]
        points = unproject(view["depth"], view["intrinsics"]).reshape(-1, 3)
        points = transform_points(view["camera_to_world"], points)
        pixels = np.nan_to_num(project(points, lit["intrinsics"], lit["camera_to_world"]))
        columns, rows = pixels.round().clip(0, SUN.size - 1).astype(int).T
        depths = transform_points(np.linalg.inv(lit["camera_to_world"]), points)[:, 2]
        blocked = (pixels.min(1) > 0) & (pixels.max(1) < SUN.size)
        blocked &= (lit["depth"][rows, columns] > 0) & (
            depths > lit["depth"][rows, columns] + 0.012
        )
        light = np.where(blocked, SHADE, 1).reshape(*view["depth"].shape, 1)
        return np.array(Image.fromarray((view["rgb"] * light).astype(np.uint8)).reduce(2))


def captioned(frame: Array, text: str) -> Array:
    image = Image.new("RGB", (SIDE, SIDE + CAPTION), "white")
    image.paste(Image.fromarray(frame))
    draw, middle = ImageDraw.Draw(image), (SIDE / 2, SIDE + CAPTION / 2)
    draw.text(middle, f'"{text}"', "black", ImageFont.load_default(15), anchor="mm")
    return np.pad(image, ((0, 0), (2, 2), (0, 0)), constant_values=255)


def main(run: str, out: str) -> None:
    agent, films = load_agent(run), []
    for task in BASIC_TASKS:
        rollout = roll_out(FilmedEnv(task, agent.cameras, render_mode="rgb_array_list"), agent, 0)
        sentence = rollout.observations[0]["instruction"]
        print(f"{sentence}: {rollout.info['end']}")
        films.append([captioned(frame, sentence) for clip in rollout.clips for frame in clip])
    moments = range(max(map(len, films)))
    frames = [np.hstack([film[min(now, len(film) - 1)] for film in films]) for now in moments]
    write_video(Path(out), [Image.fromarray(frame) for frame in frames])


if __name__ == "__main__":
    main(*sys.argv[1:])

"""How often a policy holds in a demo's first scene: as it is, in a mess, and without its things.

python -m benchmarks.absence RUN DATA [--skip N]
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
import typer

from agents import Agent
from agents.checkpoint import read_policies
from agents.learning.augment.mess import bare_table, messy
from maniegs.base.console import track
from maniegs.base.tables import format_table
from maniegs.data.dataset import read_dataset
from maniegs.data.episode import Episode
from maniegs.data.observation import Observation
from maniegs.geometry.poses import pose_to_matrix, transform_points
from maniegs.geometry.sampling import within
from maniegs.perception.perception import Perception
from maniegs.scene.scene import Scene
from maniegs.training.checkpoint import read_trained

_AROUND = 0.018  # metres around a removed thing, in which pixels become table


def without_first_object(scene: Scene, target: np.ndarray) -> Observation:
    """Without what stands at `target`, and all that is like it in colour and size."""
    components = scene.segments.components
    own = components[np.linalg.norm((scene.points - target) * [1, 1, 0.3], axis=1).argmin()]
    tint, size = scene.tints[components == own].mean(0), np.sum(components == own)
    alike = [
        label
        for label, count in enumerate(np.bincount(components))
        if np.linalg.norm(scene.tints[components == label].mean(0) - tint) < 0.06
        and size / 2 < count < 2 * size
    ]
    removed, cameras = scene.points[np.isin(components, alike)], {}
    for name, view in zip(scene.perception.config.cameras, scene.views, strict=True):
        points = np.nan_to_num(transform_points(view.pose, view.points))
        gone = within(points.reshape(-1, 3), removed, _AROUND).reshape(view.parts.shape)
        table, eye = bare_table(view, scene.perception) & ~gone, view.pose[2, 3]
        seen = scene.observation["cameras"][name]
        stretch = np.where(gone, (eye - np.median(points[table, 2])) / (eye - points[..., 2]), 1)
        rgb = np.where(gone[..., None], np.median(seen["rgb"][table], 0), seen["rgb"])
        cameras[name] = seen | {"depth": seen["depth"] * stretch, "rgb": rgb.astype(np.uint8)}
    return scene.observation | {"cameras": cameras}


def trials(
    demo: Episode, others: Sequence[Episode], perception: Perception, rng: np.random.Generator
) -> Iterator[tuple[str, Observation]]:
    cameras, to_base = perception.config.cameras, np.linalg.inv(pose_to_matrix(demo.base_pose))
    scene = Scene(seen := demo.observation(0, cameras), perception)
    path = transform_points(to_base, demo.gripper_pose[demo.keyframes, :3])
    yield "as recorded", seen
    yield "in a mess", messy(seen, scene.views, path, perception, rng)
    if others:
        foreign = others[rng.integers(len(others))].observation(0, cameras)
        yield "another task's scene", foreign | {"instruction": seen["instruction"]}
    closed = np.argmin(demo.gripper_open[demo.keyframes])
    yield "first object removed", without_first_object(scene, path[closed])


def main(run: Path, data: Path, skip: int = 0, most: int = 25) -> None:
    policies, rng = read_policies(read_trained(run), torch.device("cpu")), np.random.default_rng(0)
    agent, by_task, holds = Agent(policies), defaultdict(list), defaultdict(list)
    for demo in read_dataset(data):
        by_task[demo.task].append(demo)
    demos = [demo for own in by_task.values() for demo in own[skip : skip + most]]
    for demo in track(demos, "Deciding"):
        # Two tasks whose names share a word, such as "drawer", may share their objects.
        words = set(demo.task.split("_")) - {"in", "to", "of", "on"}
        others = [each for each in demos if words.isdisjoint(each.task.split("_"))]
        for kind, observation in trials(demo, others, policies[0].perception, rng):
            agent.reset()
            held = agent.decide(observation).status == "hold"
            holds[demo.task, kind].append(held)
            holds["all", kind].append(held)
    kinds = list(dict.fromkeys(kind for _, kind in holds))
    rows = [
        [task, *(f"{sum(holds[task, kind])}/{len(holds[task, kind])}" for kind in kinds)]
        for task in (*by_task, "all")
    ]
    print(format_table(["holds", *kinds], rows))


if __name__ == "__main__":
    typer.run(main)

"""The peak memory of large inputs, each in a process of its own."""

import resource
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import roma
import torch

from agents.config import load_config
from agents.learning.train import train
from benchmarks.speed.timing import Ratio
from benchmarks.speed.training import CPU, empty_cache
from envs.collect import collect
from envs.simulators import find_simulator
from maniegs import Camera, Gaussians, read_ply, render, write_ply
from maniegs.data.episode import Episode

_SPLATS, _EPISODES = 1_000_000, 2000


def write_splats(folder: Path) -> None:
    splats = Gaussians(
        means=torch.randn(_SPLATS, 3),
        quats=torch.randn(_SPLATS, 4),
        scales=0.02 * torch.rand(_SPLATS, 3),
        opacities=torch.rand(_SPLATS),
        sh=0.3 * torch.randn(_SPLATS, 16, 3),
    )
    write_ply(folder / "scene.ply", splats)


def turn_and_render(folder: Path) -> None:
    scene = read_ply(folder / "scene.ply").transformed(
        roma.random_rotmat(), torch.tensor([0, 0, 6])
    )
    intrinsics = torch.tensor([[1000.0, 0, 640], [0, 1000, 360], [0, 0, 1]])
    assert render(scene, Camera(intrinsics, torch.eye(4), 720, 1280)).alpha.max() > 0.99


def record(folder: Path) -> None:
    tabletop = find_simulator("tabletop")
    collect(tabletop, tabletop.tasks, _EPISODES // len(tabletop.tasks), folder / "data", workers=2)


def train_briefly(folder: Path) -> None:
    """Long enough to fill the frames kept in memory. Small images spare the teacher an hour."""
    config = load_config(
        "cpu", ["train.steps=150", "world.views=1", "world.semantic_image_size=28"]
    )
    with empty_cache():
        train(config, folder / "data", folder / "run", None, CPU)


def measure(episodes: Sequence[Episode]) -> Iterator[Ratio]:
    works = {
        f"{_SPLATS:,} splats: load, turn, render": (write_splats, turn_and_render),
        f"training on {_EPISODES:,} episodes": (record, train_briefly),
    }
    for name, (prepare, work) in works.items():
        with (
            tempfile.TemporaryDirectory() as folder,
            ProcessPoolExecutor(1, get_context("forkserver"), max_tasks_per_child=1) as pool,
        ):
            pool.submit(prepare, Path(folder)).result()
            peak = pool.submit(_peak_gigabytes, work, Path(folder)).result()
        yield Ratio(f"{name} / the budget", peak, 4, at_most=1, unit="GB")


def _peak_gigabytes(work: Callable[[Path], None], folder: Path) -> float:
    work(folder)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9  # Linux counts in KiB

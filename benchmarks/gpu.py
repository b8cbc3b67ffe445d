"""python -m benchmarks.gpu [--data DATA]: gsplat beside our renderer, and the large presets."""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import torch
import typer

from agents.config import load_config
from agents.learning.effort import MOST_STEPS
from agents.learning.episodes import suited_to
from agents.learning.transitions import training_transitions
from benchmarks.speed.rendering import scene_of
from benchmarks.speed.timing import medians, spread
from benchmarks.speed.training import empty_cache, stepping
from envs.collect import collect
from envs.simulators import find_simulator
from maniegs import InputError, render
from maniegs.base.devices import choose_device
from maniegs.base.tables import format_table
from maniegs.data.dataset import read_dataset
from maniegs.data.episode import Episode

Check = tuple[str, float, float]  # what, its value, and the most that it may be


def beside_gsplat(episode: Episode, device: torch.device) -> Iterator[Check]:
    scene, camera = (part.to(device) for part in scene_of(episode))
    # gsplat 1.5 caps alpha at 0.999, and later versions at our 0.99.
    scene = replace(
        scene,
        opacities=0.95 * scene.opacities,
        scales=scene.scales * (0.5 + torch.rand_like(scene.scales)),
    )
    leaves = vars(scene := scene.map(lambda tensor: tensor.requires_grad_()))
    upstream = torch.randn(camera.height, camera.width, 3, device=device)
    results = []
    for backend in ("torch", "gsplat"):
        image = render(scene, camera, backend)
        gradients = torch.autograd.grad(image.rgb, list(leaves.values()), upstream)
        names = ["colour", "depth", *(f"gradient of {name}" for name in leaves)]
        results.append(dict(zip(names, (image.rgb, image.depth, *gradients), strict=True)))
    ours, theirs = results
    for name, values in ours.items():
        error = ((theirs[name] - values).norm() / values.norm()).item()
        yield f"{name}: relative difference from gsplat", error, 1e-2 if "of" in name else 1e-3


def preset_costs(
    preset: str, episodes: Sequence[Episode], device: torch.device, overrides: list[str]
) -> Iterator[Check]:
    config = suited_to(load_config(preset, ["loss.future_after=0", *overrides]), episodes)
    with empty_cache() as store:
        step, _ = stepping(training_transitions(episodes, config, device, store), config, device)

        def ten_steps() -> None:
            for _ in range(10):
                step()
            torch.get_device_module(device).synchronize()

        if device.type == "cuda":
            torch.cuda.reset_peak_memory_stats()
        seconds = medians(ten_steps, rounds=3)[0] / 10
    hours = seconds * (config.train.steps or MOST_STEPS) / 3600
    yield f"{preset}: hours, at {seconds:.3f} s a step", hours, 4
    if device.type == "cuda":
        yield f"{preset}: peak memory, GB", torch.cuda.max_memory_reserved() / 1e9, 24


def main(
    overrides: Annotated[list[str] | None, typer.Argument(help="Settings for the presets.")] = None,
    data: Annotated[Path | None, typer.Option(help="By default, new tabletop demos.")] = None,
    presets: str = "gpu,paper",
    device: str = "cuda",
) -> None:
    chosen, checks = choose_device(device), []
    with tempfile.TemporaryDirectory() as folder:
        if data is None:
            collect(find_simulator("tabletop"), ["close_jar"], 4, data := Path(folder))
        episodes = spread(read_dataset(data), 8)
        try:
            checks += beside_gsplat(episodes[0], chosen)
        except InputError as obstacle:
            checks.append((f"not compared: {obstacle}", float("nan"), 0))
        for preset in presets.split(","):
            checks += preset_costs(preset, episodes, chosen, overrides or [])
    rows = [
        [name, f"{x:.3g}", f"{most:g}", "yes" if x <= most else "NO"] for name, x, most in checks
    ]
    print(torch.cuda.get_device_name(chosen) if chosen.type == "cuda" else chosen)
    print(format_table(["check", "value", "at most", "met"], rows))
    sys.exit(any(row[-1] == "NO" for row in rows))


if __name__ == "__main__":
    typer.run(main)

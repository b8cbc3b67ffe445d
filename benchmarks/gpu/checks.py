"""Whether a device computes what the CPU does, and what the large presets cost on it."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from agents import load_agent
from agents.config import AgentConfig, load_config
from agents.learning.effort import MOST_STEPS, Effort
from agents.learning.episodes import read_demos, suited_to
from agents.learning.objective import losses
from agents.learning.sampler import Sampler
from agents.learning.train import train
from agents.learning.transitions import training_transitions
from agents.policy import Policy
from maniegs import Camera, gaussians_from_rgbd, render
from maniegs.training.cache import Cache
from maniegs.training.loop import take_step
from maniegs.training.optimizers import Optimizers
from maniegs.training.prefetch import drawing_processes, prefetched

CPU = torch.device("cpu")
_SECONDS, _WARMING = 20, 2  # for which a preset is timed, after so many steps


class Check(NamedTuple):
    name: str
    value: float
    most: float


def renderer(data: Path, device: torch.device, backend: str) -> Iterator[Check]:
    """Beside the compiled one on the CPU."""
    torch.manual_seed(0)
    view = read_demos(data)[0].views["front"][0]()
    camera = Camera(view["intrinsics"], view["camera_to_world"], *view["depth"].shape)
    scene = gaussians_from_rgbd(view["rgb"], view["depth"], camera)
    # gsplat 1.5 caps alpha at 0.999, and later versions at our 0.99.
    stretch = 0.5 + torch.rand_like(scene.scales)
    scene = replace(scene, opacities=0.95 * scene.opacities, scales=scene.scales * stretch)
    upstream = torch.randn(camera.height, camera.width, 3)

    def drawn(where: torch.device, by: str) -> list[Tensor]:
        leaves = scene.to(where).map(lambda tensor: tensor.detach().requires_grad_())
        image = render(leaves, camera.to(torch.float32).to(where), by)
        slopes = torch.autograd.grad(image.rgb, list(vars(leaves).values()), upstream.to(where))
        return [image.rgb, image.depth, *slopes]

    errors = list(map(_difference, drawn(device, backend), drawn(CPU, "cpu")))
    yield Check(f"{backend}: images, relative to the CPU's", max(errors[:2]), 1e-3)
    yield Check(f"{backend}: gradients, relative to the CPU's", max(errors[2:]), 1e-2)


def gradients(data: Path, device: torch.device, settings: Sequence[str]) -> Iterator[Check]:
    """Of all the losses, for one batch."""
    config = load_config("cpu", [*settings, "loss.world_samples=2", "train.batch_size=4"])
    sampler = _sampler(data, config, device)

    def gradient(where: torch.device) -> Tensor:
        network = Policy.untrained(sampler.config, where).network
        losses(network, sampler.batch(0).to(where), config.loss, 0)["total"].backward()
        return torch.cat([w.grad.flatten() for w in network.parameters() if w.grad is not None])

    error = _difference(gradient(device), gradient(CPU))
    yield Check("the network's gradient, relative to the CPU's", error, 1e-2)


def actions(data: Path, device: torch.device, settings: Sequence[str]) -> Iterator[Check]:
    """Of a network that was trained on the device."""
    config = load_config("cpu", [*settings, "policy.templates=false", "train.steps=20"])
    run = train(config, data, data.with_name("run"), None, device)
    seen = read_demos(data)[0].observation(0, ["front"])
    there, here = (load_agent(run, str(each)).decide(seen) for each in (device, CPU))
    gap = np.linalg.norm(there.action[:3] - here.action[:3]) if there.status == "move" else np.inf
    yield Check("an action: mm from the CPU's", 1000 * float(gap), 2)


def costs(
    data: Path, device: torch.device, settings: Sequence[str], preset: str
) -> Iterator[Check]:
    asked = load_config(preset, ["loss.future_after=0", *settings])
    sampler, module = _sampler(data, asked, device), torch.get_device_module(device)
    network = Policy.untrained(config := sampler.config, device).network
    optimizers, waits, ends = Optimizers(network, config.train), list[float](), list[float]()
    draw = prefetched(sampler.batch, MOST_STEPS, drawing_processes(device))

    def step_losses(step: int) -> dict[str, Tensor]:
        start, batch = time.perf_counter(), draw(step)
        waits.append(time.perf_counter() - start)
        return losses(network, batch.to(device), config.loss, step)

    if device.type == "cuda":
        torch.cuda.reset_peak_memory_stats()
    while len(ends) <= _WARMING or ends[-1] < ends[_WARMING - 1] + _SECONDS:
        take_step(network, step_losses, optimizers, len(ends))
        module.synchronize()
        ends.append(time.perf_counter())
    seconds = float(np.diff(ends[_WARMING - 1 :]).mean())
    hours = seconds * (asked.train.steps or MOST_STEPS) / 3600
    yield Check(f"{preset}: hours at most, at {seconds:.3f} s a step", hours, 4)
    yield Check(
        f"{preset}: share spent waiting for batches", np.mean(waits[_WARMING:]) / seconds, 0.1
    )
    if device.type == "cuda":
        yield Check(f"{preset}: peak memory, GB", torch.cuda.max_memory_reserved() / 1e9, 24)


def _sampler(data: Path, config: AgentConfig, device: torch.device) -> Sampler:
    demos = read_demos(data)
    config = Effort(leading_steps=1).applied(suited_to(config, demos))
    transitions = training_transitions(demos, config, device, Cache(data.parent))
    return Sampler(transitions, Policy.untrained(config, CPU).text, config)


def _difference(values: Tensor, expected: Tensor) -> float:
    return float((values.detach().cpu() - expected.detach()).norm() / expected.detach().norm())

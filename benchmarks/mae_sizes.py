"""python -m benchmarks.mae_sizes: parameters and multiplications for one object, by preset."""

import numpy as np
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.flop_counter import FlopCounterMode

from maniegs.base.tables import format_table
from maniegs.gaussians.points import gaussians_from_points
from maniegs.mae.config import load_config
from maniegs.mae.groups import grouped, normalised
from maniegs.mae.networks.models import MODELS, Batch

LABELS = {"pretrain": 0, "classify": 40, "segment": 50}
POINTS = 2048  # that a segmenter labels


def size(preset: str, task: str) -> list[str]:
    config, rng = load_config(preset), np.random.default_rng(0)
    splats = gaussians_from_points(rng.standard_normal((POINTS, 3)))
    splats = normalised(splats, splats, config.input.sh_degree)
    labels = torch.zeros(POINTS if task == "segment" else 1, dtype=torch.long)
    batch = Batch(grouped(splats[: config.input.splats], config.input, rng), splats, labels)
    model = MODELS[task](config, LABELS[task])
    # The counter knows no fused attention on the CPU.
    with sdpa_kernel(SDPBackend.MATH), FlopCounterMode(display=False) as counter:
        model.losses(batch[None])
    parameters = sum(weights.numel() for weights in model.parameters())
    return [preset, task, f"{parameters / 1e6:.2f}", f"{counter.get_total_flops() / 2e9:.2f}"]


if __name__ == "__main__":
    rows = [size(preset, task) for preset in ("paper", "paper-plain", "cpu") for task in LABELS]
    print(format_table(["preset", "task", "million parameters", "GMACs"], rows))

"""Optimising a fixed number of Gaussians until they look like posed images."""

from dataclasses import replace
from math import log
from pathlib import Path

import numpy as np
import torch
from scipy.spatial import KDTree
from torch import Tensor
from torch.nn.functional import pad

from maniegs.base.console import track
from maniegs.base.errors import InputError
from maniegs.gaussians import harmonics
from maniegs.gaussians.ply import write_ply
from maniegs.gaussians.record import Gaussians
from maniegs.rendering.render import render
from maniegs.splats.posed_images import PosedImage, read_posed_images
from maniegs.splats.starts import distance_to_scene, from_file, from_images

_RATES = {
    "means": 2e-3,
    "quats": 1e-2,
    "logs": 4e-2,
    "logits": 5e-2,
    "colours": 1e-2,
    "bands": 1e-4,
}
_FINAL_SHARE = 0.2  # of the rates
_CLEARANCE = 0.3  # around the cameras, in distances to the scene: what floats there fits one image
_RELOCATE_EVERY, _RELOCATE_UNTIL = 100, 0.75
_DARKEST = -1.7  # just above black, below which a colour has no gradient
_FADED = 0.02
_OPACITY_PENALTY = 0.03  # a pull on opacity, which clears away what no image needs


def fit_file(
    cameras: Path,
    out: Path,
    count: int,
    steps: int,
    sh_degree: int,
    longest_side: int,
    test_every: int,
    seed: int,
    device: torch.device,
) -> dict[str, float]:
    """Returns the PSNR of the views that it has seen and, if there are any, of the others."""
    images, points = read_posed_images(cameras, longest_side)
    unseen = images[test_every - 1 :: test_every] if test_every else []
    if len(seen := [image for image in images if image not in unseen]) < 2:
        raise InputError(f"{cameras}: fitting needs at least two images that are not held out")
    rng, origin = np.random.default_rng(seed), images[0].origin
    start = from_file(points, origin, count, rng) if points else from_images(seen, count, rng)
    splats = fit_splats(seen, *start, sh_degree, steps, rng, device)
    write_ply(out, replace(splats, means=splats.means + torch.tensor(origin)))
    return {name: psnr(splats, own) for name, own in (("seen", seen), ("unseen", unseen)) if own}


def fit_splats(
    images: list[PosedImage],
    points: Tensor,
    rgb: Tensor,
    sh_degree: int,
    steps: int,
    rng: np.random.Generator,
    device: torch.device,
) -> Gaussians:
    """Starts from round Gaussians at `points` [N, 3] with the colours `rgb`."""
    distance = distance_to_scene(images)
    weights = {
        name: value.to(device).requires_grad_()
        for name, value in _start(points, rgb, sh_degree, distance).items()
    }
    rates = _RATES | {"means": _RATES["means"] * distance}
    groups = [{"params": [weights[name]], "first_lr": rate} for name, rate in rates.items()]
    optimizer = torch.optim.Adam(groups, eps=1e-15, fused=True)
    eyes = torch.stack([image.camera.camera_to_world[:3, 3] for image in images]).to(device)
    gradients = torch.zeros(len(points), device=device)
    for step in track(range(steps), "Fitting"):
        for group in optimizer.param_groups:
            group["lr"] = group["first_lr"] * _FINAL_SHARE ** (step / steps)
        splats, image = _gaussians(weights), images[rng.integers(len(images))]
        # A changing backdrop makes what is opaque in an image opaque, and the rest clear.
        errors = _errors(splats, image, torch.from_numpy(rng.random(3, np.float32)).to(device))
        loss = (errors.square() + 1e-3).sqrt().mean() + _OPACITY_PENALTY * splats.opacities.mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        with torch.no_grad():
            weights["colours"].clamp_(min=_DARKEST)
            gradients += weights["means"].grad.norm(dim=1) * splats.scales.amax(1)  # type: ignore[union-attr]
            if (step + 1) % _RELOCATE_EVERY == 0 and step < _RELOCATE_UNTIL * steps:
                near = torch.cdist(weights["means"], eyes).amin(1) < _CLEARANCE * distance
                weights["logits"][near] = -10
                _relocate(weights, gradients, optimizer, rng)
                gradients.zero_()
    return _gaussians(weights).map(lambda tensor: tensor.detach().cpu())


@torch.no_grad()
def psnr(splats: Gaussians, images: list[PosedImage]) -> float:
    """The mean over the images, on white."""
    squares = [_errors(splats, image, torch.ones(3)).square().mean() for image in images]
    return -10 * torch.stack(squares).log10().mean().item()


def _errors(splats: Gaussians, image: PosedImage, backdrop: Tensor) -> Tensor:
    drawn, (rgb, alpha) = render(splats, image.camera), (image.rgba.to(backdrop) / 255).split(3, -1)
    return drawn.rgb - alpha * rgb + (alpha - drawn.alpha[..., None]) * backdrop


def _start(points: Tensor, rgb: Tensor, sh_degree: int, distance: float) -> dict[str, Tensor]:
    gaps = torch.tensor(KDTree(points).query(points, [4])[0]).float()
    return {
        "means": points.clone(),
        "quats": pad(torch.ones(len(points), 1), (0, 3)),
        "logs": (gaps / 2).clamp(1e-4 * distance, 0.1 * distance).log().repeat(1, 3),
        "logits": torch.full((len(points),), -2.0),
        "colours": harmonics.from_rgb(rgb),
        "bands": torch.zeros(len(points), (sh_degree + 1) ** 2 - 1, 3),
    }


def _gaussians(weights: dict[str, Tensor]) -> Gaussians:
    sh = torch.cat([weights["colours"], weights["bands"]], 1)
    return Gaussians(
        weights["means"], weights["quats"], weights["logs"].exp(), weights["logits"].sigmoid(), sh
    )


def _relocate(
    weights: dict[str, Tensor],
    gradients: Tensor,
    optimizer: torch.optim.Adam,
    rng: np.random.Generator,
) -> None:
    """Each faded Gaussian becomes half of one that the images have pulled hardest."""
    splats = _gaussians(weights)
    faded = splats.opacities < _FADED
    count = min(int(faded.sum()), int((~faded).sum()) // 3)
    spare, split = faded.nonzero()[:count, 0], gradients.masked_fill(faded, -1).topk(count).indices
    draws = torch.from_numpy(rng.standard_normal((count, 3), np.float32)).to(gradients.device)
    offsets = 0.6 * (splats[split].axes() @ (splats.scales[split] * draws)[..., None])[..., 0]
    weights["logs"][split] -= log(1.4)
    for values in weights.values():
        values[spare] = values[split]
        for moment in ("exp_avg", "exp_avg_sq"):
            optimizer.state[values][moment][spare] = optimizer.state[values][moment][split]
    weights["means"][spare] += offsets
    weights["means"][split] -= offsets

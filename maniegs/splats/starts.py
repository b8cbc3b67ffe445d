"""Where fitting starts from."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from maniegs.base.arrays import Array
from maniegs.gaussians import harmonics
from maniegs.gaussians.points import read_splats_or_points
from maniegs.splats.posed_images import PosedImage

_DEPTHS = np.geomspace(0.3, 4, 48)  # in distances to the scene
_COMPARED_VIEWS = 12


def distance_to_scene(images: list[PosedImage]) -> float:
    """From the cameras to where their lines of sight meet, and at least their own spread."""
    poses = torch.stack([image.camera.camera_to_world for image in images]).double()
    eyes, sights = poses[:, :3, 3], poses[:, :3, 2]
    across = torch.eye(3) - sights[:, :, None] * sights[:, None]
    offsets = eyes - eyes.mean(0)
    meeting = torch.linalg.pinv(across.sum(0), rtol=1e-3) @ (across @ offsets[..., None]).sum(0)
    ways = meeting[:, 0] - offsets
    return max(ways.norm(dim=1).median().item(), eyes.std(0).norm().item()) or 1.0


def from_file(
    path: Path, origin: Array, count: int, rng: np.random.Generator
) -> tuple[Tensor, Tensor]:
    """Points [count, 3] about `origin`, drawn from a file's Gaussians, and their colours."""
    splats = read_splats_or_points(path)
    splats = splats[splats.usable()]
    splats = splats.rows(np.resize(rng.permutation(len(splats)), count))
    splats = replace(splats, means=splats.means - torch.tensor(origin)).to(torch.float32)
    draws = splats.scales * torch.from_numpy(rng.standard_normal((count, 3), np.float32))
    return splats.means + (splats.axes() @ draws[..., None])[..., 0], harmonics.to_rgb(splats.sh)


def from_images(
    images: list[PosedImage], count: int, rng: np.random.Generator
) -> tuple[Tensor, Tensor]:
    """Points [count, 3] behind random pixels, each where the other images best agree with it."""
    depths = torch.tensor(distance_to_scene(images) * _DEPTHS).float()
    points, colours = [], []
    for image, share in zip(images, np.array_split(np.arange(count), len(images)), strict=True):
        camera, opaque = image.camera, image.rgba[..., 3].flatten().numpy() + 1e-3
        chosen = torch.from_numpy(rng.choice(len(opaque), len(share), p=opaque / opaque.sum()))
        pixels = torch.stack([chosen % camera.width, chosen // camera.width, 0 * chosen + 1], 1)
        rays = pixels.float() @ (camera.camera_to_world[:3, :3] @ camera.intrinsics.inverse()).T
        steps = depths * torch.from_numpy(rng.uniform(0.97, 1.03, (len(share), 1))).float()
        candidates = camera.camera_to_world[:3, 3] + steps[..., None] * rays[:, None]
        own = image.rgba.flatten(0, 1)[chosen] / 255
        others = [images[index] for index in rng.permutation(len(images))[:_COMPARED_VIEWS]]
        costs = sum(_disagreement(other, candidates, own) for other in others)
        costs = costs + 0.1 * torch.from_numpy(rng.random(steps.shape, np.float32))
        points.append(candidates[torch.arange(len(share)), costs.argmin(1)])
        colours.append(own[:, :3])
    return torch.cat(points), torch.cat(colours)


def _disagreement(image: PosedImage, points: Tensor, rgba: Tensor) -> Tensor:
    """[N, D] for points [N, D, 3]. It is capped, since a point may be hidden from this image."""
    camera, pose = image.camera, image.camera.camera_to_world
    seen = (points - pose[:3, 3]) @ pose[:3, :3] @ camera.intrinsics.T
    x, y = (seen[..., :2] / seen[..., 2:].clamp(min=1e-6)).round().long().unbind(-1)
    inside = (seen[..., 2] > 0) & (x >= 0) & (x < camera.width) & (y >= 0) & (y < camera.height)
    misses = (image.rgba[y * inside, x * inside] / 255 - rgba[:, None]).norm(dim=-1)
    # A cut-out object shows in every image, but a room does not.
    return torch.where(inside, misses.clamp(max=0.2), 0.05 if image.rgba[..., 3].all() else 0.15)

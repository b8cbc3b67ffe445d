"""The renderer's oracle: every Gaussian against every pixel, from the textbook formulas."""

import torch

from maniegs.gaussians.harmonics import basis


def render_densely(gaussians, camera, features):
    """Colour, depth, alpha and features of one scene."""
    world_to_camera = torch.linalg.inv(camera.camera_to_world)
    rotation, translation = world_to_camera[:3, :3], world_to_camera[:3, 3]
    (fx, _, cx), (_, fy, cy), _ = camera.intrinsics
    height, width = camera.height, camera.width
    pixels = torch.cartesian_prod(torch.arange(height), torch.arange(width)).flip(1).double()

    light = torch.ones(len(pixels), dtype=torch.float64)
    ended = torch.zeros(len(pixels), dtype=torch.bool)
    blended = torch.zeros(len(pixels), 5 + features.shape[1], dtype=torch.float64)
    points = gaussians.means @ rotation.T + translation
    for index in points[:, 2].argsort():
        x, y, z = points[index]
        if z <= 0.01:
            continue
        # gsplat puts pixel centres at +0.5, so its principal point is ours + 0.5.
        slope_x = (x / z).clamp((-0.15 * width - cx - 0.5) / fx, (1.15 * width - cx - 0.5) / fx)
        slope_y = (y / z).clamp((-0.15 * height - cy - 0.5) / fy, (1.15 * height - cy - 0.5) / fy)
        zero = torch.zeros_like(z)
        jacobian = torch.stack([fx, zero, -fx * slope_x, zero, fy, -fy * slope_y]).view(2, 3) / z
        axes = _matrix(gaussians.quats[index]) * gaussians.scales[index]
        spread = jacobian @ rotation @ axes
        covariance = spread @ spread.T + 0.3 * torch.eye(2, dtype=torch.float64)

        offsets = pixels - torch.stack([fx * x / z + cx, fy * y / z + cy])
        distances = (offsets @ torch.linalg.inv(covariance) * offsets).sum(1)
        alpha = (gaussians.opacities[index] * torch.exp(-distances / 2)).clamp(max=0.99)
        alpha = alpha * (alpha >= 1 / 255)
        ended = ended | (light * (1 - alpha) <= 1e-4)
        alpha = alpha * ~ended

        ray = gaussians.means[index] - camera.camera_to_world[:3, 3]
        sh = gaussians.sh[index]
        colour = (basis(ray / ray.norm(), 3)[: len(sh)] @ sh + 0.5).clamp(min=0)
        values = torch.cat([colour, torch.stack([z, zero + 1]), features[index]])
        blended = blended + (light * alpha)[:, None] * values
        light = light * (1 - alpha)

    blended = blended.view(height, width, -1)
    alpha = blended[..., 4]
    return blended[..., :3], blended[..., 3] / alpha.clamp(min=1e-9), alpha, blended[..., 5:]


def _matrix(quat):
    w, *vector = quat / quat.norm()
    x, y, z = vector
    cross = torch.stack([0 * w, -z, y, z, 0 * w, -x, -y, x, 0 * w]).view(3, 3)
    return torch.eye(3, dtype=torch.float64) + 2 * w * cross + 2 * cross @ cross

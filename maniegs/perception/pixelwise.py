"""The perception of checkpoints before format 5, whose actions must not change.

It keeps every pixel as it is, and takes the table to be exactly where the settings say.
"""

import numpy as np
import torch

from maniegs.base.arrays import Array
from maniegs.data.observation import Observation, View
from maniegs.gaussians.rgbd import pixel_gaussians
from maniegs.geometry.depth import unproject
from maniegs.geometry.poses import transform_points
from maniegs.perception.base_frame import camera_in_base
from maniegs.perception.frame import Cloud
from maniegs.perception.parts import LabelledView, Part
from maniegs.perception.perception import COLOUR_METRES, Perception, shuffled

_TEXTURE_SIGMAS = 4.0
_MAD_TO_SIGMA = 1.4826
_ONE_SIGMA_BELOW = 0.1587  # of a normal distribution
_NEAR_TABLE = 0.03  # metres


class PixelwisePerception(Perception):
    def label(self, view: View, observation: Observation) -> LabelledView:
        config, camera = self.config, camera_in_base(view, observation)
        in_camera = unproject(view["depth"], view["intrinsics"])
        points = transform_points(camera.camera_to_world.numpy(), in_camera.reshape(-1, 3))
        parts = np.where(np.isnan(points[:, 0]), Part.NO_READING, Part.SURROUNDINGS).astype("u1")

        assert config.table_height is not None
        inside = config.workspace.holds(points)
        noise = _table_noise(points[inside, 2] - config.table_height)
        margin = max(config.table_margin, config.table_sigmas * noise)
        raised = points[:, 2] > config.table_height + margin
        parts[inside & raised] = Part.OBJECT
        flat = np.flatnonzero(inside & ~raised)
        colours = view["rgb"].reshape(-1, 3)[flat] / 255
        parts[flat[_stands_out(colours, config.table_contrast)]] = Part.OBJECT

        near = np.flatnonzero(raised | (parts == Part.OBJECT))
        arm, hand = self.robot_points(points[near], observation)
        parts[near[arm]] = Part.ARM
        parts[near[hand & raised[near]]] = Part.HAND
        return LabelledView(view["rgb"], in_camera, camera, parts.reshape(view["depth"].shape))

    def _gaussians(
        self, views: list[LabelledView], observation: Observation
    ) -> tuple[Cloud, Array]:
        poses = [observation["cameras"][name]["camera_to_world"] for name in self.config.cameras]
        world_to_first = np.linalg.inv(np.array(poses[0], dtype=np.float64))
        clouds, keys = [], []
        for view, pose in zip(views, poses, strict=True):
            parts, pixels = view.parts.ravel(), shuffled(view.parts.size)
            pixels = pixels[self.modelled(parts[pixels])]
            gaussians = pixel_gaussians(view.rgb, view.points, view.camera, pixels)
            clouds.append(Cloud(gaussians, torch.from_numpy(parts[pixels])))
            objects = pixels[parts[pixels] == Part.OBJECT]
            points = transform_points(world_to_first @ pose, view.points.reshape(-1, 3)[objects])
            keys.append(np.hstack([points, view.rgb.reshape(-1, 3)[objects] / 255 * COLOUR_METRES]))
        return Cloud.concatenate(clouds), np.concatenate(keys)


def _table_noise(heights: Array) -> float:
    """The spread of the table's measured height, from its lower side: objects only lie above."""
    near = heights[np.abs(heights) < _NEAR_TABLE]
    if not len(near):
        return 0.0
    low, middle = np.quantile(near, [_ONE_SIGMA_BELOW, 0.5])
    return float(min(middle, 0) - low)


def _stands_out(colours: Array, contrast: float) -> Array:
    """Which colours at table height are not the table's, which most of them are taken to be.

    Grain and shading mostly change the brightness, so its allowance grows with their spread.
    """
    if not len(colours):
        return np.zeros(0, dtype=bool)
    deviations = colours - np.median(colours, axis=0)
    brightness = deviations.mean(-1)
    spread = _MAD_TO_SIGMA * np.median(np.abs(brightness))
    tint = np.linalg.norm(deviations - brightness[:, None], axis=-1)
    return (tint > contrast) | (np.abs(brightness) > contrast + _TEXTURE_SIGMAS * spread)

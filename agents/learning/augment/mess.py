"""A recorded observation as a real room and a cheap camera would have given it.

Perception sees it like any other, so the policy learns to live with what perception leaves.
"""

from dataclasses import replace

import numpy as np
import torch

from agents.language.colour_words import named_colours
from maniegs.base.arrays import Array
from maniegs.data.observation import Observation
from maniegs.disturbances.clutter import scattered_solids
from maniegs.disturbances.colours import mottled_cloth, relit
from maniegs.disturbances.mess import Mess
from maniegs.gaussians import harmonics
from maniegs.geometry.poses import transform_points
from maniegs.perception.frame import PatchScene
from maniegs.perception.parts import LabelledView, Part
from maniegs.perception.perception import Perception

_MAX_SOLIDS, _SPOTS = 6, 400  # each spot that they may stand on costs a search
_ON_TABLE = 0.01  # metres


def messy(
    observation: Observation,
    views: list[LabelledView],
    path: Array,
    perception: Perception,
    rng: np.random.Generator,
) -> Observation:
    """`views` are the observation's own. No clutter stands on the gripper's `path` [N, 3]."""

    def perhaps(chance: float, low: float, high: float) -> float:
        return rng.uniform(low, high) if rng.random() < chance else 0.0

    points = [transform_points(view.pose, view.points) for view in views]
    tables = [bare_table(view, perception) for view in views]
    spots, workspace = points[0][tables[0]], perception.config.workspace
    spots = spots[rng.permutation(np.flatnonzero(workspace.holds(spots)))[:_SPOTS]]
    taken = np.concatenate([path, points[0][views[0].parts >= Part.ARM]])
    named = np.reshape(named_colours(observation["instruction"]), (-1, 3))
    room = Mess(
        cloth=mottled_cloth(rng) if rng.random() < 0.4 else None,
        solids=scattered_solids(int(perhaps(0.8, 1, _MAX_SOLIDS + 1)), spots, taken, named, rng),
        dim=perhaps(0.4, 0, 0.6),
        warmth=perhaps(0.4, -1, 1),
        noise=perhaps(0.5, 0.3, 1.5),
    )
    cameras = {}
    for name, view, table in zip(perception.config.cameras, views, tables, strict=True):
        # Larger errors of height and tilt than these are corrected from the table.
        own = replace(
            room, shift=rng.normal(0, 0.002, 3).tolist(), turn_deg=rng.normal(0, 0.1, 3).tolist()
        )
        seen = observation["cameras"][name] | {
            "rgb": view.rgb,
            "depth": view.points[..., 2],
            "intrinsics": view.camera.intrinsics.numpy(),
        }
        cameras[name] = own.applied(seen, table, view.pose, rng)
    return observation | {"cameras": cameras}


def bare_table(view: LabelledView, perception: Perception) -> Array:
    """The pixels [H, W] that are as high as most of those in the workspace that show no object."""
    points = transform_points(view.pose, view.points)
    empty = view.parts == Part.SURROUNDINGS
    heights = points[empty][perception.config.workspace.holds(points[empty]), 2]
    return empty & (
        np.abs(points[..., 2] - (np.median(heights) if len(heights) else np.inf)) < _ON_TABLE
    )


def in_other_light(scene: PatchScene, rng: np.random.Generator) -> PatchScene:
    """White balance leaves some of a light's colour, and real paint is paler than a simulator's."""
    gains = rng.uniform(0.8, 1.05) * rng.uniform(0.92, 1.08, 3)
    rgb = relit(harmonics.to_rgb(scene.patches.sh).numpy(), gains, max(0, rng.uniform(-0.2, 0.55)))
    sh = harmonics.from_rgb(torch.from_numpy(rgb).float()).view_as(scene.patches.sh)
    return replace(scene, patches=replace(scene.patches, sh=sh))

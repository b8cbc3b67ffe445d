"""What a real rig does to a recorded view. The right action stays the recorded one."""

from collections.abc import Callable

import numpy as np
from scipy.spatial.transform import Rotation

from envs.tabletop.sensor import sensed
from maniegs.data.observation import View
from maniegs.geometry.poses import rigid_matrix

Rng = np.random.Generator


def noisy_depth(view: View, rng: Rng) -> View:
    return view | {"depth": sensed(view["depth"], rng.uniform(0.5, 2), rng)}


def hidden_part(view: View, rng: Rng) -> View:
    """A square with 40 % of the image's side gives no depth, somewhere over the table."""
    depth, side = view["depth"].copy(), int(0.4 * len(view["depth"]))
    top, left = rng.integers(len(depth) // 3, len(depth) - side), rng.integers(len(depth) - side)
    depth[top : top + side, left : left + side] = 0
    return view | {"depth": depth}


def miscalibrated(view: View, rng: Rng) -> View:
    turn = Rotation.from_rotvec(rng.normal(0, 0.5, 3), degrees=True).as_matrix()
    error = rigid_matrix(turn, rng.normal(0, 0.005, 3))
    return view | {"camera_to_world": view["camera_to_world"] @ error}


def other_light(view: View, rng: Rng) -> View:
    warmth = rng.uniform(-0.15, 0.15)
    gains = rng.uniform(0.6, 1.1) * np.array([1 + warmth, 1, 1 - warmth])
    rgb = view["rgb"] * gains + rng.normal(0, 4, view["rgb"].shape)
    return view | {"rgb": rgb.clip(0, 255).astype(np.uint8)}


def swapped_channels(view: View, rng: Rng) -> View:
    return view | {"rgb": view["rgb"][..., ::-1].copy()}


DISTURBANCES: list[Callable[[View, Rng], View]] = [
    noisy_depth,
    hidden_part,
    miscalibrated,
    other_light,
    swapped_channels,
]

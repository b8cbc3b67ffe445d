"""DP3's camera: Meta-World's `corner2`, moved closer, and here turned the right way up."""

import mujoco
import numpy as np

from envs.offscreen import render
from maniegs.data.observation import View

NAME, IMAGE_SIZE = "corner2", 128

_POSITION = (0.6, 0.295, 0.8)


class Camera:
    def __init__(self, model: mujoco.MjModel) -> None:
        model.cam(NAME).pos, self._model = _POSITION, model

    def capture(self, data: mujoco.MjData) -> View:
        view = render(self._model, data, NAME, (IMAGE_SIZE, IMAGE_SIZE))
        return view | {
            "rgb": view["rgb"][::-1, ::-1].copy(),
            "depth": view["depth"][::-1, ::-1].copy(),
            "camera_to_world": view["camera_to_world"] @ np.diag([-1, -1, 1, 1]),
        }

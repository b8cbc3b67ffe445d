"""DP3's camera: Meta-World's `corner2`, moved closer, and here turned the right way up."""

import sys
import threading
from importlib import import_module
from typing import Any

import mujoco
import numpy as np

from maniegs.base.errors import InputError
from maniegs.data.observation import View
from maniegs.geometry.poses import rigid_matrix

NAME, IMAGE_SIZE = "corner2", 128

_POSITION = (0.6, 0.295, 0.8)
_FARTHEST = 5.0  # metres
_MOST_GEOMS = 1000


class _Canvas(threading.local):
    """One for each thread. Were it a camera's own, the garbage collector would free its meshes
    in whichever OpenGL context is current, and so cut holes in another camera's."""

    _gl: Any = None
    _model: mujoco.MjModel | None = None

    def context_for(self, model: mujoco.MjModel) -> mujoco.MjrContext:
        if self._gl is None:
            try:
                library = import_module("mujoco.egl" if sys.platform == "linux" else "mujoco")
                self._gl = library.GLContext(IMAGE_SIZE, IMAGE_SIZE)
            except Exception as fault:
                raise InputError(
                    f"Meta-World cannot draw: {fault}. On Debian, install libegl1 and "
                    "libgl1-mesa-dri"
                ) from fault
        self._gl.make_current()
        if model is not self._model:
            self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50)
            mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
            self._model = model
        return self._context


_CANVAS = _Canvas()


class Camera:
    def __init__(self, model: mujoco.MjModel) -> None:
        model.cam(NAME).pos = _POSITION
        model.vis.quality.offsamples = 0  # which would blend depths across an edge
        self._model, self._scene = model, mujoco.MjvScene(model, _MOST_GEOMS)
        for effect in (mujoco.mjtRndFlag.mjRND_SHADOW, mujoco.mjtRndFlag.mjRND_REFLECTION):
            self._scene.flags[effect] = False
        self._eye = mujoco.MjvCamera()
        self._eye.type, self._eye.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, model.cam(NAME).id

    def capture(self, data: mujoco.MjData) -> View:
        model, side = self._model, IMAGE_SIZE
        everything, window = mujoco.mjtCatBit.mjCAT_ALL, mujoco.MjrRect(0, 0, side, side)
        mujoco.mjv_updateScene(
            model, data, mujoco.MjvOption(), None, self._eye, everything, self._scene
        )
        rgb, buffer = np.empty((side, side, 3), np.uint8), np.empty((side, side), np.float32)
        context = _CANVAS.context_for(model)
        mujoco.mjr_render(window, self._scene, context)
        mujoco.mjr_readPixels(rgb, buffer, window, context)

        near, far = model.stat.extent * np.array([model.vis.map.znear, model.vis.map.zfar])
        depth = near / (1 - buffer * (1 - near / far))
        focal = side / 2 / np.tan(np.radians(model.cam(NAME).fovy[0]) / 2)
        middle, eye = (side - 1) / 2, data.cam(NAME)
        # OpenGL's rows run upwards, so reversing the columns makes it a half turn.
        return View(
            rgb=rgb[:, ::-1].copy(),
            depth=np.where(depth < _FARTHEST, depth, 0)[:, ::-1].astype(np.float32),
            intrinsics=np.array([[focal, 0, middle], [0, focal, middle], [0, 0, 1]]),
            camera_to_world=rigid_matrix(eye.xmat.reshape(3, 3) * [-1, 1, -1], eye.xpos),
        )

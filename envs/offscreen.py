"""Drawing a MuJoCo camera's colour and depth with OpenGL, and no window."""

import sys
import threading
from importlib import import_module
from typing import Any

import mujoco
import numpy as np

from maniegs.base.errors import InputError
from maniegs.data.observation import View
from maniegs.geometry.poses import rigid_matrix

_FARTHEST = 5.0  # metres
_MOST_GEOMS, _CONTEXT_SIDE = 1000, 128


class _Canvas(threading.local):
    """One for each thread. Were it a camera's own, the garbage collector would free its meshes
    in whichever OpenGL context is current, and so cut holes in another camera's."""

    _gl: Any = None
    _model: mujoco.MjModel | None = None

    def ready_for(self, model: mujoco.MjModel) -> tuple[mujoco.MjrContext, mujoco.MjvScene]:
        if self._gl is None:
            try:
                library = import_module("mujoco.egl" if sys.platform == "linux" else "mujoco")
                self._gl = library.GLContext(_CONTEXT_SIDE, _CONTEXT_SIDE)
            except Exception as fault:
                raise InputError(
                    f"MuJoCo cannot draw: {fault}. On Debian, install libegl1 and libgl1-mesa-dri"
                ) from fault
        self._gl.make_current()
        if model is not self._model:
            model.vis.quality.offsamples = 0  # which would blend depths across an edge
            if self._model is not None:
                self._context.free()
            self._context: Any = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50)
            mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
            self._model, self._scene = model, mujoco.MjvScene(model, _MOST_GEOMS)
            for effect in (mujoco.mjtRndFlag.mjRND_SHADOW, mujoco.mjtRndFlag.mjRND_REFLECTION):
                self._scene.flags[effect] = False
        return self._context, self._scene


_CANVAS = _Canvas()


def render(model: mujoco.MjModel, data: mujoco.MjData, camera: str, size: tuple[int, int]) -> View:
    context, scene = _CANVAS.ready_for(model)
    eye, (height, width) = mujoco.MjvCamera(), size
    eye.type, eye.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, model.cam(camera).id
    everything, window = mujoco.mjtCatBit.mjCAT_ALL, mujoco.MjrRect(0, 0, width, height)
    mujoco.mjv_updateScene(model, data, mujoco.MjvOption(), None, eye, everything, scene)
    rgb, buffer = np.empty((*size, 3), np.uint8), np.empty(size, np.float32)
    mujoco.mjr_render(window, scene, context)
    mujoco.mjr_readPixels(rgb, buffer, window, context)

    near, far = model.stat.extent * np.array([model.vis.map.znear, model.vis.map.zfar])
    depth = near / (1 - buffer * (1 - near / far))
    focal, pose = height / 2 / np.tan(np.radians(model.cam(camera).fovy[0]) / 2), data.cam(camera)
    return View(  # OpenGL's rows run upwards
        rgb=rgb[::-1].copy(),
        depth=np.where(depth < _FARTHEST, depth, 0)[::-1].astype(np.float32),
        intrinsics=np.array([[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]]),
        camera_to_world=rigid_matrix(pose.xmat.reshape(3, 3) * [1, -1, -1], pose.xpos),
    )

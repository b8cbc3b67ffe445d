"""RLBench's cameras and ours, rendered only when asked."""

from collections.abc import Sequence

import numpy as np
from pyrep.const import RenderMode
from pyrep.objects import VisionSensor
from rlbench.observation_config import CameraConfig, ObservationConfig
from scipy.spatial.transform import Rotation

from envs.rlbench.protocol import SENSORS, extra_cameras
from maniegs.base.arrays import Array
from maniegs.data.observation import View
from maniegs.data.rlbench.views import converted_view
from maniegs.geometry.poses import rigid_matrix

_WORKSPACE_CENTRE = np.array([0.25, 0, 0])
_VIDEO_SIZE = 256


def observation_config(image_size: int) -> ObservationConfig:
    """All of the state. Asking for a point cloud alone keeps a camera, but never renders it."""
    idle = CameraConfig(
        rgb=False,
        depth=False,
        mask=False,
        point_cloud=True,
        image_size=(image_size, image_size),
        render_mode=RenderMode.OPENGL,
    )
    cameras = {f"{name}_camera": idle for name in SENSORS}
    return ObservationConfig(**cameras, gripper_joint_positions=True, joint_forces=False)


class Cameras:
    def __init__(self, names: Sequence[str], image_size: int) -> None:
        self._sensors = {name: VisionSensor(SENSORS[name]) for name in names}
        self._image_size = image_size
        self._front = VisionSensor(SENSORS["front"])
        # Made whether it is used or not, so that videos and extra views cannot change a scene.
        self._spare = VisionSensor.create(
            [image_size, image_size],
            explicit_handling=True,
            near_clipping_plane=self._front.get_near_clipping_plane(),
            far_clipping_plane=self._front.get_far_clipping_plane(),
            view_angle=self._front.get_perspective_angle(),
            render_mode=RenderMode.OPENGL,
        )

    def views(self, extra: int = 0) -> dict[str, View]:
        views = {name: _capture(sensor) for name, sensor in self._sensors.items()}
        for name, degrees in extra_cameras(extra).items():
            views[name] = self._orbited(degrees, self._image_size)
        return views

    def video_frame(self) -> Array:
        return self._orbited(0, _VIDEO_SIZE)["rgb"]

    def _orbited(self, degrees: float, size: int) -> View:
        """From the front camera's pose, turned about the workspace."""
        turn = Rotation.from_euler("z", degrees, degrees=True).as_matrix()
        swing = rigid_matrix(turn, _WORKSPACE_CENTRE - turn @ _WORKSPACE_CENTRE)
        self._spare.set_matrix(swing @ self._front.get_matrix())
        if self._spare.get_resolution() != [size, size]:
            self._spare.set_resolution([size, size])
        return _capture(self._spare)


def _capture(sensor: VisionSensor) -> View:
    sensor.handle_explicitly()
    return converted_view(
        rgb=(sensor.capture_rgb() * 255).astype(np.uint8),  # truncated, as in RLBench's recordings
        share=sensor.capture_depth(),
        intrinsics=sensor.get_intrinsic_matrix(),
        extrinsics=sensor.get_matrix(),
        near=sensor.get_near_clipping_plane(),
        far=sensor.get_far_clipping_plane(),
    )

"""Moving the cameras, spoiling their depth and turning the scene, to test a policy's robustness."""

from dataclasses import asdict
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from envs.tabletop.cameras import CAMERAS, RayCamera
from envs.tabletop.options import TabletopOptions
from envs.tabletop.task import MIDDLE, Placement, yaw
from maniegs.base.arrays import Array
from maniegs.geometry.poses import rigid_matrix


class Disturbance(TabletopOptions):
    def settings(self) -> dict[str, Any]:
        """The fields that are not zero, as JSON holds them."""
        values = {name: np.array(value, dtype=float) for name, value in asdict(self).items()}
        return {name: value.tolist() for name, value in values.items() if value.any()}

    def departures(self) -> list[str]:
        return [
            f"{name}={','.join(f'{number:g}' for number in np.ravel(value))}"
            for name, value in self.settings().items()
        ]

    def camera(self, name: str) -> RayCamera:
        orbit = _about_middle(self.camera_orbit)
        in_world = rigid_matrix(orbit.turn.as_matrix(), orbit.position + self.camera_shift)
        aim = Rotation.from_euler("XZ", [-self.camera_tilt, self.camera_roll], degrees=True)
        in_place = rigid_matrix(aim.as_matrix(), np.zeros(3))
        return RayCamera(in_world @ CAMERAS[name].camera_to_world @ in_place)

    @property
    def frame(self) -> Placement:
        """The frame in which a task's layout stands."""
        return _about_middle(self.scene_yaw)

    def action(self, action: Array) -> Array:
        """An action for the layout, turned along with it."""
        if not self.scene_yaw:
            return action  # to the last bit, as a seed must repeat its episode
        rotation = self.frame.turn * Rotation.from_quat(action[3:7])
        return np.concatenate([self.frame.point(*action[:3]), rotation.as_quat(), action[7:]])


def _about_middle(degrees: float) -> Placement:
    turn = yaw(degrees)
    return Placement(MIDDLE - turn.apply(MIDDLE), turn)

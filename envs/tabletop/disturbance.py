"""Moving the cameras, spoiling their depth and turning the scene, to test a policy's robustness."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from envs.tabletop.cameras import CAMERAS, RayCamera
from envs.tabletop.task import MIDDLE, Placement, yaw
from maniegs.errors import InputError
from maniegs.geometry.poses import Array, rigid_matrix

_RANGES: dict[str, tuple[tuple[int, ...], float, float, str]] = {
    "camera_shift": ((3,), -0.5, 0.5, "three lengths in metres"),  # cameras stay above the table
    "depth_noise": ((), 0, 10, "a multiple of a Kinect's noise"),
}


@dataclass(frozen=True)
class Disturbance:
    """Angles are degrees. Turns about the vertical are anticlockwise as seen from above."""

    camera_tilt: float = 0  # each camera looks so much further down
    camera_roll: float = 0  # and turns clockwise about its line of sight
    camera_orbit: float = 0  # and goes round the vertical through the scene's middle
    camera_shift: Sequence[float] = (0, 0, 0)  # and then moves, by metres in the world
    scene_yaw: float = 0  # objects and gripper turn about that vertical; the base does not
    depth_noise: float = 0  # 1 gives a Kinect's noise and holes

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            shape, low, high, what = _RANGES.get(name, ((), -360, 360, "an angle in degrees"))
            given = np.asarray(value)
            if (
                given.shape != shape
                or given.dtype.kind not in "iuf"
                or not ((low <= given) & (given <= high)).all()
            ):
                raise InputError(f"{name} must be {what} from {low} to {high}, not {value!r}")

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

"""Noticing a camera that has frozen, or has been knocked."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from maniegs.base.arrays import Array
from maniegs.calibration.fitting import Shot
from maniegs.calibration.solving import displacement
from maniegs.control.stopping import Stop
from maniegs.data.observation import Observation
from maniegs.demos.importing.state import Setup
from maniegs.geometry.poses import pose_to_matrix

_FROZEN_SECONDS = 0.13
_KNOCKED = 0.01  # metres


class FrozenImages:
    """A real sensor's noise makes each image differ from the last."""

    def __init__(self, period: float) -> None:
        self._most = max(2, round(_FROZEN_SECONDS / period))
        self._last, self._repeats = dict[str, bytes](), Counter[str]()

    def check(self, images: Mapping[str, Array]) -> None:
        for name, image in images.items():
            sample = image[::3, ::3].tobytes()
            self._repeats[name] = (self._repeats[name] + 1) * (sample == self._last.get(name))
            self._last[name] = sample
            if self._repeats[name] >= self._most:
                raise Stop("stale_reading", f"{name} is frozen: its image stays exactly the same")


def check_camera_poses(observation: Observation, setup: Setup) -> None:
    """By where each sees the arm. It cannot tell without the arm's URDF, or with the arm hidden."""
    if not (setup.arm and "joint_positions" in observation):
        return
    links = setup.arm.frames(observation["joint_positions"])[1:]
    to_base = np.linalg.inv(pose_to_matrix(observation["base_pose"]))
    for name, view in observation["cameras"].items():
        shot = Shot(0, view["rgb"], view["depth"], view["intrinsics"], np.eye(4), links)
        if (
            metres := displacement(shot, setup.surfaces, to_base @ view["camera_to_world"])
        ) > _KNOCKED:
            raise Stop(
                "camera_moved",
                f"camera '{name}' sees the arm {1000 * metres:.0f} mm from its place, so it has "
                "been knocked. Record the arm moving, and run `maniegs calibrate` on that",
            )

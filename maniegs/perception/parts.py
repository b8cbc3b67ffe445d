"""A camera's image as points, each labelled with what it shows."""

from dataclasses import dataclass
from enum import IntEnum

from maniegs.base.arrays import Array
from maniegs.geometry.camera import Camera


class Part(IntEnum):
    """`HAND` and `OBJECT` are the foreground, which the world model is judged on."""

    NO_READING = 0
    SURROUNDINGS = 1  # the table, and all outside the workspace
    ARM = 2
    HAND = 3
    OBJECT = 4


@dataclass(frozen=True, eq=False)
class LabelledView:
    rgb: Array  # uint8 [H, W, 3]
    points: Array  # [H, W, 3], in the camera's frame; NaN where there is no reading
    camera: Camera  # in the base's frame
    parts: Array  # [H, W], a `Part` each
    noise: float  # of its depth, in metres, as the table shows it

    @property
    def pose(self) -> Array:
        """From the camera's frame to the base's, [4, 4]."""
        return self.camera.camera_to_world.numpy()

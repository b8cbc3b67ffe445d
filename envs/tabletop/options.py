"""The tabletop's options. Turns about the vertical are anticlockwise as seen from above."""

from dataclasses import dataclass

from envs.options import Options, option


@dataclass(frozen=True)
class TabletopOptions(Options):
    camera_tilt: float = option(0, "cameras look down by so many degrees", -360, 360)
    camera_roll: float = option(0, "they turn clockwise about their line of sight", -360, 360)
    camera_orbit: float = option(0, "they go round the scene's middle", -360, 360)
    camera_shift: tuple[float, float, float] = option((0, 0, 0), "they move, in metres", -0.5, 0.5)
    scene_yaw: float = option(0, "objects and gripper turn by so many degrees", -360, 360)
    depth_noise: float = option(0, "1 gives a Kinect's noise and holes", 0, 10, only="eval")

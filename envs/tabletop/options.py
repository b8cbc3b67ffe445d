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
    stereo_noise: float = option(
        0, "1 gives a RealSense's noise and flying pixels", 0, 10, only="eval"
    )
    dim: float = option(0, "the share of the light that is lost", 0, 0.95, only="eval")
    warmth: float = option(
        0, "the light's colour, from -1 (blue) to 1 (a bulb's)", -1, 1, only="eval"
    )
    fade: float = option(0, "the share of the way by which colours go to grey", 0, 1, only="eval")
    cloth: float = option(0, "a checked cloth, with squares of so many metres", 0, 1, only="eval")
    clutter: int = option(0, "so many objects that no task names", 0, 20, only="eval")
    height_error: float = option(
        0, "cameras are believed so many metres higher", -0.5, 0.5, only="eval"
    )
    tilt_error: float = option(
        0, "they are believed so many degrees further down", -45, 45, only="eval"
    )
    upset: bool = option(
        False, "once, the thing at hand is moved or knocked from it", 0, 1, only="eval"
    )
    enlarge: bool = option(False, "images are enlarged to 640x480", 0, 1, only="eval")

"""The simulators that `collect` and `eval` can name."""

from typing import Any

from envs.simulator import Simulator
from maniegs.errors import InputError, unknown_name

NAMES = ("tabletop", "rlbench")

_TABLETOP_OPTIONS = (
    "camera_tilt",
    "camera_roll",
    "camera_orbit",
    "camera_shift",
    "scene_yaw",
    "depth_noise",
)


def find_simulator(name: str, **options: Any) -> Simulator:
    """Each of `options` belongs to one simulator. Those that are None keep their default."""
    if name not in NAMES:
        raise unknown_name("environment", name, NAMES)
    given = {key: value for key, value in options.items() if value is not None}
    for key in given:
        if (owner := "tabletop" if key in _TABLETOP_OPTIONS else "rlbench") != name:
            raise InputError(f"--{key.replace('_', '-')} applies only to --env {owner}")
    if name == "rlbench":
        from envs.rlbench.simulator import RLBench

        return RLBench(**given)
    from envs.tabletop.simulator import Tabletop

    return Tabletop(**given)

"""ManiGaussian's evaluation protocol, and how a run departs from it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from math import inf

from envs.options import Options, option
from maniegs.reporting.published import TASKS

CAMERAS = ("front",)
EPISODES = 25

SENSORS = {
    "front": "cam_front",
    "left_shoulder": "cam_over_shoulder_left",
    "right_shoulder": "cam_over_shoulder_right",
    "overhead": "cam_overhead",
    "wrist": "cam_wrist",
}
_MAX_ORBIT_DEG = 60  # degrees to either side of the front camera, as in ManiGaussian's extra views


def extra_cameras(count: int) -> dict[str, float]:
    """Names and angles of views spread around the front camera, which takes the middle place."""
    angles = [_MAX_ORBIT_DEG * (2 * place / max(count, 1) - 1) for place in range(count + 1)]
    del angles[count // 2]
    return {f"extra_{number:02}": angle for number, angle in enumerate(angles)}


@dataclass(frozen=True)
class Protocol(Options):
    max_steps: int = option(25, "actions an episode", 1, inf, only="eval")
    image_size: int = option(128, "pixels a side", 16, 4096)
    # The stock gripper takes its width on the jar's lid for open, and so never lets go of it.
    first_variation: bool = option(False, "only each task's first variation", 0, 1)
    release_fix: bool = option(False, "let go on every command to open", 0, 1, only="eval")

    def departures(self, cameras: Sequence[str], episodes: dict[str, int]) -> list[str]:
        stock = asdict(Protocol())
        found = [
            name if value is True else f"{name}={value}"
            for name, value in asdict(self).items()
            if value != stock[name]
        ]
        if tuple(cameras) != CAMERAS:
            found.append(f"cameras={','.join(cameras)}")
        if (counts := set(episodes.values())) != {EPISODES}:
            found.append(f"episodes={','.join(map(str, sorted(counts)))}")
        if others := episodes.keys() - set(TASKS):
            found.append(f"other_tasks={','.join(sorted(others))}")
        if present := len(episodes.keys() & set(TASKS)) % len(TASKS):
            found.append(f"tasks={present}/{len(TASKS)}")
        return found

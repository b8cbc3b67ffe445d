"""python -m benchmarks.splat_fit OUT: photographs of a tabletop scene, for `splat fit OUT`."""

import sys
from pathlib import Path

import numpy as np
from PIL import Image

from envs.tabletop.env import TabletopEnv
from maniegs.base.files import write_json

_VIEWS = 48


def photograph(out: Path) -> None:
    """From all around, at heights that vary."""
    out.mkdir(parents=True)
    frames = []
    for number in range(_VIEWS):
        rise = 0.15 * np.sin(2.4 * number)
        options = {"camera_orbit": 360 * number / _VIEWS, "camera_shift": (0, 0, rise)}
        with TabletopEnv(
            "sweep_to_dustpan_of_size", ["front"], camera_tilt=45 * rise, **options
        ) as env:
            view = env.reset(seed=0)[0]["cameras"]["front"]
        Image.fromarray(view["rgb"]).save(out / f"{number}.png")
        pose = view["camera_to_world"] * [1, -1, -1, 1]
        frames.append({"file_path": f"{number}.png", "transform_matrix": pose.tolist()})
    (focal, _, x), (_, _, y), _ = view["intrinsics"].tolist()
    write_json(
        out / "transforms.json", {"fl_x": focal, "cx": x + 0.5, "cy": y + 0.5, "frames": frames}
    )


if __name__ == "__main__":
    photograph(Path(sys.argv[1]))

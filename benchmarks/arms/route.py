"""A new user's way from a folder of demos to a running robot, by the commands alone."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import yaml
from scipy.spatial.transform import Rotation

from benchmarks.arms.cell import Cell
from maniegs.base.arrays import Array
from maniegs.geometry.poses import matrix_to_pose, pose_to_matrix


def maniegs(folder: Path, *arguments: object) -> None:
    subprocess.run(
        [sys.executable, "-m", "run_agent", *map(str, arguments)], cwd=folder, check=True
    )


def write_rig(cell: Cell, urdf: Path, folder: Path, mount: str = "world") -> int:
    """Fills in the draft for `folder/demos`. Returns how many values that took."""
    maniegs(folder, "import", "demos", "--urdf", urdf.resolve())
    answers = {
        "angle_unit": "deg",
        "calibration": "null",
        "closed": 0,
        "open": 100,
        "depth_unit": "mm",
        "intrinsics": cell.intrinsics,
        "mounted_on": mount,
        "colour": "null",
    }
    if cell.hand.tool is None:  # a bare flange
        answers |= {"width": 0.08, "values": 0}
    draft = (folder / "rig.yaml").read_text()
    draft = draft.replace("tool:\n  values: ???", "tool:\n  values: [0, 0, 0, 0, 0, 0]")
    rig, count = re.subn(r"(\w+): \?\?\?", lambda key: f"{key[1]}: {answers[key[1]]}", draft)
    (folder / "rig.yaml").write_text(rig)
    return count


def misplace(
    rig: Path, truth: Array, metres: float, degrees: float, rng: np.random.Generator
) -> None:
    """Gives the camera a guess that is exactly so far off."""
    shift, axis = (each / np.linalg.norm(each) for each in rng.normal(size=(2, 3)))
    guess = truth.copy()
    guess[:3, 3] += metres * shift
    guess[:3, :3] = Rotation.from_rotvec(degrees * axis, degrees=True).as_matrix() @ truth[:3, :3]
    content = yaml.safe_load(rig.read_text())
    content["cameras"][0]["pose"] = {"values": matrix_to_pose(guess).tolist(), "format": "xyz_xyzw"}
    rig.write_text(yaml.safe_dump(content))


def camera_in(rig: Path) -> Array:
    return pose_to_matrix(np.array(yaml.safe_load(rig.read_text())["cameras"][0]["pose"]["values"]))

"""Whether a camera sees the table where the settings and the gripper have it."""

import numpy as np

from maniegs.base.arrays import Array
from maniegs.perception.checks.conflict import Conflict, Verdicts
from maniegs.perception.checks.sight import Sight, expected_height
from maniegs.perception.config import SceneConfig
from maniegs.perception.table import LARGE, WRIST

_CALIBRATION = "check its camera_to_world, its intrinsics and the unit of its depth"
_UNDER = 0.06  # metres


def table_verdicts(sight: Sight, hand: Array, config: SceneConfig | None) -> Verdicts:
    """`hand` [2, 3] is the place of the fingertips, and the middle of the hand."""
    table, height = sight.table, expected_height(config)
    to_tip = hand[0] - sight.eye
    # A wrist camera may well be up against a wall, see an object alone, or look out into the room.
    on_wrist = bool(np.linalg.norm(to_tip) < WRIST and to_tip @ sight.pose[:3, 2] > 0)
    if np.nanquantile(sight.depths, 0.95) < np.linalg.norm(to_tip) / 2.5:
        text = "sees only things much nearer than the gripper"
        return {"table": Conflict(text, _CALIBRATION, slight=on_wrist)}
    if table and (height is None or table.is_near(sight.eye, height)):
        known = height is not None or table.area >= 3 * LARGE  # or it may be a cabinet's top
        if known and (sunk := -table.heights(hand).min()) > _UNDER:
            text = f"sees the table {sunk:.2f} m above where gripper_pose puts the hand"
            return {"table": Conflict(text, "check that, and camera_to_world")}
        return {"table": None}

    if on_wrist and not _sees_through(sight, sight.workspace.low[2] if height is None else height):
        return {}
    if table and height is not None:
        text = (
            f"sees the table at a height of {table.level_height(sight.eye):.3f} m and tilted by "
            f"{table.tilt_deg:.1f} degrees, but scene.table_height is {height:g}"
        )
        return {"table": Conflict(text, "measure the table, or calibrate again", slight=True)}
    if not sight.workspace.holds(sight.points).any():
        cure = f"{_CALIBRATION}, and base_pose and scene.workspace_low and _high"
        return {"workspace": Conflict("sees nothing of the workspace", cure)}
    if height is not None:
        text = f"sees no table near scene.table_height, which is {height:g}"
        return {"table": Conflict(text, f"measure the table in metres, or {_CALIBRATION}")}
    return {} if config else {"table": Conflict("sees no level surface", _CALIBRATION)}


def _sees_through(sight: Sight, height: float) -> bool:
    """Whether most rays go on where they should have met a table at `height`."""
    rays = sight.points[sight.points[:, 2] < height - _UNDER] - sight.eye
    crossings = sight.eye + rays * (height - sight.eye[2]) / rays[:, 2:]
    crossings[:, 2] = sight.workspace.high[2]
    return bool(sight.workspace.holds(crossings).sum() > len(sight.points) / 2)

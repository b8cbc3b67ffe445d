"""Whether a camera sees the table where the settings and the gripper have it."""

import numpy as np

from maniegs.base.arrays import Array
from maniegs.perception.calibration import CalibratedView
from maniegs.perception.checks.conflict import Conflict, Verdicts
from maniegs.perception.config import SceneConfig
from maniegs.perception.table import LARGE, WRIST, Table, find_table

_CALIBRATION = "check its camera_to_world, its intrinsics and the unit of its depth"
_UNDER = 0.06  # metres
_LARGER_THAN_FURNITURE = 3 * LARGE
_NEAR_SHARE = 0.8  # of the readings, and of the table's distance, when an object fills the view


def expected_height(config: SceneConfig | None) -> float | None:
    """A table far below the workspace is a way to say that there is none."""
    if config is None or config.table_height is None:
        return None
    return config.table_height if config.table_height > config.workspace_low[2] - 0.3 else None


def table_verdicts(view: CalibratedView, hand: Array, config: SceneConfig | None) -> Verdicts:
    """`hand` [2, 3] is the place of the fingertips, and the middle of the hand."""
    table, height, to_tip = view.table, expected_height(config), hand[0] - view.eye
    sees_workspace = view.workspace.holds(view.points).any()
    # A wrist camera may well be up against a wall, see an object alone, or look out into the room.
    on_wrist = bool(np.linalg.norm(to_tip) < WRIST and to_tip @ view.pose[:3, 2] > 0)
    if (view.image["depth"] > np.linalg.norm(to_tip) / 2.5).sum() <= 0.05 * _readings(view):
        text = "sees only things much nearer than the gripper"
        is_fault = not (on_wrist or sees_workspace)
        return {"table": Conflict(text, _CALIBRATION, is_fault, slight=on_wrist, excusable=True)}
    if table and (height is None or view.table_fits):
        known = height is not None or table.area >= _LARGER_THAN_FURNITURE
        if known and (sunk := -table.heights(hand).min()) > _UNDER:
            text = f"sees the table {sunk:.2f} m above where gripper_pose puts the hand"
            return {"table": Conflict(text, "check that, and camera_to_world")}
        return {"table": None}

    sees_through = _sees_through(view, view.workspace.low[2] if height is None else height)
    may_be_covered = not sees_through and (on_wrist or _is_filled(view, height))
    if table and height is not None:
        if may_be_covered and not (table.area >= LARGE and table.is_near(view.eye, height)):
            return {}
        return {"table": _misplaced(view, table, height, may_be_covered)}
    if not sees_workspace and not on_wrist:
        cure = f"{_CALIBRATION}, and base_pose and scene.workspace_low and _high"
        return {"workspace": Conflict("sees nothing of the workspace", cure, excusable=True)}
    if on_wrist and may_be_covered:
        return {}
    if height is not None:
        text = f"sees no table near scene.table_height, which is {height:g}"
        cure = f"measure the table in metres, or {_CALIBRATION}"
        return {"table": Conflict(text, cure, not may_be_covered, excusable=not sees_through)}
    return {} if config else {"table": Conflict("sees no level surface", _CALIBRATION)}


def _misplaced(view: CalibratedView, table: Table, height: float, may_be_covered: bool) -> Conflict:
    seen_at = table.level_height(view.eye)
    text = (
        f"sees the table at a height of {seen_at:.3f} m and tilted by {table.tilt_deg:.1f} "
        f"degrees, but scene.table_height is {height:g}"
    )
    cure = "measure the table, or calibrate again"
    if view.table_moved:
        cure = "it sees the robot in its place, so move the table back or correct that setting"
    may_be_object = seen_at > height and (may_be_covered or view.table_moved or table.area < LARGE)
    moved_to = seen_at if view.table_moved else None
    return Conflict(text, cure, slight=True, excusable=may_be_object, table_height=moved_to)


def _readings(view: CalibratedView) -> int:
    return int(np.isfinite(view.image["depth"]).sum())


def _is_filled(view: CalibratedView, height: float | None) -> bool:
    """Whether something stands before the table, which is not the table at another height."""
    distance = np.linalg.norm(view.eye - [*np.mean(view.workspace, 0)[:2], height or 0])
    if (view.image["depth"] < _NEAR_SHARE * distance).sum() < _NEAR_SHARE * _readings(view):
        return False
    surface = find_table(view.points, view.areas, view.eye, view.workspace, None)
    return surface is None or surface.area < _LARGER_THAN_FURNITURE


def _sees_through(view: CalibratedView, height: float) -> bool:
    """Whether most rays go on where they should have met a table at `height`."""
    rays = view.points[view.points[:, 2] < height - _UNDER] - view.eye
    crossings = view.eye + rays * (height - view.eye[2]) / rays[:, 2:]
    crossings[:, 2] = view.workspace.high[2]
    return bool(view.workspace.holds(crossings).sum() > len(view.points) / 2)

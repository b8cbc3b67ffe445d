"""A first robot.yaml, from what imported demos and the arm's URDF tell."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from maniegs.base.arrays import Array
from maniegs.data.episode import Episode
from maniegs.data.observation import Observation, finger_opening
from maniegs.demos.importing.state import Setup
from maniegs.geometry.poses import pose_to_matrix, transform_points
from maniegs.geometry.sampling import cells_of
from maniegs.perception.base_frame import gripper_in_base
from maniegs.perception.calibration import calibrated
from maniegs.robots.hand import HandShape, measure_hand

# Lengths are metres.
_EPISODES = 8
_AROUND, _BELOW, _ABOVE = 0.15, 0.03, 0.15  # the workspace, beyond the gripper's ways
_MARGIN, _PALM, _LONGEST_HAND = 0.008, -0.045, 0.2
_SEARCHED, _CELL, _ALOFT = 0.13, 0.012, 0.06
_PANDAS = np.array([[-0.04, -0.115, -0.2], [0.04, 0.115, -0.04]])


def draft_robot(episodes: Sequence[Episode], setup: Setup) -> str:
    some, cameras = episodes[:: 1 + len(episodes) // _EPISODES], [c.name for c in setup.rig.cameras]
    seen = [each.observation(stop, cameras) for each in some for stop in each.stops]
    ways = np.concatenate(
        [
            transform_points(np.linalg.inv(pose_to_matrix(e.base_pose)), e.gripper_pose[:, :3])
            for e in episodes
        ]
    )
    table = _table_height(seen, ways[:, 2].min())
    low, high = ways.min(0) - _AROUND, ways.max(0) + np.array([_AROUND, _AROUND, _ABOVE])
    low[2] = low[2] if table is None else table - _BELOW
    urdf = setup.rig.urdf and str((setup.folder / Path(setup.rig.urdf).expanduser()).resolve())
    lines = [
        ("cameras", cameras, "the policy's input"),
        (
            "arm",
            urdf or [],
            "is left out of the scene" if urdf else "give its URDF, if a camera sees it",
        ),
        ("workspace_low", low, "bounds what is seen, and where the gripper may go"),
        ("workspace_high", high, ""),
        ("table_height", table, "as the cameras see it" if table is not None else "none was found"),
        *_hand(setup, seen, table),
    ]
    entries = [
        f"  {key}: {_written(value)}".ljust(44) + f"  # {note}" * bool(note)
        for key, value, note in lines
    ]
    header = "# Drafted from the demos. Check it in the pictures of `maniegs inspect`."
    return "\n".join([header, "extends: cpu", "scene:", *map(str.rstrip, entries), ""])


def _table_height(seen: Sequence[Observation], lowest: float) -> float | None:
    """The gripper never goes far below it, so a higher surface is something else."""
    views = [
        calibrated(view, each, None) for each in seen[::3] for view in each["cameras"].values()
    ]
    heights = [view.table.level_height(view.eye) for view in views if view.table]
    heights = [height for height in heights if height < lowest + _BELOW]
    return round(float(np.median(heights)), 4) if heights else None


def _hand(
    setup: Setup, seen: Sequence[Observation], table: float | None
) -> list[tuple[str, object, str]]:
    if (
        setup.arm
        and (shape := measure_hand(str(setup.rig.urdf), len(setup.arm.driven), setup.folder)).tool
        is not None
    ):
        flange = setup.arm.frames(seen[0]["joint_positions"])[1 + _last_driven(setup)]
        return _from_urdf(shape, np.linalg.inv(gripper_in_base(seen[0])) @ flange)
    if (box := _seen_hand(seen, table)) is None:
        return [
            ("hand_low", _PANDAS[0], "no camera sees the hand, so this is a Panda's"),
            ("hand_high", _PANDAS[1], ""),
        ]
    return [
        ("hand_low", box[0], "a box around the hand, as the cameras see it"),
        ("hand_high", box[1], ""),
    ]


def _last_driven(setup: Setup) -> int:
    assert setup.arm
    return max(place for place, link in enumerate(setup.arm.links) if link.joint != "fixed")


def _from_urdf(shape: HandShape, to_tool: Array) -> list[tuple[str, object, str]]:
    points = transform_points(to_tool, shape.points)
    hand, fingers = points[points[:, 2] < _PALM], points[points[:, 2] >= _PALM]
    outwards = np.abs(fingers[:, 1] - (shape.fixed_finger or 0)).max()
    half, tip = np.abs(fingers[:, 0]).max() + _MARGIN / 2, fingers[:, 2].max() + _MARGIN / 2
    root = _PALM - (0.03 if shape.fixed_finger else 0.005)
    return [
        ("hand_low", hand.min(0) - _MARGIN, "a box around the hand, from the URDF"),
        ("hand_high", np.append(hand.max(0)[:2] + _MARGIN, _PALM), ""),
        ("finger_low", np.array([-half, -0.003, root]), "and one around each finger"),
        ("finger_high", np.array([half, outwards + _MARGIN, tip]), ""),
        ("fixed_finger", shape.fixed_finger, "the y of a finger that does not move, or null"),
    ]


def _seen_hand(seen: Sequence[Observation], table: float | None) -> Array | None:
    """Around what keeps its place beside the gripper, and mirrored for the unseen side."""
    clouds = []
    for each in seen:
        to_hand = np.linalg.inv(gripper_in_base(each))
        points = np.concatenate(
            [calibrated(v, each, None).points for v in each["cameras"].values()]
        )
        own = transform_points(to_hand, points[points[:, 2] > (table or 0) + _ALOFT])
        own = own[
            (np.abs(own[:, :2]) < _SEARCHED).all(1)
            & (own[:, 2] < _PALM)
            & (own[:, 2] > -_LONGEST_HAND)
        ]
        clouds.append(own[np.unique(cells_of(own, _CELL), return_index=True)[1]])
    points = np.concatenate(clouds)
    _, cells, counts = np.unique(cells_of(points, _CELL), return_inverse=True, return_counts=True)
    if len(steady := points[counts[cells] > max(2, len(seen) / 6)]) < 10 * len(seen) / 6:
        return None
    x, y = np.quantile(np.abs(steady[:, :2]), 0.99, axis=0) + _MARGIN
    y = max(y, max(map(finger_opening, seen)) + 0.03)
    return np.array([[-x, -y, -_LONGEST_HAND], [x, y, _PALM + 0.005]])


def _written(value: object) -> str:
    return json.dumps(
        value.round(3).tolist() if isinstance(value, np.ndarray) else value, ensure_ascii=False
    )

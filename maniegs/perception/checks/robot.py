"""Whether the joints, the gripper's pose and the depth put the robot in the same place."""

import numpy as np

from maniegs.base.arrays import Array
from maniegs.data.observation import Observation, finger_opening
from maniegs.geometry.box import Box
from maniegs.geometry.poses import matrix_to_pose, pose_to_matrix, transform_points
from maniegs.perception.base_frame import gripper_in_base
from maniegs.perception.calibration import CalibratedView
from maniegs.perception.checks.conflict import Conflict, Verdicts
from maniegs.perception.checks.mistakes import QUARTER_TURN
from maniegs.perception.config import SceneConfig
from maniegs.perception.sighting import Fingertips, seen_fingertips

# Lengths are metres.
_OFF_AXIS, _OFF_AXIS_DEG = 0.05, 12  # of the fingertips, from the last link's axis
_SAME = 0.01
_BEHIND = 0.06  # by which depth may miss a point of the robot
_ASIDE = 0.025  # by which calibration may be off
_TIPS_TOLERANCE = 0.045  # that, and the way from the middle of a finger's pad to its end
_OPENING_TOLERANCE = 0.012
_READ_SHARE = 0.7  # of pixels that must have a reading, for their nearest to mean anything
# Points that any hand fills, as shares of the sides of its box.
_CORE = [(0.5, 0.5, along) for along in (0.35, 0.5, 0.65, 0.8)]
_SIDES = [(0.5, side, 0.75) for side in (0.16, 0.84)]
_FINGERTIPS = "give the pose of the fingertips, and not that of the flange or another tool"


def joints_conflict(links: Array, gripper: Array, hand: Box) -> Conflict | None:
    """The gripper should lie on an axis of the last of the `links` [L, 4, 4].

    Makers differ in which: a UR's flange points along x, and a Kinova's last link along -z.
    """
    tool = np.linalg.inv(links[-1]) @ gripper
    nearest = np.abs(tool[:3, 2]).argmax()
    axis = np.sign(tool[nearest, 2]) * np.eye(3)[nearest]
    aside, along = np.linalg.norm(np.cross(axis, tool[:3, 3])), axis @ tool[:3, 3]
    degrees = np.degrees(np.arccos(min(axis @ tool[:3, 2], 1)))
    if aside > _OFF_AXIS or degrees > _OFF_AXIS_DEG or not -_SAME < along < 0.2 - hand.low[2]:
        return Conflict(
            f"the joints do not put the gripper where gripper_pose says: it is {aside:.2f} m and "
            f"{degrees:.0f} degrees off the last link's axis, and {along:.2f} m along it",
            "check the joints' order, and that scene.arm is yours and ends in line with the tool",
        )
    part, room, needed = "last link", along, -0.4 * (hand.low[2] + hand.high[2])
    if along < _SAME:  # the arm is said to end at the fingertips, so the hand is a part of it
        origins = transform_points(np.linalg.inv(gripper), links[::-1, :3, 3])
        in_line = np.logical_and.accumulate(np.hypot(*origins[:, :2].T) < _OFF_AXIS + _SAME)
        part, room, needed = "wrist", -origins[in_line, 2].min(), -0.75 * hand.low[2]
    if room < needed:
        text = f"gripper_pose lies only {room:.2f} m beyond the {part}, with no room for the hand"
        return Conflict(text, _FINGERTIPS)
    return None


def robot_verdicts(view: CalibratedView, gripper: Array, hand: Box, links: Array) -> Verdicts:
    """`links` are poses [L, 4, 4]. Conflicts are slight, as any object may pass for the hand."""
    low, high = np.array(hand)
    core, sides = (low + (high - low) * shares for shares in (_CORE, _SIDES))
    samples = {
        "hand": transform_points(gripper, core),
        "hand's width": transform_points(gripper, sides),
        "arm": np.unique(links[:, :3, 3].round(3), axis=0),
    }
    verdicts: Verdicts = {}
    for part, points in samples.items():
        gaps = _gaps(view, points)
        through = (gaps > _BEHIND).sum()
        if through >= 2 and through > len(gaps) / 2:
            source = "joint_positions put" if part == "arm" else "gripper_pose puts"
            is_fault = True
            if part == "hand's width" and "hand" in verdicts:
                # The hand is there, so its box may just be loose, unless it lies crosswise.
                crosswise = _gaps(view, transform_points(gripper, sides[:, [1, 0, 2]]))
                is_fault = bool((crosswise < _SAME).sum() == len(sides))
            verdicts[part] = Conflict(
                f"sees empty space where {source} the {part}",
                "check that, camera_to_world, and that the image was taken at the same time",
                is_fault,
                slight=True,
            )
        elif (np.abs(gaps) < 2 * _BEHIND).sum() >= 2 and not through:
            verdicts[part] = None
    return verdicts


def finger_verdicts(
    view: CalibratedView, observation: Observation, config: SceneConfig
) -> Verdicts:
    def look(seen: Observation) -> Fingertips | None:
        return seen_fingertips(view.raised_points, view.image, view.pose, seen, config)

    opening = finger_opening(observation)
    if view.table and view.table.heights(gripper_in_base(observation)[None, :3, 3]) < 0:
        return {}  # they reach into a hole, where nothing is looked for
    if (tips := look(observation)) is None:
        turned = matrix_to_pose(pose_to_matrix(observation["gripper_pose"]) @ QUARTER_TURN)
        tips = look(observation | {"gripper_pose": turned})
        if tips is None or abs(tips.opening - opening) > _OPENING_TOLERANCE:
            return {}
        text = "sees the fingers open along the x of gripper_pose"
        return {"fingers": Conflict(text, "they must open along its y", slight=True)}
    beyond = tips.offset[2]
    end_there = abs(beyond) < _TIPS_TOLERANCE
    # Either the prongs' spacing or their place must show them to be the fingers.
    if abs(tips.opening - opening) < _OPENING_TOLERANCE:
        way = "beyond" if beyond > 0 else "short of"
        text = f"sees the fingers end {abs(beyond):.2f} m {way} gripper_pose"
        return {"fingers": None if end_there else Conflict(text, _FINGERTIPS, slight=True)}
    if end_there and abs(tips.opening - opening / 2) < _OPENING_TOLERANCE / 2:
        text = f"sees the fingers {2 * tips.opening:.2f} m apart, but finger_positions are "
        cure = "give each finger's distance from the middle, and not the whole width"
        return {"fingers": Conflict(f"{text}{opening:.2g} m", cure, slight=True)}
    return {}


def _gaps(view: CalibratedView, points: Array) -> Array:
    """How far behind each point that is in view the nearest reading around it lies."""
    depth, intrinsics, gaps = view.image["depth"], view.image["intrinsics"], []
    own = transform_points(np.linalg.inv(view.pose), points)
    for point in own[own[:, 2] > 4 * _ASIDE]:
        corners = point + _ASIDE * np.array([[-1, -1, 0], [1, 1, 0]])
        (left, top), (right, bottom) = np.ceil(corners @ intrinsics[:2].T / point[2]).astype(int)
        if min(left, top) > 0 and right < depth.shape[1] and bottom < depth.shape[0]:
            around = depth[top:bottom, left:right]
            if np.isfinite(around).sum() > _READ_SHARE * around.size:
                gaps.append(np.nanmin(around) - point[2])
    return np.array(gaps)

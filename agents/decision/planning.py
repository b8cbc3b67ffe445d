"""The path to the chosen pose: as the demos went, or else straight; and clear of what is seen."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from agents.config import AgentConfig
from agents.motions.clearance import Clearance
from agents.motions.motion import Motion
from agents.motions.transfer import like_motions, transferred
from agents.network.heads.prediction import Mode
from maniegs.base.arrays import Array
from maniegs.data.paths import (
    FINGER_SECONDS,
    PATH_POSE,
    PATH_POSITION,
    compressed,
    coordinates_of,
)
from maniegs.geometry.poses import matrix_to_pose
from maniegs.scene.scene import Scene

_SPEED = 0.25  # metres a second, where no demo tells
_SHORTEST = 0.1  # seconds
_APPROACH = 0.05  # metres at each end, in which a motion that is like no demo's may touch things


class Plan(NamedTuple):
    path: Array | None  # in the base's frame; None if no clear way is found
    finishing: float  # the share of the demos' like motions that were their last


def plan_path(
    scene: Scene, target: Array, mode: Mode, motions: Sequence[Motion], config: AgentConfig
) -> Plan:
    """A press ends beyond `target`."""
    hand, ends = scene.hand, np.array([scene.hand.pose, target])
    if like := like_motions(motions, ends, (hand.is_open, mode.opens)):
        typical, path = transferred(like, ends)
        leaving, arriving = np.max([(each.leaving, each.arriving) for each in like], 0)
        path[1:, PATH_POSITION] = _within_bounds(path[1:, PATH_POSITION], ends, typical, config)
    else:
        path = _straight(ends, hand.is_open, mode.opens)
        leaving = arriving = np.inf if mode.touches else _APPROACH
    way = Clearance(scene).clear_way(path, leaving, arriving, hand.is_holding and mode.touches)
    finishing = sum(each.is_last for each in like) / max(1, len(like))
    return Plan(None if way is None else compressed(way), finishing)


def _straight(ends: Array, was_open: bool, opens: bool) -> Array:
    poses = np.array([matrix_to_pose(each) for each in ends])
    seconds = max(_SHORTEST, float(np.linalg.norm(np.diff(coordinates_of(poses), axis=0))) / _SPEED)
    rows = [[0, *poses[0], was_open], [seconds, *poses[1], was_open]]
    fingers = [[seconds + FINGER_SECONDS, *poses[1], opens]] * (opens != was_open)
    return np.array(rows + fingers, float)


def _within_bounds(positions: Array, ends: Array, typical: Motion, config: AgentConfig) -> Array:
    """The workspace's, unless an end is beyond them. It goes no deeper than its demo did."""
    low, high = np.array(config.scene.workspace)
    if (table := config.scene.table_height) is not None:
        low[2] = min(table + config.policy.clearance, typical.path[:, PATH_POSE][:, 2].min())
    places = ends[:, :3, 3]
    return positions.clip(np.minimum(low, places.min(0)), np.maximum(high, places.max(0)))

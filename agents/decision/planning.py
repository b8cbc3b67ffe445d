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
    PATH_OPENING,
    PATH_POSE,
    PATH_POSITION,
    PATH_TIME,
    compressed,
    straight_path,
)
from maniegs.scene.scene import Scene

_OTHERS = 4  # demos
_APPROACH = 0.05  # metres at each end, in which a motion that is like no demo's may touch things


class Plan(NamedTuple):
    path: Array | None  # in the base's frame; None if no clear way is found
    finishing: float  # the share of the demos' like motions that were their last


def plan_path(
    scene: Scene, target: Array, mode: Mode, motions: Sequence[Motion], config: AgentConfig
) -> Plan:
    """By the most typical of the demos' like motions. A press ends beyond `target`."""
    hand, ends = scene.hand, np.array([scene.hand.pose, target])
    if like := like_motions(motions, ends, (hand.is_open, mode.opens)):
        path = _like(like, ends, scene, config, mode.touches, first=False)
    else:
        margin = np.inf if mode.touches else _APPROACH
        path = _cleared(straight_path(ends, hand.is_open, mode.opens), scene, margin, margin, False)
    return Plan(path, sum(each.is_last for each in like) / max(1, len(like)))


def path_along(
    scene: Scene,
    target: Array,
    motion: Motion,
    others: Sequence[Motion],
    config: AgentConfig,
    *,
    anew: bool,
) -> Array | None:
    """By one demo's motion. The `others` tell which of its bends matter.

    If it begins `anew`, the gripper may be anywhere, and its fingers are first set as the demo's.
    """
    hand, ends = scene.hand, np.array([scene.hand.pose, target])
    if anew and not like_motions([motion], ends, motion.fingers):
        straight = straight_path(ends, *motion.path[[0, -1], PATH_OPENING])
        path = _cleared(straight, scene, _APPROACH, max(_APPROACH, motion.arriving), False)
    else:
        like = like_motions(
            [e for e in others if e.demo != motion.demo], motion.ends, motion.fingers
        )
        path = _like([motion, *like[:_OTHERS]], ends, scene, config, True, first=True)
    if path is None or hand.is_open == motion.was_open:
        return path
    later = path + np.eye(9)[PATH_TIME] * FINGER_SECONDS
    return np.vstack([[0, *path[0, PATH_POSE], hand.is_open], later])


def _like(
    like: Sequence[Motion],
    ends: Array,
    scene: Scene,
    config: AgentConfig,
    touches: bool,
    first: bool,
) -> Array | None:
    typical, path = transferred(like, ends, first=first)
    contacts = [(each.leaving, each.arriving) for each in like]
    leaving, arriving = contacts[0] if first else np.max(contacts, 0)
    path[1:, PATH_POSITION] = _within_bounds(path[1:, PATH_POSITION], ends, typical, config)
    return _cleared(path, scene, leaving, arriving, scene.hand.is_holding and touches and not first)


def _cleared(
    path: Array, scene: Scene, leaving: float, arriving: float, rigid: bool
) -> Array | None:
    way = Clearance(scene).clear_way(path, leaving, arriving, rigid)
    return None if way is None else compressed(way)


def _within_bounds(positions: Array, ends: Array, typical: Motion, config: AgentConfig) -> Array:
    """The workspace's, unless an end is beyond them. It goes no deeper than its demo did."""
    low, high = np.array(config.scene.workspace)
    if (table := config.scene.table_height) is not None:
        low[2] = min(table + config.policy.clearance, typical.path[:, PATH_POSE][:, 2].min())
    places = ends[:, :3, 3]
    return positions.clip(np.minimum(low, places.min(0)), np.maximum(high, places.max(0)))

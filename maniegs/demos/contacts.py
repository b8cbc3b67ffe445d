"""Which motions of a dense recording go into contact, or stay in it.

A planner must ignore collisions in those, or it would refuse them, and avoid collisions in all
others. No recording tells of contact, so the fingers and the depth have to.
"""

from functools import lru_cache
from itertools import groupby, pairwise

import numpy as np

from maniegs.base.arrays import Array
from maniegs.data.episode import Episode
from maniegs.geometry.box import Box
from maniegs.geometry.depth import unproject
from maniegs.geometry.poses import pose_to_matrix, transform_points

_TOUCH, _THROUGH = 0.025, 0.02  # metres from the fingertips: at a stop, and on the way
_TRIED = 20  # frames of a motion
_FEWEST_POINTS = 3
_SHUT = 0.004  # metres between fingers that hold nothing
_LIFTED = 0.02  # metres
_ANY_HAND = Box([-0.06, -0.12, -0.5], [0.06, 0.12, 0.02])
_PIXELS_ACROSS = 256


def contact_flags(episode: Episode) -> Array:
    """`ignore_collisions` [T]: 1 throughout each motion that is in contact at some time."""
    stops = episode.stops
    touching, pushing = _seen_touching(episode)
    touching |= _gripping(episode, touching)
    flags = np.zeros(len(episode.gripper_pose))
    flags[1 : stops[-1] + 1] = np.repeat(touching[:-1] | touching[1:] | pushing, np.diff(stops))
    return flags


def _seen_touching(episode: Episode) -> tuple[Array, Array]:
    """Whether the fingertips are where the stop before or after shows something to be; and, for
    each motion, whether they pass through something that its start shows, as a push does."""
    stops = episode.stops

    @lru_cache(3)
    def scene(frame: int) -> Array:
        clouds = [np.zeros((0, 3))]
        for view in episode.observation(frame, episode.cameras_at(frame))["cameras"].values():
            step = 1 + view["depth"].shape[1] // (_PIXELS_ACROSS + 1)
            intrinsics = np.divide(view["intrinsics"], [[step], [step], [1]])
            points = unproject(view["depth"][::step, ::step], intrinsics).reshape(-1, 3)
            clouds.append(transform_points(np.asarray(view["camera_to_world"]), points))
        points = np.concatenate(clouds)
        return points[~_ANY_HAND.holds(in_hand(points, frame))]

    def in_hand(points: Array, frame: int) -> Array:
        return transform_points(np.linalg.inv(pose_to_matrix(episode.gripper_pose[frame])), points)

    def touches(frame: int, seen_at: int, within: float = _TOUCH) -> bool:
        points = in_hand(scene(seen_at), frame)
        opening = np.abs(episode.finger_positions[frame]).mean()
        points[:, 1] -= points[:, 1].clip(-opening, opening)
        return bool((np.linalg.norm(points, axis=1) < within).sum() >= _FEWEST_POINTS)

    at_stops, on_the_way = np.zeros(len(stops), bool), []
    for place, (first, last) in enumerate(pairwise(stops)):
        at_stops[place : place + 2] |= [touches(first, last), touches(last, first)]
        way = np.unique(np.linspace(first, last, _TRIED, dtype=int))
        on_the_way.append(any(touches(frame, first, _THROUGH) for frame in way))
    return at_stops, np.array(on_the_way)


def _gripping(episode: Episode, touching: Array) -> Array:
    """The stops at a grasp or a release, and those at which what is held has not been lifted."""
    stops, flags = episode.stops, np.zeros_like(touching)
    to_base = np.linalg.inv(pose_to_matrix(episode.base_pose))
    heights = transform_points(to_base, episode.gripper_pose[stops, :3])[:, 2]
    widths = np.abs(episode.finger_positions[stops]).sum(1)
    shows_holding = np.ptp(widths) > _SHUT  # a suction cup's do not
    for opened, run in groupby(range(len(stops)), lambda n: episode.gripper_open[stops[n]] > 0.5):
        first, last = (held := list(run))[0], held[-1]
        # Where it was taken and where it was put down, if the recording shows that.
        ends = [first] * (first > 0) + [last + 1] * (last + 1 < len(stops))
        is_empty = shows_holding and widths[first] < _SHUT and not touching[first]
        if ends and not (opened or is_empty):
            above = heights[held, None] - heights[ends]
            flags[held] |= (np.abs(above) < _LIFTED).any(1) | (above < 0).all(1)
            flags[ends] = True
    return flags

"""Finding hinges in demos: a gripper that holds something goes along a circle, turning with it."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from scipy.spatial.transform import Rotation

from maniegs.base.arrays import Array
from maniegs.data.episode import Episode
from maniegs.geometry.poses import pose_to_matrix, transform_points
from maniegs.scene.scene import Scene
from maniegs.world_model.hinges import Hinge
from maniegs.world_model.model import WorldModel

# Lengths are metres.
_LEAST_TURN, _LEAST_RADIUS = np.radians(25), 0.06
_ON_THE_CIRCLE, _LEAST_BOW = 0.006, 0.01
_MATCH, _AT_THE_AXIS = 0.012, 0.05
_FEWEST, _MOST_POINTS = 30, 200


def recorded_hinges(demo: Episode, world: WorldModel) -> Iterator[Hinge]:
    """A curve may have several keyframes, so each is taken from its grasp to where it ends."""
    stops, closed = demo.stops, demo.gripper_open[demo.stops] < 0.5
    for place, (was_closed, is_closed) in enumerate(pairwise(closed), 1):
        if is_closed and not was_closed:
            first, later = (
                stops[place],
                stops[place + 1 : place + 1 + np.argmin([*closed[place:], 0])],
            )
            arcs = ((last, _circle(demo.gripper_pose[first : last + 1])) for last in later[::-1])
            last, circle = next((arc for arc in arcs if arc[1]), (first, None))
            if circle and (hinge := _with_leaf(demo, first, last, circle, world)):
                yield hinge


def _circle(poses: Array) -> tuple[Array, Array] | None:
    """A point on the axis, and the axis, in the frame of the first pose."""
    first = np.linalg.inv(pose_to_matrix(poses[0]))
    motion, places = first @ pose_to_matrix(poses[-1]), transform_points(first, poses[:, :3])
    turn = Rotation.from_matrix(motion[:3, :3])
    if (angle := turn.magnitude()) < _LEAST_TURN or len(poses) < 4:
        return None
    axis = turn.as_rotvec() / angle
    anchor = np.linalg.lstsq(np.eye(3) - motion[:3, :3], motion[:3, 3], rcond=1e-6)[0]
    radius, along = np.linalg.norm(anchor), places @ axis
    radii = np.linalg.norm(places - anchor - along[:, None] * axis, axis=1)
    round_ = np.hypot(radii - radius, along).max() < _ON_THE_CIRCLE
    bows = radius > _LEAST_RADIUS and radius * (1 - np.cos(angle / 2)) > _LEAST_BOW
    return (anchor, axis) if round_ and bows else None


def _with_leaf(
    demo: Episode, first: int, last: int, circle: tuple[Array, Array], world: WorldModel
) -> Hinge | None:
    """The leaf is what was not left behind. A carried thing does not reach to the axis."""
    now, then = (Scene(demo.observation(f, world.cameras), world.perception) for f in (first, last))
    swung = transform_points(then.hand.pose @ np.linalg.inv(now.hand.pose), now.points)
    stayed, arrived = (then.evidence(each, now.tints, _MATCH) for each in (now.points, swung))
    leaf = (arrived >= 0) & (arrived > stayed)
    (anchor, axis), points = circle, now.hand.local(now.points[leaf])
    from_axis = np.linalg.norm(np.cross(points - anchor, axis), axis=1)
    if leaf.sum() < _FEWEST or from_axis.min() > _AT_THE_AXIS:
        return None
    return Hinge(anchor, axis, np.hstack([points, now.tints[leaf]])[:_MOST_POINTS])

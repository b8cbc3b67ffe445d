"""What geometry alone says of an action: what the gripper runs into, and how far things can fall.

These are proposals. The dynamics learn when each holds, since a cabinet does not give way.
"""

from dataclasses import dataclass, replace
from math import ceil

import numpy as np
from scipy.spatial import ConvexHull, KDTree, QhullError
from scipy.spatial.transform import Rotation

from maniegs.base.arrays import Array
from maniegs.base.kernels import kernel
from maniegs.geometry.box import Box
from maniegs.world_model.config import DynamicsConfig
from maniegs.world_model.state import Command, State

_STRIDE = 0.004  # metres
_MOST_STRIDES = 400
_TURNING_RADIUS = 0.15  # metres, at which a turn's strides are counted
_CLOSING_STRIDES = 10
_TOOL_POINTS = 96
_FINGER_DEPTHS = (0.001, 0.015, 0.035)
_BOX_MARGIN = 0.012  # metres by which perception's box exceeds the hand
_SKIN = 0.002  # metres: Gaussians lie somewhat within an outline
_DEEP = 0.012  # metres. A point so far inside an outline came from above
_FRICTION = 0.6  # between the body and what pushes it
_THINNEST = 0.012  # metres: a face that is seen has something behind it
_OVERHEAD = 0.01  # metres, sideways, within which one Gaussian is above another


@dataclass(frozen=True, eq=False)
class Push:
    shift: Array  # [3], of the body's middle
    yaw: float
    pressed: float  # metres by which something comes down into the body
    left: float  # the share of the way that is left at the first contact


def outline_of(hand: Box, config: DynamicsConfig) -> tuple[Array, Array]:
    """Points [P, 3] on the shut gripper, and the way in which each moves as it opens."""
    half, thick = config.finger_width / 2, config.finger_thickness
    across = [(x, y) for x in (-half, 0, half) for y in (0, thick)]
    finger = np.array([(x, y, -depth) for x, y in across for depth in _FINGER_DEPTHS])
    low, high = np.add(hand.low, _BOX_MARGIN), np.subtract(hand.high, _BOX_MARGIN)
    sides = [np.linspace(low[axis], high[axis], count) for axis, count in enumerate((3, 9))]
    palm = np.stack(np.meshgrid(*sides, high[2]), -1).reshape(-1, 3)
    ways = np.repeat([[0, 1, 0], [0, -1, 0], [0, 0, 0]], [len(finger), len(finger), len(palm)], 0)
    return np.concatenate([finger, finger * [1, -1, 1], palm]), ways


def sweep(state: State, command: Command, outline: tuple[Array, Array]) -> Array:
    """The gripper's points and those of what it holds, at each stride of the way: [S, P, 3]."""
    hand, (shut, ways) = state.hand, outline
    tool = hand.local(state.points[state.held][:_TOOL_POINTS])  # they are in random order
    own = np.concatenate([shut + hand.opening * ways, tool])
    spin = Rotation.from_matrix(command.target[:3, :3] @ hand.pose[:3, :3].T).as_rotvec()
    travel = command.target[:3, 3] - hand.tip
    length = np.linalg.norm(travel) + _TURNING_RADIUS * np.linalg.norm(spin)
    shares = np.linspace(0, 1, min(_MOST_STRIDES, ceil(length / _STRIDE + 0.1)) + 1)[:, None]
    axes = Rotation.from_rotvec(shares * spin).as_matrix() @ hand.pose[:3, :3]
    path = own @ axes.mT + (hand.tip + shares * travel)[:, None]
    if not hand.is_open or command.opens:
        return path
    closed = replace(hand, pose=command.target).closed_on(state.points)
    closing = np.linspace(0, closed.opening - hand.opening, _CLOSING_STRIDES)
    inwards = np.pad(ways, ((0, len(tool)), (0, 0))) @ axes[-1].T
    return np.concatenate([path, path[-1] + closing[:, None, None] * inwards])


def support_under(points: Array, others: Array, floor: float) -> float:
    """The height of the highest thing beneath a body: one of the `others`, or the table."""
    middle = points.mean(0)
    radius = np.linalg.norm(points[:, :2] - middle[:2], axis=1).max() + _OVERHEAD
    near = np.linalg.norm(others[:, :2] - middle[:2], axis=1) < radius
    others = others[near & (others[:, 2] < middle[2])]
    gaps, _ = KDTree(points[:, :2]).query(others[:, :2], distance_upper_bound=_OVERHEAD)
    return float(others[np.isfinite(gaps), 2].max(initial=floor))


def push(points: Array, normals: Array, bottom: float, path: Array) -> Push:
    """Slides a body out of the way of `path`, as an upright prism on a rough table.

    The prism stands in for the sides that no camera sees.
    """
    middle = points[:, :2].mean(0)
    try:
        hull = ConvexHull(np.concatenate([points, points - _THINNEST * normals])[:, :2] - middle)
    except QhullError:  # a speck or a line has no outline
        return Push(np.zeros(3), 0.0, 0.0, 0.0)
    corners = hull.points[hull.vertices]
    centre = middle + _centroid(corners)
    edges = hull.equations.copy()
    edges[:, 2] += edges[:, :2] @ (centre - middle) - _SKIN
    reach = np.linalg.norm(corners + middle - centre, axis=1).max() + _SKIN
    lever = max(np.sqrt(hull.volume / np.pi), 2 / 3 * reach)  # at which it resists turning
    x, y, yaw, pressed, left = _slide(
        path - [*centre, 0], edges, reach, lever, bottom, points[:, 2].max()
    )
    swing = Rotation.from_rotvec([0, 0, yaw]).apply(offset := [*(middle - centre), 0]) - offset
    return Push(np.array([x, y, 0]) + swing, yaw, pressed, left)


def _centroid(corners: Array) -> Array:
    following = np.roll(corners, -1, 0)
    areas = corners[:, 0] * following[:, 1] - corners[:, 1] * following[:, 0]
    return areas @ (corners + following) / (3 * areas.sum())


@kernel(nogil=True)
def _slide(
    path: Array, edges: Array, reach: float, lever: float, bottom: float, top: float
) -> tuple[float, float, float, float, float]:
    """At each stride, undoes the deepest few penetrations with the least friction work."""
    x = y = yaw = pressed = left = 0.0
    for stride in range(1, len(path)):
        for _ in range(4):
            cos, sin = np.cos(yaw), np.sin(yaw)
            deepest, point, edge = 0.0, -1, -1
            for index in range(path.shape[1]):
                rx, ry = path[stride, index, 0] - x, path[stride, index, 1] - y
                z = path[stride, index, 2]
                if not bottom < z < top or rx * rx + ry * ry > reach * reach:
                    continue
                u, v, depth, nearest = cos * rx + sin * ry, cos * ry - sin * rx, np.inf, -1
                for side in range(len(edges)):
                    inside = -(edges[side, 0] * u + edges[side, 1] * v + edges[side, 2])
                    if inside < depth:
                        depth, nearest = inside, side
                if depth > _DEEP:
                    pressed = max(pressed, top - z)
                elif depth > deepest:
                    deepest, point, edge = depth, index, nearest
            if deepest < 1e-4:
                break
            left = max(left, 1 - stride / len(path))
            rx, ry = path[stride, point, 0] - x, path[stride, point, 1] - y
            nx = sin * edges[edge, 1] - cos * edges[edge, 0]
            ny = -sin * edges[edge, 0] - cos * edges[edge, 1]
            normal = deepest / (1 + ((rx * ny - ry * nx) / lever) ** 2)
            step = path[stride, point] - path[stride - 1, point]
            slip = (step[1] * nx - step[0] * ny) / (1 + ((rx * nx + ry * ny) / lever) ** 2)
            along = min(max(slip, -_FRICTION * normal), _FRICTION * normal)
            dx, dy = normal * nx - along * ny, normal * ny + along * nx
            x, y, yaw = x + dx, y + dy, yaw + (rx * dy - ry * dx) / lever**2
    return x, y, yaw, pressed, left

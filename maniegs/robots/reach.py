"""The joint positions that take a serial arm's tool through some poses. Obstacles are ignored."""

from typing import NamedTuple

import numba
import numpy as np

from maniegs.base.arrays import Array
from maniegs.base.kernels import kernel

_LEVER = 0.1  # metres that a radian counts as, at most: a slight tilt beats a shift
_SHIFT = 0.001  # metres, which count as much as a turn within its slack
_ROUNDS, _LONGEST_STEP, _SOLVED = 40, 0.4, 2e-5
_MISS, _STRAY, _SHORT_STRAY = 0.005, 0.05, 0.5  # metres and radians, beyond which a pose is failed
_CENTRING = 0.02  # radians a pose, at most, by which spare joints shun their limits


class Slack(NamedTuple):
    """Radians by which the tool may stray, so that an arm with few joints keeps the position."""

    roll: float
    tilt: float


FIRM, LOOSE = Slack(0.01, 0.01), Slack(0.05, 0.1)


class Linkage(NamedTuple):
    """L links, driven by J positions."""

    origins: Array  # [L, 4, 4], each in the frame before, with its joint at 0
    axes: Array  # [L, 3]
    slides: Array  # [L], whether it slides along its axis; else it turns about it
    coupling: Array  # [L, J], how far each one moves with each position
    offsets: Array  # [L]
    low: Array  # [J], limits
    high: Array


class Walk(NamedTuple):
    """For each pose that was asked for."""

    joints: Array  # [N, J]
    poses: Array  # [N, 4, 4], that the tool takes
    misses: Array  # [N], metres
    strays: Array  # [N], radians

    @property
    def failures(self) -> Array:
        """[N]. An arm with fewer than six joints may stray farther."""
        return (self.misses > _MISS) | (
            self.strays > (_STRAY if self.joints.shape[1] > 5 else _SHORT_STRAY)
        )


def walk(linkage: Linkage, tool: Array, targets: Array, start: Array, slack: Slack) -> Walk:
    """Each from the one before, so the arm stays bent as it is at `start`.

    `tool` is a pose [4, 4] in the arm's last frame, and the `targets` [N, 4, 4] are in its first.
    """
    roll, tilt = np.minimum(_LEVER, _SHIFT / np.array(slack))
    tool, targets = (np.ascontiguousarray(each, np.float64) for each in (tool, targets))
    start = np.clip(start, linkage.low, linkage.high)
    joints, poses = _walk(linkage, tool, targets, start, np.array([tilt, tilt, roll]))
    cosines = ((poses * targets)[:, :3, :3].sum((1, 2)) - 1) / 2
    misses = np.linalg.norm((poses - targets)[:, :3, 3], axis=1)
    return Walk(joints, poses, misses, np.arccos(cosines.clip(-1, 1)))


@kernel(nogil=True)
def frames_of(linkage: Linkage, positions: Array) -> Array:
    """The base's frame and each link's [L + 1, 4, 4]."""
    frames = np.empty((len(linkage.origins) + 1, 4, 4))
    frames[0] = np.eye(4)
    for link in range(len(linkage.origins)):
        at = (linkage.coupling[link] * positions).sum() + linkage.offsets[link]
        motion, (x, y, z) = np.eye(4), linkage.axes[link]
        if linkage.slides[link]:
            motion[:3, 3] = at * linkage.axes[link]
        else:
            cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
            motion[:3, :3] += np.sin(at) * cross + (1 - np.cos(at)) * (cross @ cross)
        frames[link + 1] = frames[link] @ linkage.origins[link] @ motion
    return frames


@kernel(nogil=True)
def _walk(
    linkage: Linkage, tool: Array, targets: Array, start: Array, levers: Array
) -> tuple[Array, Array]:
    """By damped least squares. A joint that presses against its limit is left out of a round."""
    joints, poses, now = np.empty((len(targets), len(start))), np.empty_like(targets), start.copy()
    low, high = linkage.low, linkage.high
    for n in range(len(targets)):
        span = np.minimum(high - low, 1e3)
        drift = -_CENTRING * np.nan_to_num((2 * now - low - high) / span) ** 5 * (len(now) > 6)
        before, caution = np.inf, 0.5
        for _ in range(_ROUNDS):
            error, slopes = _linearised(linkage, tool, targets[n], now, levers)
            if error @ error > before:  # a stretched arm swings to and fro
                caution *= 4
            before = float(error @ error)
            damping = (1e-7 + caution * before) * np.eye(6)
            for _ in range(3):
                step = drift + slopes.T @ np.linalg.solve(
                    slopes @ slopes.T + damping, error - slopes @ drift
                )
                stopped = ((now <= low) & (step < 0)) | ((now >= high) & (step > 0))
                if not stopped.any():
                    break
                slopes *= ~stopped
                drift *= ~stopped
            largest = np.abs(step).max()
            now = np.minimum(np.maximum(now + step / max(1, largest / _LONGEST_STEP), low), high)
            drift *= 0
            if largest < _SOLVED:
                break
        joints[n], poses[n] = now, frames_of(linkage, now)[-1] @ tool
    return joints, poses


@numba.njit
def _linearised(
    linkage: Linkage, tool: Array, target: Array, positions: Array, levers: Array
) -> tuple[Array, Array]:
    """The way to the target [6] and the slopes [6, J], with turns about the tool's own axes."""
    frames = frames_of(linkage, positions)
    pose = frames[-1] @ tool
    back, error, slopes = pose[:3, :3].T.copy(), np.empty(6), np.zeros((6, len(linkage.axes)))
    turn = back @ target[:3, :3].copy()
    sines = (
        np.array([turn[2, 1] - turn[1, 2], turn[0, 2] - turn[2, 0], turn[1, 0] - turn[0, 1]]) / 2
    )
    sine = np.sqrt(sines @ sines) + 1e-12
    error[:3] = target[:3, 3] - pose[:3, 3]
    error[3:] = levers * sines * np.arctan2(sine, (np.trace(turn) - 1) / 2) / sine
    for link in range(len(linkage.axes)):
        axis = frames[link + 1, :3, :3].copy() @ linkage.axes[link]
        if linkage.slides[link]:
            slopes[:3, link] = axis
        else:
            slopes[:3, link] = np.cross(axis, pose[:3, 3] - frames[link + 1, :3, 3])
            slopes[3:, link] = levers * (back @ axis)
    return error, slopes @ linkage.coupling

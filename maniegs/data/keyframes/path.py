"""A gripper's path without its tremor: where it stops, and where straight motions must bend."""

import numpy as np
from scipy.ndimage import gaussian_filter1d, median_filter
from scipy.signal import find_peaks, savgol_filter
from scipy.spatial.transform import Rotation

from maniegs.base.arrays import Array

_LEVER = 0.05  # metres that a radian of turn counts as
_SMOOTHING_SECONDS = 0.07
_STOPPED, _UNDER_WAY = 0.03, 0.05  # metres a second: at a stop, and more than that on either side
# A person is exact near a keyframe and loose in between, so the path may stray from a straight
# motion by so many metres, and by this share of the way to the motion's nearer end.
_TOLERANCE, _WIDENING = 0.008, 0.15
_SHAKE_SECONDS, _USUAL_SHAKE = 0.5, 0.002  # with more metres of shake, these limits grow alike
_ROUNDING = 0.008  # metres more beside a corner that was cut
_WIDEST_TURN = np.radians(170)  # past a half turn, a robot would go the other way round


class GripperPath:
    def __init__(self, poses: Array, fps: float) -> None:
        """`poses` [T, 7] were recorded `fps` times a second."""
        rotations = Rotation.from_quat(poses[:, 3:])
        turns = np.cumsum([[0, 0, 0], *(rotations[1:] * rotations[:-1].inv()).as_rotvec()], 0)
        # In these six coordinates, a motion from one pose to another is a straight line.
        self._measured = np.hstack([poses[:, :3], _LEVER * turns])
        frames = _SMOOTHING_SECONDS * fps
        steady = median_filter(self._measured, (2 * int(frames) + 1, 1), mode="nearest")
        self._points = gaussian_filter1d(steady, frames, axis=0, mode="nearest")
        self._speeds = fps * np.linalg.norm(np.gradient(self._points, axis=0), axis=1)
        # What a parabola cannot follow for half a second is the hand's shake.
        window = 2 * max(round(_SHAKE_SECONDS * fps / 2), 1) + 1
        shake = self._measured - savgol_filter(self._measured, window, 2, axis=0, mode="nearest")
        self._slack = max(1, np.median(np.linalg.norm(shake, axis=1)) / _USUAL_SHAKE)

    def distance(self, first: int, second: int) -> float:
        return float(np.linalg.norm(self._measured[first] - self._measured[second]))

    def stops(self) -> list[int]:
        """The slowest frame of each pause between two motions."""
        speeds = self._speeds / self._slack
        return list(find_peaks(-speeds, height=-_STOPPED, prominence=_UNDER_WAY)[0])

    def is_straight(self, first: int, last: int, spare: float = 0) -> bool:
        """Whether one motion can stand for the path between these frames, with `spare` metres."""
        turn = np.linalg.norm(self._points[last, 3:] - self._points[first, 3:]) / _LEVER
        return bool(turn < _WIDEST_TURN and self._excess(first, last).max() <= spare)

    def corners(self, first: int, last: int) -> list[int]:
        """A few frames between these two that cut the path into straight motions."""
        frames, place = [first, last], 1
        while place < len(frames):
            if frames[place] - frames[place - 1] < 2 or self.is_straight(*frames[place - 1 :][:2]):
                place += 1
            else:
                frames.insert(place, self._sharpest(frames[place - 1], frames[place]))
        # Two cuts may flank one rounded corner, or a later cut may make an earlier one needless.
        for _ in range(2):
            place = 1
            while place < len(frames) - 1:
                for count in (1, 2):
                    if place + count < len(frames):
                        before, after = frames[place - 1], frames[place + count]
                        if (cuts := self._one_cut(before, after)) is not None:
                            frames[place : place + count] = cuts
                place += 1
        return frames[1:-1]

    def _one_cut(self, first: int, last: int) -> list[int] | None:
        """No frame or one that makes the path between these straight; None if it takes more."""
        if self.is_straight(first, last):
            return []
        cut = self._sharpest(first, last)
        legs = (first, cut), (cut, last)
        return [cut] if all(self.is_straight(*leg, spare=_ROUNDING) for leg in legs) else None

    def _sharpest(self, first: int, last: int) -> int:
        """The frame that is the longest way round: of a rounded corner, the nearest to its tip."""
        if self._excess(first, last).max() <= 0:  # it only turns too far
            gone = np.linalg.norm(self._points[first + 1 : last] - self._points[first], axis=1)
            return first + 1 + int(np.argmin(np.abs(gone - gone[-1] / 2)))
        strays = first + np.flatnonzero(self._excess(first, last) > 0)
        ends = self._points[[first, last], None]
        way = np.linalg.norm(self._points[strays] - ends, axis=-1).sum(0)
        return int(np.clip(strays[way.argmax()], first + 1, last - 1))

    def _excess(self, first: int, last: int) -> Array:
        """How far each frame lies beyond the tolerance of the straight motion between the two."""
        points = self._points[first : last + 1] - self._points[first]
        length = max(float(np.linalg.norm(points[-1])), 1e-9)
        # The straight motion never goes back, so a path that does, as in wiping, strays from it.
        along = np.maximum.accumulate(np.clip(points @ points[-1] / length, 0, length))
        strayed = np.linalg.norm(points - along[:, None] * points[-1] / length, axis=1)
        return strayed - self._slack * _TOLERANCE - _WIDENING * np.minimum(along, length - along)

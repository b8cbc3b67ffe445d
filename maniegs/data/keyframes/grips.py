"""When a gripper takes hold and when it lets go, from a noisy measure of how open it is."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import median_filter, minimum_filter1d

from maniegs.base.arrays import Array

_SWING = 0.06  # of the widest opening: less is jitter
_MOVING = 0.1  # of the widest opening, a second
_BLIP_SECONDS = 0.2  # a change that is undone sooner is a glitch
_SETTLING = 0.2  # of a closing: so much may follow the grasp, as an object gives way or shifts


@dataclass(frozen=True)
class Grip:
    """One motion of the fingers, from the last frame before it to the first one after."""

    opens: bool
    start: int
    end: int


def find_grips(opening: Array, fps: float, least_range: float) -> list[Grip]:
    """Closings and openings, by turns. They are changes: no one width tells that a hand is shut.

    `least_range` stands for the widest opening in a recording that never shows it.
    """
    opening = median_filter(opening, 2 * int(_BLIP_SECONDS * fps) + 1, mode="nearest")
    widest = max(float(np.abs(opening).max()), least_range)
    speeds = np.diff(opening) * fps / widest
    grips = []
    for frame, opens in _changes(opening, _SWING * widest, fps):
        moving = (speeds if opens else -speeds) > _MOVING
        start, end = frame - 1, frame
        while start > 0 and moving[start - 1]:
            start -= 1
        while end < len(moving) and moving[end]:
            end += 1
        grips.append(Grip(opens, start, end))
    return grips


def _changes(opening: Array, swing: float, fps: float) -> Iterator[tuple[int, bool]]:
    """A frame within each closing and each opening, and whether it is an opening."""
    lasting = minimum_filter1d(opening, int(fps) + 1, mode="nearest")

    def closing_after(frame: int) -> int:
        return frame + _first(np.maximum.accumulate(opening[frame:]) - opening[frame:] > swing)

    def release_after(frame: int, before: float) -> int:
        """A load can pry the fingers apart, but neither half of the way back nor for a second."""
        low = np.minimum.accumulate(opening[frame:])
        far = opening[frame:] - low > np.maximum(swing, (before - low) / 2)
        return frame + _first(far | (lasting[frame:] - low > 2 * swing))

    release = release_after(0, opening[0])
    if release < closing_after(0):
        yield release, True
    else:
        release = 0
    while (closing := closing_after(release)) < len(opening):
        before = opening[release:closing].max()
        release = release_after(closing, before)
        # Fingers may close in stages, and it is the last that takes hold.
        held = opening[closing:release]
        yield (
            closing + _first(held - held.min() < max(swing, _SETTLING * (before - held.min()))),
            False,
        )
        if release < len(opening):
            yield release, True


def _first(flags: Array) -> int:
    """The place of the first flag that is set, or the length if none is."""
    return int(np.argmax(np.append(flags, True)))

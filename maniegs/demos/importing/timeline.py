"""The frames of an episode, from streams that each have a rate of their own."""

from collections.abc import Callable, Mapping

import numpy as np

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError
from maniegs.base.limits import check_limit
from maniegs.data.foreign.series import Series

_STILL, _MOVED = 0.002, 0.02  # metres
_SLACK = 0.5  # seconds by which a stream may begin or end apart from the others
_EVENTS = 1.0  # rows a second, below which a gripper only reports changes
_LEAP, _LEAP_SPEED, _LEAP_STEPS = 0.08, 1.0, 4  # metres, metres a second, times the steps beside it


def frame_times(
    shots: Series, hand: Series, streams: Mapping[str, Series], state_at: Callable[[Array], Array]
) -> tuple[Array, list[str]]:
    """The times of those `shots` at which all `streams` are known, and warnings.

    A stream may lack rows only while nothing happens. `state_at` gives where the hand and its
    fingers are [T, n], in metres.
    """
    times = np.asarray(shots.times)
    start, end = (times if hand.times is None else hand.times)[[0, -1]]

    def moved(first: float, last: float) -> float:
        return float(np.linalg.norm(np.ptp(state_at(np.linspace(first, last, 10)), axis=0)))

    warnings, known = [], np.ones(len(times), bool)
    for name, stream in streams.items():
        if (taken := stream.times) is None or len(taken) < 2:
            continue
        if stream is not hand and not np.ptp(stream.values, axis=0).any():
            continue
        if taken[0] > end or taken[-1] < start:
            raise InputError(
                f"{name} and the hand were recorded at other times, or by other clocks: it begins "
                f"{taken[0] - start:+.1f} s from the hand. A camera's can be set by its time_offset"
            )
        if len(taken) < _EVENTS * (end - start) and name == "fingers.values":
            continue
        gaps = [*np.column_stack([taken[:-1], taken[1:]])[stream.gaps()]]
        for first, last in gaps + [(taken[-1], end)] * bool(end - taken[-1] > _SLACK):
            if (way := moved(first, last)) > _MOVED:
                raise InputError(
                    f"{name} has a gap of {last - first:.2g} s, {first - start:.1f} s after the "
                    f"start, in which the robot moves by {100 * way:.0f} cm"
                )
        if taken[0] - start > _SLACK and (way := moved(start, taken[0])) > _MOVED:
            warnings.append(f"{name} begins only after the robot has moved by {100 * way:.0f} cm")
        spare = np.median(np.diff(taken)) / 2
        if stream is hand or moved(start, max(start, taken[0])) > _STILL:
            known &= times >= taken[0] - spare
        if stream is hand or moved(min(end, taken[-1]), end) > _STILL:
            known &= times <= taken[-1] + spare
    if (early := times[-1] - end) > 2 * _SLACK:
        if moved(end - _SLACK, end) > _MOVED:
            raise InputError(f"the hand's record ends while it moves, {early:.1f} s too early")
        warnings.append(f"the hand's record, and so the demo, ends {early:.1f} s before the images")
    if len(times := times[known]) < 2:
        raise InputError(
            "has fewer than two frames in which both the camera and the hand are known"
        )
    check_limit("the episode", len(times), "frames")
    return times, warnings


def refuse_leaps(positions: Array, times: Array) -> None:
    """Without times or a column of episodes, nothing else shows a gap or a second demo."""
    steps = np.linalg.norm(np.diff(positions, axis=0), axis=1)
    speeds = steps / np.diff(times)
    beside = np.maximum(np.append(speeds[1:], 0), np.append(0, speeds[:-1]))
    if (leaps := (steps > _LEAP) & (speeds > np.maximum(_LEAP_SPEED, _LEAP_STEPS * beside))).any():
        frame = leaps.argmax()
        raise InputError(
            f"the hand leaps by {100 * steps[frame]:.0f} cm from frame {frame} to {frame + 1}. "
            "Either frames are missing there, or another demo begins: a table numbers its demos "
            "in a column named episode"
        )

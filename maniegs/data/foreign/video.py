"""Single frames of LeRobot's videos."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import av
import numpy as np

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError, reading
from maniegs.base.limits import check_limit

_HIGHEST_CODE = 4095


def read_video_frame(
    path: Path, seconds: float, fps: float, depth_coding: Mapping[str, Any] | None
) -> Array:
    """The frame at `seconds`: RGB, or metres if the video is coded as `depth_coding` says."""
    faults = (av.FFmpegError, IndexError, KeyError, TypeError)
    # The format is named, so that a playlist in a video's place cannot open other files.
    with reading(path, "the video", *faults), av.open(path, format="mp4") as container:
        stream = container.streams.video[0]
        check_limit(path, max(stream.width, stream.height), "pixels a side")
        # Frames that are stored out of order may lie before the key frame that a seek finds.
        for rewound in (0, 1):
            container.seek(int(max(seconds - rewound, 0) / (stream.time_base or 1)), stream=stream)
            later = (
                frame for frame in container.decode(stream) if frame.time > seconds - 0.5 / fps
            )
            if (frame := next(later, None)) and frame.time < seconds + 0.5 / fps:
                if depth_coding is None:
                    return frame.to_ndarray(format="rgb24")
                return _metres(path, frame, depth_coding)
    raise InputError(f"{path}: has no frame at {seconds:.3f} s")


def _metres(path: Path, frame: av.VideoFrame, coding: Mapping[str, Any]) -> Array:
    if frame.format.components[0].bits != 12:
        raise InputError(f"{path}: is {frame.format.name}, but LeRobot's depth videos have 12 bits")
    plane = frame.planes[0]
    codes = np.frombuffer(bytes(plane), "<u2").reshape(frame.height, -1)[:, : frame.width]
    low, high, shift = (coding[f"video.{name}"] for name in ("depth_min", "depth_max", "shift"))
    share = codes / _HIGHEST_CODE
    if coding.get("video.use_log", True):
        metres = (low + shift) * ((high + shift) / (low + shift)) ** share - shift
    else:
        metres = low + share * (high - low)
    # A pixel with no reading was stored as the nearest depth, and all that is too far as the last.
    return np.where((codes > 0) & (codes < _HIGHEST_CODE), metres, 0).astype(np.float32)

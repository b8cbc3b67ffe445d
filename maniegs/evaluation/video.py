"""An episode's frames as an animated GIF."""

from collections.abc import Sequence
from pathlib import Path

from PIL import Image

from maniegs.files import written_whole
from maniegs.geometry.poses import Array

FRAMES_A_SECOND = 10
_LAST_FRAME_MS = 1500  # the ending stays long enough to be seen


def write_video(path: Path, frames: Sequence[Array]) -> None:
    first, *rest = (Image.fromarray(frame) for frame in frames)
    durations = [1000 // FRAMES_A_SECOND] * len(rest) + [_LAST_FRAME_MS]
    path.parent.mkdir(exist_ok=True)
    with written_whole(path) as partial:
        first.save(partial, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)

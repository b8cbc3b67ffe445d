"""An episode's frames, with the chosen poses marked, as an animated GIF."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from maniegs.base.arrays import Array
from maniegs.base.files import written_whole
from maniegs.data.observation import ACTION_OPEN, ACTION_POSE, View
from maniegs.evaluation.rollout import Rollout
from maniegs.geometry.depth import project
from maniegs.geometry.poses import pose_to_matrix, transform_points

FRAMES_A_SECOND = 10
_LAST_FRAME_MS = 1500  # the ending stays long enough to be seen
_COLOURS = 255  # the last of a GIF's 256 stands for an unchanged pixel
_MIN_SIDE = 256  # pixels; smaller frames are enlarged, or the mark would hide the gripper
_OPEN, _CLOSED = (0, 255, 120), (255, 0, 220)
# Along the fingers and the palm, then up the wrist. In the gripper's frame, in metres.
_FORK = np.array([[0] * 7, [-4, -4, 0, 0, 0, 4, 4], [0, -6, -6, -11, -6, -6, 0]]).T / 100


def marked_frames(rollout: Rollout, camera: str) -> list[Image.Image]:
    """The frames that `camera` filmed, each with the pose that the gripper is heading for."""
    steps = zip(rollout.observations, rollout.decisions, rollout.clips, strict=False)
    return [
        _marked(frame, decision.action, seen["cameras"][camera])
        for seen, decision, clip in steps
        for frame in clip
    ]


def write_video(path: Path, frames: Sequence[Image.Image], pause: bool = True) -> None:
    # With one palette, a frame stores only the pixels that have changed.
    sample = Image.fromarray(np.concatenate([np.array(frame) for frame in frames[::-4]]))
    palette = sample.quantize(_COLOURS, Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    durations = [1000 // FRAMES_A_SECOND] * len(frames)
    if pause:
        durations[-1] = _LAST_FRAME_MS
    path.parent.mkdir(exist_ok=True)
    with written_whole(path) as partial:
        first.save(partial, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)


def _marked(frame: Array, action: Array, view: View) -> Image.Image:
    image = Image.fromarray(frame)
    zoom = max(1, _MIN_SIDE // image.width)
    image = image.resize((zoom * image.width, zoom * image.height), Image.Resampling.NEAREST)
    fork = transform_points(pose_to_matrix(action[ACTION_POSE]), _FORK)
    if np.isfinite(seen := project(fork, view["intrinsics"], view["camera_to_world"])).all():
        pixels = (seen + 0.5) * image.width / view["depth"].shape[1] - 0.5
        draw, line = ImageDraw.Draw(image), pixels.round().ravel().tolist()
        draw.line(line, "black", width=4)
        draw.line(line, _OPEN if action[ACTION_OPEN] > 0.5 else _CLOSED, width=2)
    return image

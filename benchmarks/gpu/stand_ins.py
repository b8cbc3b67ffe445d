"""Made-up demos and pretrained models, which cost a GPU what real ones do."""

import string
from pathlib import Path

import numpy as np
import transformers

from maniegs import write_demo
from maniegs.base.arrays import Array
from maniegs.data.observation import Observation, View
from maniegs.geometry.depth import pixel_rays
from maniegs.geometry.poses import rigid_matrix

_PIXELS, _DEMOS = 128, 4
_MIDDLE, _HALF = np.array([0.5, 0, 0]), 0.025  # metres: of the table, and of a block's side
_CAMERAS = {"front": (1.3, 0, 0.7), "left": (0.5, 0.8, 0.7), "right": (0.5, -0.8, 0.7)}
# Of the two blocks, the hand and the table.
_COLOURS = np.array([[200, 30, 30], [30, 30, 200], [230, 230, 230], [190, 180, 170]], np.uint8)
_HAND = np.array([[-0.03, -0.1, 0.045], [0.03, 0.1, 0.19]])


def write_models(folder: Path) -> list[str]:
    """Random weights in the shapes of MiniLM and DINOv2-small. Returns the settings for them."""
    letters = [*string.ascii_lowercase, *(f"##{each}" for each in string.ascii_lowercase)]
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters]
    text, vision = folder / "text", folder / "vision"
    transformers.logging.disable_progress_bar()
    transformers.BertTokenizer(vocab={w: n for n, w in enumerate(words)}).save_pretrained(text)
    bert = transformers.BertConfig(
        vocab_size=len(words), hidden_size=384, num_hidden_layers=6, intermediate_size=1536
    )
    transformers.BertModel(bert).save_pretrained(text)
    dino = transformers.Dinov2Config(hidden_size=384, num_attention_heads=6)
    transformers.Dinov2Model(dino).save_pretrained(vision)
    return [f"text.model={text}", "text.entailment_model=null", f"world.semantic_model={vision}"]


def write_demos(folder: Path) -> None:
    """A red block is put on a blue one."""
    rng, up = np.random.default_rng(0), np.array([0, 0, 2 * _HALF])
    for number in range(_DEMOS):
        shifts = rng.uniform(-0.08, 0.08, (2, 3)) * [1, 1, 0]
        red, blue = _MIDDLE + up / 2 + [[0, -0.15, 0], [0, 0.15, 0]] + shifts
        stops = [
            _observation(_MIDDLE + 8 * up, True, red, blue),
            _observation(red + 2 * up, True, red, blue),
            _observation(red, False, red, blue),
            _observation(red + 3 * up, False, red + 3 * up, blue),
            _observation(blue + up, True, blue + up, blue),
        ]
        write_demo(folder / f"stack/{number}.h5", stops, "stack")


def _observation(tip: Array, is_open: bool, *blocks: Array) -> Observation:
    boxes = [*(np.array([each - _HALF, each + _HALF]) for each in blocks), tip + _HAND]
    return Observation(
        cameras={name: _view(np.array(eye), boxes) for name, eye in _CAMERAS.items()},
        gripper_pose=np.array([*tip, 1, 0, 0, 0]),
        base_pose=np.array([0.0, 0, 0, 0, 0, 0, 1]),
        gripper_open=float(is_open),
        finger_positions=np.full(2, 0.04 if is_open else _HALF),
        instruction="stack the red block on the blue one",
    )


def _view(eye: Array, boxes: list[Array]) -> View:
    forward = _MIDDLE - eye
    right = np.cross(forward, [0, 0, 1])
    axes = np.stack([right, np.cross(forward, right), forward], 1)
    axes /= np.linalg.norm(axes, axis=0)
    intrinsics = np.array([[1.4, 0, 0.5], [0, 1.4, 0.5], [0, 0, 1 / _PIXELS]]) * _PIXELS
    rays = pixel_rays(intrinsics, _PIXELS, _PIXELS) @ axes.T + 1e-9
    depths = []
    for corners in boxes:
        planes = (corners - eye)[:, None, None] / rays
        enters, leaves = planes.min(0).max(-1), planes.max(0).min(-1)
        depths.append(np.where(enters < leaves, enters, np.inf))
    depths.append(-eye[2] / rays[..., 2])
    return View(
        rgb=_COLOURS[np.argmin(depths, 0)],
        depth=np.min(depths, 0).astype(np.float32),
        intrinsics=intrinsics,
        camera_to_world=rigid_matrix(axes, eye),
    )

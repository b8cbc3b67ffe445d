from dataclasses import replace

import numpy as np
import pytest

from maniegs.data.dataset import read_dataset
from maniegs.data.episode import loaders_of
from maniegs.evaluation.scenes import Trial


def view(left=40, width=14, colour=(220, 220, 220), depth=1.0):
    """A thing in front of a wall."""
    image = {"rgb": np.full((128, 128, 3), 90, np.uint8), "depth": np.full((128, 128), 1.5)}
    image["rgb"][50:70, left : left + width] = colour
    image["depth"][50:70, left : left + width] = depth
    return image


@pytest.mark.parametrize(
    ("stored", "seen", "differs"),
    [
        (view(), view(left=41), False),
        (view(), view(left=43), True),
        (view(), view(colour=(220, 40, 40)), True),
        (view(), view(depth=1.02), True),
        (view(width=1), view(width=0), True),
        (view(width=0), view(width=1), True),
    ],
)
def test_an_outline_may_move_by_a_pixel_in_the_same_scene(demos, stored, seen, differs):
    demo = read_dataset(demos / "open_drawer")[0]
    views = {**demo.views, **loaders_of({0: {"front": stored}})}
    trial = Trial(demo.scene, replace(demo, views=views))
    assert trial.differs_from_demo({"front": seen}) is differs

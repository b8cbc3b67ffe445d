from itertools import pairwise

import pytest

from agents.config import load_config
from maniegs.data.dataset import read_dataset
from maniegs.perception.perception import Perception
from maniegs.world_model.metrics import FOREGROUND, OBJECTS, NextFrame, an_object_moves

SEEING = Perception(load_config("cpu").scene)


def steps_of(episode):
    return list(pairwise(episode.observation(frame, ["front"]) for frame in episode.stops))


@pytest.mark.parametrize(
    ("source", "folder"), [("demos", "open_drawer"), ("recordings", "val/open_drawer")]
)
def test_only_the_pull_moves_a_drawer(request, source, folder):
    episode = read_dataset(request.getfixturevalue(source) / folder)[0]
    assert [an_object_moves(*map(SEEING.first_view, step)) for step in steps_of(episode)] == [
        False,
        False,
        True,
    ]


def test_the_objects_figures_leave_the_gripper_out(demos):
    now, then = steps_of(read_dataset(demos / "close_jar")[0])[0]  # only the gripper moves
    static = SEEING.frame(now).cloud
    both, objects = (
        NextFrame.between(*map(SEEING.first_view, (now, then)), parts).compare(static)
        for parts in (FOREGROUND, OBJECTS)
    )
    assert both["chamfer_m"] > 0.02
    assert objects["chamfer_m"] < 0.002
    assert objects["psnr"] > both["psnr"] + 3

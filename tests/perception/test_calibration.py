"""A table that has been moved, against a camera whose height is wrong by as much."""

from dataclasses import replace

import numpy as np
import pytest

from agents.config import load_config
from maniegs.data.dataset import read_dataset
from maniegs.disturbances.sensor import miscalibrated
from maniegs.perception.checks.diagnosis import diagnose
from tests.support.perceiving import hand_in_view, prepare_frame

SCENE = load_config("cpu").scene
ERRORS = [-0.028, -0.02, 0.02, 0.028]


@pytest.fixture(scope="module", params=["fingers", "arm"])
def seen(request):
    """Only that part of the robot is in view."""
    if request.param == "fingers":
        return hand_in_view()
    recordings = request.getfixturevalue("recordings")
    (episode,) = read_dataset(recordings / "val/close_jar/all_variations/episodes/episode0")
    return episode.observation(0, ["front"])


def with_camera_off(seen, metres):
    view = miscalibrated(seen["cameras"]["front"], np.array([0.005, -0.005, metres]), [0.7, 0, 0])
    return seen | {"cameras": {"front": view}}


def jars_height(seen, scene):
    heights = prepare_frame(seen, scene).objects.means[:, 2]
    return float(heights[heights < 0.2].quantile(0.9))


@pytest.mark.parametrize("error", ERRORS)
def test_a_camera_that_sees_the_robot_displaced_too_is_corrected(seen, error):
    wrong = with_camera_off(seen, error)
    assert not diagnose(wrong, SCENE).findings
    assert jars_height(wrong, SCENE) == pytest.approx(jars_height(seen, SCENE), abs=0.003)


@pytest.mark.parametrize("error", ERRORS)
def test_on_a_table_that_was_moved_objects_keep_their_heights(seen, error):
    wrong = replace(SCENE, table_height=SCENE.table_height + error)
    assert jars_height(seen, wrong) == pytest.approx(jars_height(seen, SCENE), abs=0.003)
    (fault,) = diagnose(seen, wrong).faults
    assert "at a height of -0.00" in fault
    assert "sees the robot in its place" in fault


@pytest.mark.parametrize(("error", "is_fault"), [(-0.02, True), (0.015, False), (0.024, True)])
def test_with_no_robot_in_view_only_a_usual_error_is_the_cameras(demos, error, is_fault):
    start = read_dataset(demos / "close_jar")[0].observation(0, ["front"])
    assert bool(diagnose(with_camera_off(start, error), SCENE).faults) == is_fault

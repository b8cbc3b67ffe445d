"""Finding a task's things again, in scenes whose layout is known."""

import numpy as np
import pytest

from agents.config import load_config
from agents.language.matching import colour_values
from agents.learning.episodes import suited_to
from agents.task_model.landmark import Landmark
from agents.task_model.learning.demos import demo_of, scenes_at
from agents.task_model.learning.request import learn_request
from agents.task_model.model import Anchor, TaskModel
from agents.task_model.survey import Survey
from maniegs.data.dataset import read_dataset
from maniegs.geometry.registration import wrapped
from maniegs.perception.perception import Perception
from maniegs.scene.matching import Probes
from tests.support.boxes import MIDDLE, box, scene_of, surface

MUG = [box(0.03, 0.03, 0.03), box(0.015, 0.008, 0.025, at=(0.045, 0))]
HERE = np.append(MIDDLE, 0)


def landmark_of(points):
    probes = np.random.default_rng(0).permutation(points)[:200]
    pattern = Probes(probes, np.ones(200, bool), np.zeros((200, 3)), np.zeros(200))
    return Landmark(points, points[:0], pattern, np.full(200, -1), np.zeros(200), False)


@pytest.mark.parametrize(("part", "rise", "expected"), [("wall", 0.004, 0), ("top", 0.007, 0.007)])
def test_a_height_changes_only_if_the_depth_shows_it(part, rise, expected):
    points = surface([box(0.04, 0.04, 0.05)]) - MIDDLE
    on_top = points[:, 2] > 0.099
    seen = points[on_top if part == "top" else ~on_top] + MIDDLE + [0, 0, rise]
    found = landmark_of(points).registered(seen, HERE + np.array([0, 0, rise, 0]), level=0)
    assert found[2] == pytest.approx(expected, abs=0.0015)


@pytest.mark.parametrize(("boxes", "yaw"), [(MUG, 0), (MUG[:1], np.pi)])
def test_a_second_look_corrects_a_turn_only_if_a_handle_shows_it(boxes, yaw):
    model = TaskModel("take it", [], [landmark_of(surface(boxes) - MIDDLE)], [])
    survey, wrong = Survey(scene_of(boxes), model, []), np.append(MIDDLE, np.pi)
    assert abs(wrapped(survey.turned_anew(Anchor(0, HERE, [1]), wrong)[3] - yaw)) < 0.15


def test_a_colour_that_says_how_gets_a_model_of_its_own(recordings):
    """One push reaches the green target, and the yellow one takes two. Nothing is ever held."""
    episodes = read_dataset(recordings / "train/slide_block_to_color_target")
    perception = Perception(suited_to(load_config("cpu"), episodes).scene)
    demos = [
        demo_of(each, scenes_at(each, each.stops, perception), colour_values(each.instructions[0]))
        for each in episodes
        if each.instructions[0].split()[-2] in ("green", "yellow")
    ]
    models = learn_request(demos)
    assert sorted(len(model.traces) for model in models) == [4, 6]
    assert not any(held for demo in demos for held in demo.held)

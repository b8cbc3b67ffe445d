"""The decision on its own: made-up modes and templates, in scenes of boxes."""

from dataclasses import replace

import numpy as np
import pytest

from agents.decision.feasibility import straightened
from agents.decision.posterior import Posterior
from agents.decision.presence import is_absent
from agents.decision.search import candidates_in
from agents.decision.terms import DEFAULT_WEIGHTS
from agents.network.heads.prediction import Mode
from agents.templates.template import Template
from maniegs.geometry.poses import turn_between
from maniegs.scene.scene import Scene
from tests.support.boxes import BLUE, CONFIG, box, pose, scene_of, surface

ASIDE = (0, 0.17)
CUBE, BAR, BODY = box(0.02, 0.02, 0.02), box(0.03, 0.008, 0.02), box(0.03, 0.03, 0.02)
MUG = [BODY, box(0.012, 0.005, 0.018, at=(0.042, 0))]


def template_of(*boxes, **fields):
    """For a target 10 cm above the middle."""
    points, rotation = surface(boxes) - pose()[:3, 3], pose()[:3, :3]
    template = Template(points, points[:0], [], True, True, rotation, np.zeros((4, 4)), 0.02)
    return replace(template, **fields)


def mode(mass=1.0, opens=True, **place):
    return Mode(pose(**place), np.array([opens, 1.0]), mass, 0.005)


def decided(scene, modes, *templates):
    posterior = Posterior(candidates_in(scene, modes, templates, DEFAULT_WEIGHTS), DEFAULT_WEIGHTS)
    target = posterior.choose(scene, CONFIG)[1]
    return target, posterior.chance_near(target[:3, 3])


def assert_at(target, **place):
    assert np.linalg.norm((target - pose(**place))[:3, 3]) < 0.003
    assert np.degrees(turn_between(target, pose(**place))) < 4


def test_a_template_corrects_the_networks_pose():
    off = mode(at=(0.008, -0.006), height=0.104, yaw_deg=12)
    assert_at(decided(scene_of([BAR]), [off], template_of(BAR))[0])


@pytest.mark.parametrize(
    ("first", "mass", "switches"),
    [([box(0.026, 0.016, 0.02, at=ASIDE)], 0.3, True),
     ([box(0.026, 0.016, 0.02, at=ASIDE)], 0.001, False),
     ([box(0.03, 0.008, 0.02, at=ASIDE)], 0.3, False), ([], 0.05, False)],
    ids=["another shape", "another shape, but sure", "the same shape", "free space"],
)  # fmt: skip
def test_a_runner_up_wins_only_if_likely_and_the_first_choice_is_seen_to_be_wrong(
    first, mass, switches
):
    modes = [mode(1 - mass, at=ASIDE), mode(mass)]
    target, _ = decided(scene_of([BAR, *first]), modes, template_of(BAR))
    assert np.linalg.norm((target - modes[switches].pose)[:3, 3]) < 0.003


@pytest.mark.parametrize(("height", "found"), [(0.1, True), (0.15, False), (None, False)])
def test_the_whole_scene_is_searched_only_at_the_height_of_a_unique_step(height, found):
    scene, off = scene_of([BAR, box(0.02, 0.02, 0.02, at=(0, -0.17))]), mode(at=ASIDE, yaw_deg=10)
    target, _ = decided(scene, [off], template_of(BAR, unique_at=height))
    assert_at(target, **({} if found else {"at": ASIDE, "yaw_deg": 10}))


@pytest.mark.parametrize(("spread", "switches"), [(0.0, True), (0.5, False)])
def test_colour_tells_two_objects_apart_only_if_the_demos_had_one(spread, switches):
    scene = scene_of([CUBE, box(0.02, 0.02, 0.02, at=ASIDE, colour=BLUE)])
    template = template_of(CUBE, hue=(0.962, 0.192, 0.192), hue_spread=spread)
    target, _ = decided(scene, [mode(0.6, at=ASIDE), mode(0.4)], template)
    assert_at(target, at=(0, 0) if switches else ASIDE)


@pytest.mark.parametrize("also", [[], [MUG], [[BODY]]], ids=["alone", "twice", "with a blind one"])
def test_a_small_handle_decides_the_turn_against_the_network_and_the_wrist(also):
    scene = scene_of(MUG, gripper=pose(height=0.6, yaw_deg=180))
    templates = [template_of(*boxes) for boxes in (*also, MUG)]
    assert_at(decided(scene, [mode(yaw_deg=180)], *templates)[0])


@pytest.mark.parametrize(("neighbour", "yaw_deg"), [((0, 0.065), 90), ((0.065, 0), 0)])
def test_of_equal_grasps_it_takes_one_with_room_for_the_fingers(neighbour, yaw_deg):
    scene = scene_of(
        [CUBE, box(0.02, 0.02, 0.02, at=neighbour)], gripper=pose(height=0.6, yaw_deg=20)
    )
    assert_at(decided(scene, [mode()], template_of(CUBE))[0], yaw_deg=yaw_deg)


@pytest.mark.parametrize(("wrist", "nearest"), [(10, 0), (75, 90), (-100, -90), (170, 180)])
def test_of_equal_grasps_it_takes_the_nearest_turn(wrist, nearest):
    scene = scene_of([CUBE], gripper=pose(height=0.6, yaw_deg=wrist))
    assert_at(decided(scene, [mode(yaw_deg=nearest + 180)], template_of(CUBE))[0], yaw_deg=nearest)


@pytest.mark.parametrize(("demos_deg", "yaw_deg"), [(100, 90), (70, 0)])
def test_closed_fingers_turn_as_the_network_says_if_the_demos_turned_so_far(demos_deg, yaw_deg):
    scene = scene_of([CUBE], is_open=False, opening=0.02)
    template = template_of(CUBE, was_open=False, largest_turn=np.radians(demos_deg))
    assert_at(decided(scene, [mode(yaw_deg=90)], template)[0], yaw_deg=yaw_deg)


def test_confidence_follows_the_fit_and_the_rivals():
    template, twins = template_of(BAR, unique_at=0.1), [BAR, box(0.03, 0.008, 0.02, at=ASIDE)]
    assert decided(scene_of([BAR]), [mode(at=(0.04, 0))], template)[1] > 0.9  # rescued
    assert decided(scene_of([BODY]), [mode()], template)[1] < 0.8
    even = decided(scene_of(twins), [mode(0.5), mode(0.5, at=ASIDE)], template_of(BAR))[1]
    assert even == pytest.approx(0.5, abs=0.15)


def test_the_searches_of_an_action_are_bounded(monkeypatch):
    searches = []
    monkeypatch.setattr(Scene, "locate", lambda *given: searches.append(given) or [])
    decided(scene_of([BAR]), [mode(0.2)] * 5, *[template_of(BAR, unique_at=0.1)] * 100)
    assert 0 < len(searches) <= 20


@pytest.mark.parametrize(
    ("boxes", "absent"),
    [
        ([BAR], False),
        ([BODY, box(0.03, 0.008, 0.02, at=ASIDE)], False),
        ([box(0.02, 0.02, 0.03)], True),
        ([], True),
    ],
    ids=["there", "elsewhere", "another shape", "a bare table"],
)
def test_a_small_thing_is_absent_only_if_it_is_nowhere(boxes, absent):
    scene, templates = scene_of(boxes), [template_of(BAR)]
    found = candidates_in(scene, [mode()], templates, DEFAULT_WEIGHTS)
    chosen, _ = Posterior(found, DEFAULT_WEIGHTS).choose(scene, CONFIG)
    assert is_absent(scene, None, templates, found, chosen) == absent


@pytest.mark.parametrize(
    ("height", "is_open", "travel", "expected"),
    [
        (0.03, True, [0.02, 0.01, -0.05], [0, 0, -0.05]),
        (0.03, True, [0.2, 0, -0.05], [0.2, 0, -0.05]),
        (0.03, False, [0.02, 0, -0.05], [0.02, 0, -0.05]),
        (0.2, True, [0.02, 0, -0.05], [0.02, 0, -0.05]),
    ],
)
def test_only_a_withdrawal_is_straightened(height, is_open, travel, expected):
    scene, target = scene_of([CUBE], gripper=pose(height=height), is_open=is_open), np.eye(4)
    target[:3, 3] = travel
    tip = straightened(scene.hand.pose @ target, scene)[:3, 3]
    np.testing.assert_allclose(scene.hand.local(tip), expected, atol=1e-9)

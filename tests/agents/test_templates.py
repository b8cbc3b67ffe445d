from dataclasses import asdict, replace
from itertools import pairwise

import numpy as np
import pytest
import roma
import torch

from agents.checkpoint import read_policies
from agents.config import load_config
from agents.learning.action_errors import ActionError
from agents.learning.episodes import read_demos
from agents.learning.templates import templates_of
from agents.learning.train import train
from agents.learning.transitions import recorded_action
from agents.network.heads.prediction import Action
from agents.network.heads.votes import Votes
from agents.policy import Choice, Policy
from agents.templates.learning import learn_templates
from agents.templates.refinement import Refiner
from agents.templates.scenery import Scenery
from agents.templates.template import Template
from envs.collect import collect
from envs.simulators import find_simulator
from maniegs.geometry.rigid import Pose
from maniegs.perception.surfaces import Surfaces
from maniegs.training.cache import Cache
from maniegs.training.checkpoint import read_checkpoint

CPU = torch.device("cpu")
CONFIG = load_config("tiny", ["scene.cameras=[front,left_shoulder]"])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("jars")
    collect(find_simulator("tabletop"), ["close_jar"], 9, folder)
    return folder


@pytest.fixture(scope="module")
def unseen(folder):
    return read_demos(folder)[6:]


@pytest.fixture(scope="module")
def policy(folder):
    policy = Policy.untrained(CONFIG, CPU)
    return replace(policy, templates=learn_templates(read_demos(folder)[:6], policy.perception))


def shifted(action, shift, yaw=0.0):
    turn = roma.rotvec_to_rotmat(torch.tensor([0, 0, yaw]))
    pose = Pose(turn @ action.pose.rotation, action.pose.position + torch.tensor(shift))
    return replace(action, pose=pose)


def choice_among(actions, weights):
    """As from a network with one vote for each."""
    positions = torch.stack([action.pose.position for action in actions])[None]
    votes = Votes(
        log_weights=torch.tensor([weights]).log(),
        flag_logits=torch.stack([20 * action.flags - 10 for action in actions])[None],
        voters=positions,
        positions=positions,
        spreads=torch.full((1, len(actions)), 0.005),
        rotations=torch.stack([action.pose.rotation for action in actions])[None, :, None],
        rotation_log_weights=torch.zeros(1, len(actions), 1),
    )
    return Choice(actions[0], votes, None)


def refined_steps(policy, demo, propose, sentence=None):
    """Each step's proposal, refined action and recorded action."""
    refiner = Refiner(policy)
    for stop, keyframe in pairwise(demo.stops):
        seen, truth = demo.observation(stop, CONFIG.scene.cameras), recorded_action(demo, keyframe)
        views, choice = policy.perception.views(seen), propose(truth)
        frame = policy.perception.fused(views, seen)
        said = sentence or seen["instruction"]
        yield choice.action, refiner.refined(choice, frame, views, said), truth


def nearby(truth):
    return choice_among([shifted(truth, [0.007, -0.006, 0.004])], [1.0])


def test_a_pose_that_is_a_centimetre_off_ends_within_millimetres(policy, unseen):
    steps = [step for demo in unseen for step in refined_steps(policy, demo, nearby)]
    errors = [ActionError.between(refined, truth).metres for _, refined, truth in steps]
    assert np.median(errors) < 0.002
    assert max(errors) < 0.0105  # none is worse than it was proposed


def test_a_lone_object_is_found_anywhere_but_a_choice_between_two_is_the_networks(policy, unseen):
    def far_off(truth):
        return choice_among([shifted(truth, [-0.12, 0.1, 0])], [1.0])

    for demo in unseen:
        steps = list(refined_steps(policy, demo, far_off))
        _, to_lid, lid = next(step for step in steps if not step[2].flags[0])
        assert ActionError.between(to_lid, lid).metres < 0.003
        _, to_jar, jar = next(
            step for step in steps if (step[2].pose.position - lid.pose.position)[:2].norm() > 0.03
        )
        assert ActionError.between(to_jar, jar).metres > 0.1


def box(*half, centre=(0, 0, 0)):
    """Points 2 mm apart on its faces."""
    grid = np.stack(np.meshgrid(*(np.arange(-h, h + 1e-6, 0.002) for h in half)), -1).reshape(-1, 3)
    return grid[(np.abs(grid) > np.array(half) - 1e-3).any(1)] + centre


CUBE, BAR = box(0.02, 0.02, 0.02), box(0.03, 0.008, 0.02)
BODY = box(0.03, 0.03, 0.02)
MUG = np.concatenate([BODY, box(0.01, 0.004, 0.014, centre=(0.046, 0, 0))])
AT = Action(
    Pose(torch.diag(torch.tensor([1.0, -1, -1])), torch.tensor([0.5, 0, 0.2])), torch.ones(2)
)
ASIDE, RED, BLUE = [0, 0.2, 0], (200, 20, 20), (20, 20, 200)


@pytest.fixture
def refined_among(policy, unseen, monkeypatch):
    """What a template of `shape` makes of a choice, among things that lie relative to AT."""

    def refined(shape, choice, things, colours=None, also=None, **measures):
        points = np.concatenate(things) + AT.pose.position.numpy()
        rgb = np.repeat(colours or [RED] * len(things), [*map(len, things)], 0)
        monkeypatch.setattr(Scenery, "look", lambda *_: Surfaces(points, rgb, [], [], []))
        requests, rotation = policy.templates[0].requests, AT.pose.rotation.numpy()
        template = Template(
            requests, True, True, rotation, shape, shape[:0], np.zeros((4, 4)), 0.02, **measures
        )
        others = [] if also is None else [replace(template, core=also)]
        taught = replace(policy, templates=[*others, template])
        return next(refined_steps(taught, unseen[0], lambda _: choice))[1]

    return refined


@pytest.mark.parametrize(
    ("first", "odds", "switches"),
    [(box(0.026, 0.014, 0.02), 0.4, True), (box(0.026, 0.014, 0.02), 0.001, False),
     (BAR, 0.9, False), (BAR[:0], 0.9, False)],
    ids=["another shape", "another shape, but sure", "the same shape", "free space"],
)  # fmt: skip
def test_a_runner_up_wins_only_if_likely_and_the_first_choice_is_seen_to_be_wrong(
    refined_among, first, odds, switches
):
    choice = choice_among([shifted(AT, ASIDE), AT], [1 / (1 + odds), odds / (1 + odds)])
    refined = refined_among(BAR, choice, [BAR, first + ASIDE])
    assert ActionError.between(refined, AT if switches else choice.action).metres < 0.003


@pytest.mark.parametrize(("height", "found"), [(0.2, True), (0.25, False), (None, False)])
def test_the_whole_scene_is_searched_only_at_the_height_of_a_unique_step(
    refined_among, height, found
):
    choice = choice_among([shifted(AT, ASIDE, yaw=0.2)], [1.0])
    refined = refined_among(BAR, choice, [BAR, CUBE - ASIDE], unique_at=height)
    error = ActionError.between(refined, AT if found else choice.action)
    assert error.metres < 0.002
    assert error.degrees < 2


@pytest.mark.parametrize(("spread", "switches"), [(0.0, True), (0.5, False)])
def test_colour_tells_two_objects_apart_only_if_the_demos_had_one(refined_among, spread, switches):
    choice, hue = choice_among([shifted(AT, ASIDE), AT], [0.6, 0.4]), (0.962, 0.192, 0.192)
    things, colours = [CUBE, CUBE + ASIDE], [RED, BLUE]
    refined = refined_among(CUBE, choice, things, colours, hue=hue, hue_spread=spread)
    assert ActionError.between(refined, AT if switches else choice.action).metres < 0.002


@pytest.mark.parametrize(("said", "by_hue"), [("shut a jar", True), ("shut a red jar", False)])
def test_hue_finds_an_object_only_if_the_sentence_names_no_colour(folder, policy, said, by_hue):
    """Else demos that all pressed a red button would overrule "press the green one"."""
    demos = [replace(demo, instructions=[said]) for demo in read_demos(folder)[:3]]
    spreads = [template.hue_spread for template in learn_templates(demos, policy.perception)]
    assert (min(spreads) < 0.1) if by_hue else (min(spreads) >= 1)


@pytest.mark.parametrize("also", [None, MUG, BODY], ids=["alone", "twice", "beside a blind one"])
def test_a_small_handle_decides_the_turn(refined_among, also):
    askew = choice_among([shifted(AT, [0, 0, 0], np.pi)], [1.0])
    refined = refined_among(MUG, askew, [MUG], also=also)
    assert ActionError.between(refined, AT).degrees < 3


@pytest.mark.parametrize(("neighbour", "degrees"), [((0, 0.065, 0), 90), ((0.065, 0, 0), 0)])
def test_of_equal_grasps_it_takes_one_with_room_for_the_fingers(refined_among, neighbour, degrees):
    refined = refined_among(CUBE, choice_among([AT], [1.0]), [CUBE, CUBE + neighbour])
    error = ActionError.between(refined, AT)
    assert error.metres < 0.002
    assert error.degrees == pytest.approx(degrees, abs=3)


def test_templates_serve_any_colour_but_no_other_request(policy, unseen):
    def correction(sentence):
        proposed, refined, _ = next(refined_steps(policy, unseen[0], nearby, sentence))
        return ActionError.between(refined, proposed).metres

    assert correction("close the violet jar") > 0.007
    assert correction("open the top drawer") == 0


def test_what_is_carried_is_no_part_of_the_scenery(policy, unseen):
    demo, scenery, counts = unseen[0], Scenery(), []
    for stop in demo.stops[:4]:  # the last is the lift after the grasp
        seen = demo.observation(stop, CONFIG.scene.cameras)
        views = policy.perception.views(seen)
        pair = scenery.look(views, seen["gripper_open"] > 0.5), Scenery().look(views, True)
        counts.append([(surfaces.points[:, 2] > 0.1).sum() for surfaces in pair])
    aloft, with_the_lid = counts[-1]
    assert aloft < 0.1 * with_the_lid


def test_one_demo_makes_no_template(policy, unseen):
    assert learn_templates(unseen[:1], policy.perception) == []


def test_a_checkpoint_keeps_them(policy, folder, tmp_path):
    config = load_config(
        "tiny",
        [
            "scene.cameras=[front,left_shoulder]",
            "data.demos=6",
            "train.steps=2",
            "loss.world_samples=0",
        ],
    )
    path = train(config, folder, tmp_path, None, CPU)
    kept = read_policies(read_checkpoint(path), CPU)[0].templates
    assert len(kept) == len(policy.templates) > 0
    for stored, made in zip(kept, policy.templates, strict=True):
        np.testing.assert_equal(asdict(stored), asdict(made))


def test_a_resumed_run_does_not_make_them_again(policy, folder, tmp_path, monkeypatch):
    demos, store = read_demos(folder)[:2], Cache(tmp_path)
    made = templates_of(demos, policy.perception, store)
    monkeypatch.setattr("agents.templates.learning.learn_templates", lambda *_: [])
    assert len(templates_of(demos, policy.perception, store)) == len(made) > 0
    assert templates_of(read_demos(folder)[1:3], policy.perception, store) == []

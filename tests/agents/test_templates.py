from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
import roma
import torch

from agents.config import load_config
from agents.learning.action_errors import ActionError
from agents.learning.episodes import read_demos
from agents.learning.train import train
from agents.learning.transitions import recorded_action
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


@pytest.mark.parametrize(
    ("at_first_choice", "odds", "switches"),
    [
        ("another shape", 0.4, True),
        ("another shape", 0.001, False),
        ("the same shape", 0.9, False),
        ("free space", 0.9, False),
    ],
)
def test_a_runner_up_wins_only_if_likely_and_the_first_choice_is_seen_to_be_wrong(
    policy, unseen, monkeypatch, at_first_choice, odds, switches
):
    rng, truth = np.random.default_rng(0), recorded_action(unseen[0], unseen[0].stops[1])
    shape, first = rng.uniform([-0.03, -0.01, -0.05], [0.03, 0.01, -0.05], (400, 3)), [0, 0.2, 0]
    others = {
        "another shape": shape + rng.normal(0, 0.005, shape.shape),
        "the same shape": shape,
        "free space": shape[:0],
    }
    points = np.concatenate([shape, others[at_first_choice] + first]) + truth.pose.position.numpy()
    monkeypatch.setattr(Scenery, "look", lambda *_: Surfaces(points, [], [], []))
    rotation, requests = truth.pose.rotation.numpy(), policy.templates[0].requests
    template = Template(requests, True, True, rotation, shape, shape[:0], np.zeros((4, 4)), 0)
    choice = choice_among([shifted(truth, first), truth], [1 / (1 + odds), odds / (1 + odds)])

    steps = refined_steps(replace(policy, templates=[template]), unseen[0], lambda _: choice)
    proposed, refined, _ = next(steps)
    assert ActionError.between(refined, truth if switches else proposed).metres < 0.003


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
    kept = Policy.from_checkpoint(read_checkpoint(path), CPU).templates
    assert len(kept) == len(policy.templates) > 0
    for stored, made in zip(kept, policy.templates, strict=True):
        assert stored.requests == made.requests
        for name in ("core", "fringe", "rotation", "error"):
            np.testing.assert_allclose(getattr(stored, name), getattr(made, name), atol=2e-4)

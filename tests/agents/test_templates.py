from dataclasses import asdict, replace
from functools import reduce
from itertools import pairwise

import numpy as np
import pytest
import torch
from agents.learning.geometry import templates_of
from agents.templates.learning import learn_templates

from agents.checkpoint import read_policies
from agents.config import load_config
from agents.decision.posterior import Posterior
from agents.decision.search import candidates_in
from agents.learning.episodes import read_demos
from agents.learning.train import train
from agents.network.heads.prediction import Mode
from agents.policy import Policy
from envs.collect import collect
from envs.simulators import find_simulator
from maniegs.geometry.poses import pose_to_matrix, rigid_matrix
from maniegs.scene.scene import Scene
from maniegs.training.cache import Cache
from maniegs.training.checkpoint import read_checkpoint

NEARBY = [0.007, -0.006, 0.004]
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


def decided_steps(policy, demo, shift, sentence=None):
    """How far each step's decision is from the demo's target, if the network is off by `shift`."""
    scene, to_base = None, np.linalg.inv(pose_to_matrix(demo.base_pose))
    for stop, keyframe in pairwise(demo.stops):
        seen, recorded = demo.observation(stop, CONFIG.scene.cameras), demo.action(keyframe)
        scene = scene.followed_by(seen) if scene else Scene(seen, policy.perception)
        truth = to_base @ pose_to_matrix(recorded[:7])
        mode = Mode(rigid_matrix(np.eye(3), shift) @ truth, recorded[7:], 1.0, 0.005)
        templates = policy.templates_for(sentence or seen["instruction"])
        found = candidates_in(scene, [mode], templates, policy.weights)
        target = Posterior(found, policy.weights).choose(scene, CONFIG)[1]
        yield np.linalg.norm((target - truth)[:3, 3])


def test_a_pose_that_is_a_centimetre_off_ends_within_millimetres(policy, unseen):
    errors = [error for demo in unseen for error in decided_steps(policy, demo, NEARBY)]
    assert np.median(errors) < 0.002
    assert max(errors) < 0.0105  # none is worse than it was proposed


def test_a_lone_object_is_found_anywhere_but_a_choice_between_two_is_the_networks(policy, unseen):
    for demo in unseen:
        errors, targets = list(decided_steps(policy, demo, [-0.12, 0.1, 0])), demo.keyframes
        grasp = np.argmin(demo.gripper_open[targets])
        places = demo.gripper_pose[targets, :2]
        over_the_jar = np.argmax(np.linalg.norm(places - places[grasp], axis=1) > 0.03)
        assert errors[grasp] < 0.003
        assert errors[over_the_jar] > 0.1


@pytest.mark.parametrize(("said", "by_hue"), [("shut a jar", True), ("shut a red jar", False)])
def test_hue_finds_an_object_only_if_the_sentence_names_no_colour(folder, policy, said, by_hue):
    """Else demos that all pressed a red button would overrule "press the green one"."""
    demos = [replace(demo, instructions=[said]) for demo in read_demos(folder)[:3]]
    spreads = [template.hue_spread for template in learn_templates(demos, policy.perception)]
    assert (min(spreads) < 0.1) if by_hue else (min(spreads) >= 1)


def test_templates_serve_any_colour_but_no_other_request(policy, unseen):
    assert next(decided_steps(policy, unseen[0], NEARBY, "close the violet jar")) < 0.003
    assert next(decided_steps(policy, unseen[0], NEARBY, "open the top drawer")) > 0.01


def test_what_is_carried_does_not_stand_in_the_scene(policy, unseen):
    first, *later = (unseen[0].observation(s, CONFIG.scene.cameras) for s in unseen[0].stops[:4])
    lifted = reduce(Scene.followed_by, later, Scene(first, policy.perception))
    aloft, with_the_lid = ((s.points[:, 2] > 0.1).sum() for s in (lifted.standing, lifted.surfaces))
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

"""The whole network in float64, moved rigidly with its references: no base frame helps it."""

from dataclasses import replace

import pytest
import torch

from agents.config import load_config
from agents.language.encoder import Words
from agents.network.network import Inputs
from agents.policy import new_network
from maniegs.perception.frame import Cloud, PatchScene
from maniegs.perception.parts import Part
from maniegs.world_model.action import GripperMotion
from tests.support.symmetry import (
    assert_same,
    gaussians,
    motions,
    moved_points,
    normal,
    rotations,
    shaken,
    uniform,
)

BATCH, TEXT_WIDTH = 3, 16
SMALL = {"degree": 2, "scales": (0.001, 0.01)}


@pytest.fixture
def network():
    return shaken(new_network(load_config("cpu", ["loss.world_samples=2"]), TEXT_WIDTH))


@pytest.fixture
def inputs():
    patches = gaussians(BATCH, 12, 5, reach=0.02, **SMALL)
    scene = PatchScene(
        patches=replace(patches, means=patches.means + 0.2 * normal(BATCH, 12, 1, 3)),
        up=rotations(BATCH)[:, 2],
        base=normal(BATCH, 3),
        gripper=motions(BATCH, reach=0.2),
        grip=uniform(0, 0.04, BATCH, 2),
    )
    present = torch.ones(BATCH, 4, dtype=torch.bool)
    words = Words(normal(BATCH, 4, TEXT_WIDTH), present, colours=uniform(0, 1, BATCH, 3, 3))
    return Inputs(scene, words, torch.arange(BATCH))


@pytest.fixture
def cloud():
    parts = torch.tensor([Part.HAND, Part.OBJECT]).repeat(BATCH, 20)
    return Cloud(gaussians(BATCH, 40, reach=0.2, **SMALL), parts)


@pytest.fixture
def motion():
    return motions(BATCH)


def moved(inputs, motion):
    return replace(inputs, scene=inputs.scene.transformed(motion))


def test_votes_move_with_the_scene(network, inputs, motion):
    votes, moved_votes = network(inputs)[0], network(moved(inputs, motion))[0]
    assert_same(moved_votes.positions, moved_points(votes.positions, motion))
    assert_same(moved_votes.rotations, motion.rotation[:, None, None] @ votes.rotations)
    for name in ("log_weights", "flag_logits", "spreads", "rotation_log_weights"):
        assert_same(getattr(moved_votes, name), getattr(votes, name))

    expected, chosen = motion @ votes.best().pose, moved_votes.best().pose
    assert_same(chosen.position, expected.position)
    assert_same(chosen.rotation, expected.rotation)


def test_the_references_matter(network, inputs, motion):
    """Turning the objects alone is another scene, and must give other votes."""
    only_objects = replace(inputs.scene, patches=inputs.scene.transformed(motion).patches)
    votes = network(replace(inputs, scene=only_objects))[0]
    assert (votes.log_weights - network(inputs)[0].log_weights).abs().max() > 0.01


def test_regressed_gaussians_move_with_the_scene(network, inputs, cloud, motion):
    regressed, features = network.regressor(cloud, network(inputs)[1])
    tokens = network(moved(inputs, motion))[1]
    actual, moved_features = network.regressor(cloud.transformed(motion), tokens)
    for name, expected in vars(regressed.transformed(motion).gaussians).items():
        assert not torch.allclose(
            getattr(regressed.gaussians, name), getattr(cloud.gaussians, name)
        )
        assert_same(getattr(actual.gaussians, name), expected)
    assert_same(moved_features, features)


@pytest.mark.parametrize("turning", [True, False])
def test_predicted_motion_turns_with_scene_and_action(network, inputs, cloud, motion, turning):
    start, target = inputs.scene.gripper, motions(BATCH, reach=0.2)
    if not turning:
        target = replace(target, rotation=start.rotation)
    command = GripperMotion(start, target, uniform(0, 1, BATCH).round())

    def displacement(cloud, inputs, command):
        after = network.dynamics(cloud, network(inputs)[1], command)
        return after.gaussians.means - cloud.gaussians.means

    assert_same(
        displacement(cloud.transformed(motion), moved(inputs, motion), command.transformed(motion)),
        displacement(cloud, inputs, command) @ motion.rotation.mT,
    )

from dataclasses import replace

import numpy as np
import pytest
import torch

from maniegs import Gaussians
from maniegs.gaussians.points import gaussians_from_points
from maniegs.mae.config import load_config
from maniegs.mae.groups import Groups, grouped, normalised, spread
from maniegs.mae.networks.attributes import Attributes
from maniegs.mae.networks.models import MODELS, Batch
from tests.support.symmetry import assert_same, gaussians, motions, shaken


def batch_of(splats, config, labels):
    sample = normalised(splats, splats, config.input.sh_degree)
    return Batch(grouped(sample, config.input, np.random.default_rng(0)), sample[:5], labels)[None]


def gradients(task, *overrides):
    """For one object, and for the same one moved and enlarged."""
    config, splats, motion = load_config("tiny", overrides), gaussians(128), motions()
    moved = splats.transformed(motion.rotation, motion.position)
    model = shaken(MODELS[task](config, 3))
    for each in (splats, replace(moved, means=7 * moved.means, scales=7 * moved.scales)):
        model.zero_grad()
        labels = torch.arange(5 if task == "segment" else 1) % 3
        model.losses(batch_of(each, config, labels))["total"].backward()
        yield torch.cat([w.grad.flatten() for w in model.parameters() if w.grad is not None])


@pytest.mark.parametrize("degree", range(4))
@pytest.mark.parametrize("task", MODELS)
def test_moving_objects_leaves_training_unchanged(task, degree):
    assert_same(*gradients(task, f"input.sh_degree={degree}"), 1e-8)


@pytest.mark.parametrize("task", MODELS)
def test_it_changes_the_plain_backbones(task):
    still, moved = gradients(task, "model.backbone=plain")
    assert (still - moved).norm() > 0.05 * still.norm()


def test_points_on_a_grid_fall_into_the_same_groups_in_any_pose():
    points = np.unique(np.random.default_rng(0).integers(-6, 6, (400, 3)), axis=0)
    splats, config = gaussians_from_points(points), load_config("tiny").input
    splats, motion = replace(splats, opacities=torch.rand(len(splats))), motions()
    still, moved = (
        grouped(spread(each, 128), config, np.random.default_rng(0)).patches.opacities
        for each in (splats, splats.transformed(motion.rotation, motion.position))
    )
    assert still.equal(moved)


def test_the_autoencoder_does_not_see_the_masked_splats():
    config = load_config("tiny", ["input.sh_degree=3"])
    model, groups = (
        shaken(MODELS["pretrain"](config)),
        batch_of(gaussians(128), config, torch.zeros(1)).groups,
    )
    other = gaussians(*groups.patches.opacities.shape)
    other.means[:, :, 0] = groups.centres
    parts = groups.patches[:, : model.visible], other[:, model.visible :]
    changed = Groups(Gaussians.combine(lambda pair: torch.cat(pair, 1), parts), groups.cloud)
    assert_same(model(changed).offsets, model(groups).offsets)


def test_attributes_give_their_splats_back():
    patches = gaussians(2, 3, 4)
    attributes = Attributes.of(patches)
    again = Attributes.of(attributes.as_patches(patches.means[:, :, 0]))
    torch.testing.assert_close(vars(again), vars(attributes))

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from agents.config import load_config
from agents.learning.augment.recolouring import recolourings
from agents.learning.objective import losses
from agents.learning.sampler import Sampler
from agents.learning.transitions import training_transitions
from agents.policy import Policy
from maniegs import render
from maniegs.data.dataset import read_dataset
from maniegs.perception.parts import Part
from maniegs.training.cache import Cache
from tests.support.perceiving import prepare_frame

CPU = torch.device("cpu")


def transitions_of(episodes, config):
    return training_transitions(episodes, config, CPU, Cache(Path()))


def sampler_and_policy(data, *overrides):
    config = load_config("tiny", overrides)
    policy = Policy.untrained(config, CPU)
    return Sampler(transitions_of(read_dataset(data), config), policy.text, config), policy


def test_augmentation_moves_scene_cameras_and_action_together(demos):
    settings = ["loss.semantic=0", "loss.world_samples=4", "scene.gaussians=4096", "world.views=1"]
    moving, still = (
        sampler_and_policy(demos / "close_jar", *settings, *more)[0].batch(0)
        for more in ([], ["augment.yaw_deg=0", "augment.shift=[0,0,0]"])
    )
    assert (moving.action.pose.position - still.action.pose.position).norm(dim=-1).min() > 0.01

    def unchanged_by_a_rigid_motion(batch):
        world, scene, target = batch.world, batch.inputs.scene, batch.action.pose
        hand = world.next_cloud.parts == Part.HAND
        points = [scene.patches.means[:, :, 0], scene.gripper.position[:, None]]
        points += [world.cloud.gaussians.means, world.next_cloud.gaussians.means]
        assert hand.any()
        return (
            (torch.cat(points, 1) - target.position[:, None]) @ target.rotation,
            render(world.cloud.gaussians, world.view.camera).alpha.mean(1),
            render(world.next_cloud.gaussians, world.next_view.camera).alpha.mean(1),
        )

    torch.testing.assert_close(
        *map(unchanged_by_a_rigid_motion, (moving, still)), atol=1e-3, rtol=0
    )


@pytest.mark.parametrize(("chance", "camera"), [(0, "front"), (1, "left_shoulder")])
def test_another_camera_can_give_the_input(demos, chance, camera):
    settings = ["loss.world_samples=0", "augment.occlude=0", f"augment.other_view={chance}"]
    config = load_config("tiny", settings)
    episode = read_dataset(demos / "push_buttons")[0]
    first = transitions_of([episode], config)[0]
    varied = Sampler([first], None, config)._varied(first, np.random.default_rng(0))
    seen = prepare_frame(episode.observation(0, [camera]), replace(config.scene, cameras=[camera]))
    torch.testing.assert_close(varied.now.frame.objects.means, seen.objects.means)
    assert varied.action is first.action


def test_a_messy_copy_adds_objects_and_keeps_the_task(demos):
    config = load_config("tiny", ["loss.world_samples=0", "augment.mess_copies=4"])
    first = transitions_of(read_dataset(demos / "close_jar")[:1], config)[0].now
    clean, copies = first.frame.objects.means, [first.messy(n).objects.means for n in range(4)]
    for copy in copies:
        assert torch.cdist(clean, copy).amin(1).median() < 0.01
    assert any((torch.cdist(copy, clean).amin(1) > 0.04).sum() > 20 for copy in copies)


def test_the_first_share_of_training_has_half_the_tokens(demos):
    settings = ["loss.world_samples=0", "train.steps=10", "data.coarse_share=0.7"]
    sampler, _ = sampler_and_policy(demos / "close_jar", *settings)
    tokens = [sampler.batch(step).inputs.scene.patches.means.shape[1] for step in (0, 6, 7, 9)]
    assert tokens == [8, 8, 16, 16]


def test_only_an_empty_gripper_strays(demos):
    settings = ["loss.world_samples=0", "train.batch_size=64", "augment.gripper_noise=0"]
    settings += ["augment.missed_grasp=0", "augment.other_width=0"]
    astray, exact = (
        sampler_and_policy(demos / "close_jar", *settings, f"augment.stray={stray}")[0].batch(0)
        for stray in (0.05, 0)
    )
    assert torch.equal(astray.action.pose.position, exact.action.pose.position)
    errors = (astray.inputs.scene.gripper.position - exact.inputs.scene.gripper.position).norm(
        dim=1
    )
    opened = exact.inputs.scene.grip[:, 0] == 1
    assert errors[opened].max() > 0.02
    assert errors[~opened].max() == 0


def test_a_delayed_step_is_never_early(demos):
    settings = [
        "loss.world_samples=0",
        "train.batch_size=64",
        "augment.hide_step=0",
        "policy.done=false",
    ]
    late, timely = (
        sampler_and_policy(demos / "close_jar", *settings, f"augment.delay_step={chance}")[0]
        .batch(0)
        .inputs.steps
        for chance in (1, 0)
    )
    assert set((late - timely).tolist()) == set(range(1, 9))


@pytest.mark.parametrize(("skip", "starts"), [(True, [0, 1]), (False, [0, 1, 2])])
def test_a_pause_is_no_step(demos, skip, starts):
    episode = read_dataset(demos / "open_drawer")[0]
    stays = np.arange(len(episode.gripper_pose))
    stays[episode.stops[2]] = episode.stops[1]
    paused = replace(
        episode, gripper_pose=episode.gripper_pose[stays], gripper_open=episode.gripper_open[stays]
    )
    config = load_config("tiny", ["loss.world_samples=0", f"data.skip_pauses={skip}"])
    samples = transitions_of([paused], config)
    assert [sample.step for sample in samples] == starts
    assert [sample.start for sample in samples] == episode.stops[: len(starts)]
    assert not samples[-1].action.pose.position.equal(samples[-1].now.frame.gripper.position)


def test_colour_words_follow_the_channels():
    choices = dict(recolourings("push the red button, then push the Navy button"))
    assert choices[(2, 0, 1)] == "push the lime button, then push the maroon button"
    # Two orders turn orange into greens that have no name.
    oranges = {sentence for _, sentence in recolourings("orange jar")}
    assert oranges == {"orange jar", "rose jar", "violet jar", "azure jar"}
    assert recolourings("slide the block to pink target") == [
        ((0, 1, 2), "slide the block to pink target")
    ]


def test_without_colour_words_nothing_is_recoloured(demos):
    settings = ["loss.world_samples=0", "train.batch_size=16", "text.colour_words=0"]
    usual, without = (
        sampler_and_policy(demos / "close_jar", *settings, *more)[0].batch(0).inputs
        for more in ([], ["augment.recolour=0", "augment.repaint=0"])
    )
    assert usual.scene.patches.sh.equal(without.scene.patches.sh)
    assert usual.words.features.equal(without.words.features)


def test_a_grasp_missed_in_the_first_step_moves_with_the_scene(demos):
    settings = ["loss.world_samples=0", "augment.missed_grasp=1"]
    config = load_config("tiny", [*settings, "augment.gripper_noise=0", "augment.stray=0"])
    episode = read_dataset(demos / "close_jar")[0]
    grasp = replace(
        next(s for s in transitions_of([episode], config) if s.grasping), start=0, step=0
    )
    batch = Sampler([grasp], Policy.untrained(config, CPU).text, config).batch(0)
    to_retry = batch.action.pose.position - batch.inputs.scene.gripper.position
    assert to_retry[:, :2].abs().max() < 0.002  # straight up, as the grasp went straight down


def test_every_loss_reaches_the_shared_encoder(demos):
    sampler, policy = sampler_and_policy(demos / "open_drawer")
    with torch.no_grad():
        for weights in policy.network.parameters():
            weights += 0.01 * torch.randn_like(weights)  # opens the gates that start closed
    terms = losses(policy.network, sampler.batch(0), policy.config.loss, step=0)
    assert set(terms) == {
        "total",
        "action",
        "done",
        "current_view",
        "semantic",
        "future_view",
        "chamfer",
    }
    first_layer = policy.network.encoder.embedding.from_patch.weight
    for name, term in terms.items():
        assert torch.autograd.grad(term, first_layer, retain_graph=True)[0].abs().sum() > 0, name


@pytest.mark.parametrize(
    ("data", "views"), [("nerf_sample", 6), ("train/open_drawer", 2), ("val/open_drawer", 1)]
)
def test_the_world_model_uses_whatever_views_an_episode_has(recordings, data, views):
    config = load_config("tiny", ["world.views=6", "loss.semantic=0"])
    samples = transitions_of(read_dataset(recordings / data)[:1], config)
    assert {frame.view_count for s in samples for frame in (s.now, s.then)} == {views}

"""Drawing each step's batch."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
import torch

from agents.config import AgentConfig
from agents.learning.augment.decoys import with_decoy
from agents.learning.augment.grasps import missed, with_other_width
from agents.learning.augment.layout import rearranged
from agents.learning.augment.marks import aimed_elsewhere
from agents.learning.augment.mess import in_other_light
from agents.learning.augment.occlusion import occluded
from agents.learning.augment.recolouring import UNCHANGED, recolourings
from agents.learning.batch import Batch, WorldBatch
from agents.learning.frames import FrameOnDisk
from agents.learning.transitions import FrameSource, Transition
from agents.network.colour_words import named_colours
from agents.network.heads.prediction import Action
from agents.network.language import TextEncoder
from agents.network.network import UNKNOWN_STEP, Inputs
from maniegs.gaussians import harmonics
from maniegs.perception.frame import Cloud, Scene
from maniegs.world_model.learning.targets import TargetView

_LONGEST_DELAY = 8  # steps

Item = TypeVar("Item")


class Sampler:
    """A batch depends on the seed and the step alone, so resuming needs no stored random state."""

    def __init__(
        self, transitions: list[Transition], text: TextEncoder, config: AgentConfig
    ) -> None:
        self.transitions, self.text, self.config = transitions, text, config
        sizes = Counter(sample.task for sample in transitions)
        weights = (
            np.array([sizes[sample.task] for sample in transitions]) ** -config.data.task_balance
        )
        self.chances = weights / weights.sum()
        # Marks, recolouring and decoys all rest on the lexicon of colour names.
        self.names_colours = bool(config.text.colour_words)
        aiming = self.names_colours and config.augment.other_mark
        self.variants = aimed_elsewhere(transitions, config.scene) if aiming else {}

    def batch(self, step: int) -> Batch:
        config = self.config
        rng = np.random.default_rng([config.seed, step])
        drawn = rng.choice(len(self.transitions), config.train.batch_size, p=self.chances)
        samples = [self.transitions[index] for index in drawn]
        rendered = config.world_samples
        samples[rendered:] = [self._varied(sample, rng) for sample in samples[rendered:]]
        scenes, sentences = zip(
            *(self._inputs(sample, slot >= rendered, rng) for slot, sample in enumerate(samples)),
            strict=True,
        )
        steps = [self._reported_step(sample.step, rng) for sample in samples]
        batch = Batch(
            inputs=Inputs(Scene.stack(scenes), self.text(sentences), torch.tensor(steps)),
            action=Action.stack([sample.action for sample in samples]),
            world=self._world(samples[:rendered], rng),
        )
        return rearranged(batch, torch.tensor([sample.at_start for sample in samples]), config, rng)

    def _varied(self, sample: Transition, rng: np.random.Generator) -> Transition:
        chances = self.config.augment
        if sample in self.variants and rng.random() < chances.other_mark:
            sample = _pick(self.variants[sample], rng)
        if chances.other_view and rng.random() < chances.other_view:
            sample = _from_another_camera(sample, rng)
        if chances.mess and rng.random() < chances.mess:
            sample = _in_a_mess(sample, rng)
        if chances.occlude and rng.random() < chances.occlude:
            sample = sample.seen_as(occluded(sample.now.frame, rng))
        if sample.grasping and rng.random() < chances.missed_grasp:
            return missed(sample, rng)
        return with_other_width(sample, rng) if rng.random() < chances.other_width else sample

    def _reported_step(self, step: int, rng: np.random.Generator) -> int:
        """An agent that has retried something is behind its count, so the count is only a hint."""
        if rng.random() < self.config.augment.hide_step:
            return UNKNOWN_STEP
        late = rng.random() < self.config.augment.delay_step
        return step + late * int(rng.integers(1, _LONGEST_DELAY + 1))

    def _inputs(
        self, sample: Transition, unrendered: bool, rng: np.random.Generator
    ) -> tuple[Scene, str]:
        chances = self.config.augment
        scene = sample.now.frame.scene(self.config.scene, rng)
        rephrase = rng.random() < chances.rephrase
        sentence = _pick(sample.instructions, rng) if rephrase else sample.instructions[0]
        order, recolour = UNCHANGED, unrendered and self.names_colours
        if recolour and rng.random() < chances.recolour:
            order, sentence = _pick(recolourings(sentence), rng)
        sh = scene.patches.sh[..., list(order)]
        if recolour and (named := named_colours(sentence)) and rng.random() < chances.decoy:
            rgb = with_decoy(harmonics.to_rgb(sh).flatten(0, 1).numpy(), np.array(named), rng)
            sh = harmonics.from_rgb(torch.from_numpy(rgb)).view_as(sh)
        scene = replace(scene, patches=replace(scene.patches, sh=sh))
        if unrendered and chances.relight and rng.random() < chances.relight:
            scene = in_other_light(scene, rng)
        return scene, sentence

    def _world(self, samples: list[Transition], rng: np.random.Generator) -> WorldBatch | None:
        if not samples:
            return None
        now, then = [sample.now for sample in samples], [sample.then for sample in samples]
        views = [_any_view(source, rng) for source in now]
        # An episode's last frame has no semantics, and the future view needs none.
        next_views = [replace(_any_view(source, rng), semantics=torch.empty(0)) for source in then]
        return WorldBatch(
            cloud=self._clouds(now, rng),
            view=TargetView.stack(views),
            next_cloud=self._clouds(then, rng),
            next_view=TargetView.stack(next_views),
        )

    def _clouds(self, sources: list[FrameSource], rng: np.random.Generator) -> Cloud:
        largest = max(len(source.frame.cloud.parts) for source in sources)
        count = min(largest, self.config.scene.gaussians)
        return Cloud.stack([source.frame.resampled(count, rng) for source in sources])


def _from_another_camera(sample: Transition, rng: np.random.Generator) -> Transition:
    """With one camera, a policy learns which sides of things face it, relative to the gripper."""
    now = sample.now
    if not (isinstance(now, FrameOnDisk) and now.other_cameras):
        return sample
    return sample.seen_as(now.from_other_camera(int(rng.integers(now.other_cameras))))


def _in_a_mess(sample: Transition, rng: np.random.Generator) -> Transition:
    now = sample.now
    if not (isinstance(now, FrameOnDisk) and now.messy_copies):
        return sample
    return sample.seen_as(now.messy(int(rng.integers(now.messy_copies))))


def _any_view(source: FrameSource, rng: np.random.Generator) -> TargetView:
    assert isinstance(source, FrameOnDisk)  # the world model's samples are never varied
    return source.view(int(rng.integers(source.view_count)))


def _pick(items: Sequence[Item], rng: np.random.Generator) -> Item:
    return items[int(rng.integers(len(items)))]

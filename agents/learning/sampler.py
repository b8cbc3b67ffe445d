"""Drawing each step's batch."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
import torch

from agents.colour_words import named_colours
from agents.config import AgentConfig
from agents.heads.prediction import Action
from agents.language import TextEncoder
from agents.learning.augmentation import augment
from agents.learning.batch import Batch, WorldBatch
from agents.learning.decoys import with_decoy
from agents.learning.grasps import missed, with_other_width
from agents.learning.marks import aimed_elsewhere
from agents.learning.moments import StoredMoment
from agents.learning.occlusion import occluded
from agents.learning.recolouring import UNCHANGED, recolourings
from agents.learning.transitions import AnyMoment, Transition
from agents.network import UNKNOWN_STEP, Inputs
from maniegs.gaussians import harmonics
from maniegs.world_model.frame import Cloud, Scene
from maniegs.world_model.targets import TargetView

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
        self.twins = aimed_elsewhere(transitions, config.scene) if config.augment.other_mark else {}

    def batch(self, step: int) -> Batch:
        config = self.config
        rng = np.random.default_rng([config.seed, step])
        drawn = rng.choice(len(self.transitions), config.train.batch_size, p=self.chances)
        samples = [self.transitions[index] for index in drawn]
        spared = config.world_samples
        samples[spared:] = [self._varied(sample, rng) for sample in samples[spared:]]
        scenes, sentences = zip(
            *(self._look(sample, slot >= spared, rng) for slot, sample in enumerate(samples)),
            strict=True,
        )
        steps = [self._reported_step(sample.step, rng) for sample in samples]
        batch = Batch(
            inputs=Inputs(Scene.stack(scenes), self.text(sentences), torch.tensor(steps)),
            action=Action.stack([sample.action for sample in samples]),
            world=self._world(samples[:spared], rng),
        )
        return augment(batch, torch.tensor([sample.start == 0 for sample in samples]), config, rng)

    def _varied(self, sample: Transition, rng: np.random.Generator) -> Transition:
        chances = self.config.augment
        if sample in self.twins and rng.random() < chances.other_mark:
            sample = _pick(self.twins[sample], rng)
        if chances.other_view and rng.random() < chances.other_view:
            sample = _from_another_camera(sample, rng)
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

    def _look(
        self, sample: Transition, recolour: bool, rng: np.random.Generator
    ) -> tuple[Scene, str]:
        chances = self.config.augment
        scene = sample.now.frame.scene(self.config.scene, rng)
        rephrase = rng.random() < chances.rephrase
        sentence = _pick(sample.instructions, rng) if rephrase else sample.instructions[0]
        order = UNCHANGED
        if recolour and rng.random() < chances.recolour:
            order, sentence = _pick(recolourings(sentence), rng)
        sh = scene.patches.sh[..., list(order)]
        if recolour and (named := named_colours(sentence)) and rng.random() < chances.decoy:
            rgb = with_decoy(harmonics.to_rgb(sh).flatten(0, 1).numpy(), np.array(named), rng)
            sh = harmonics.from_rgb(torch.from_numpy(rgb)).view_as(sh)
        return replace(scene, patches=replace(scene.patches, sh=sh)), sentence

    def _world(self, samples: list[Transition], rng: np.random.Generator) -> WorldBatch | None:
        if not samples:
            return None
        now, then = [sample.now for sample in samples], [sample.then for sample in samples]
        views = [_any_view(moment, rng) for moment in now]
        # An episode's last frame has no semantics, and the future view needs none.
        next_views = [replace(_any_view(moment, rng), semantics=torch.empty(0)) for moment in then]
        return WorldBatch(
            cloud=self._clouds(now, rng),
            view=TargetView.stack(views),
            next_cloud=self._clouds(then, rng),
            next_view=TargetView.stack(next_views),
        )

    def _clouds(self, moments: list[AnyMoment], rng: np.random.Generator) -> Cloud:
        largest = max(len(moment.frame.cloud.parts) for moment in moments)
        count = min(largest, self.config.scene.gaussians)
        return Cloud.stack([moment.frame.resampled(count, rng) for moment in moments])


def _from_another_camera(sample: Transition, rng: np.random.Generator) -> Transition:
    """With one camera, a policy learns which sides of things face it, relative to the gripper."""
    now = sample.now
    if not (isinstance(now, StoredMoment) and now.stand_in_count):
        return sample
    return sample.seen_as(now.stand_in(int(rng.integers(now.stand_in_count))))


def _any_view(moment: AnyMoment, rng: np.random.Generator) -> TargetView:
    assert isinstance(moment, StoredMoment)  # the world model's samples are never varied
    return moment.view(int(rng.integers(moment.view_count)))


def _pick(items: Sequence[Item], rng: np.random.Generator) -> Item:
    return items[int(rng.integers(len(items)))]

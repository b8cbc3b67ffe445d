"""Drawing each step's batch."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import ceil, radians
from typing import TypeVar

import numpy as np
import torch

from agents.config import AgentConfig
from agents.language.encoder import TextEncoder
from agents.learning.augment.endings import Endings
from agents.learning.augment.grasps import missed, with_other_width
from agents.learning.augment.layout import Streams, displaced
from agents.learning.augment.made_demos import Bearings, rearranged, repainted
from agents.learning.augment.mess import in_other_light
from agents.learning.augment.occlusion import occluded
from agents.learning.augment.recolouring import UNCHANGED, recolourings
from agents.learning.batch import Batch, WorldBatch
from agents.learning.frames import FrameOnDisk
from agents.learning.transitions import FrameSource, Transition
from agents.network.heads.prediction import Action
from agents.network.network import UNKNOWN_STEP, Inputs
from agents.paper.targets import TargetView
from maniegs.perception.config import SceneConfig
from maniegs.perception.frame import Cloud, PatchScene
from maniegs.training import processes

_LONGEST_DELAY = 8  # steps

Item = TypeVar("Item")


class Sampler:
    """A batch depends on the seed and the step alone, so resuming needs no stored random state."""

    def __init__(
        self,
        transitions: list[Transition],
        text: TextEncoder,
        config: AgentConfig,
        bearings: Mapping[Transition, Bearings] | None = None,
        needs: Mapping[str, float] | None = None,
    ) -> None:
        """A task's `needs` are in proportion to how many of its samples should be drawn."""
        self.transitions, self.text, self.config = transitions, text, config
        self.bearings, sizes = bearings or {}, Counter(sample.task for sample in transitions)
        needs, balance = needs or sizes, config.data.task_balance
        weights = np.array([needs[s.task] / sizes[s.task] ** (1 + balance) for s in transitions])
        self.chances = weights / weights.sum()
        self.names_colours = bool(config.text.colour_words)
        self.endings = Endings(transitions) if config.policy.done else None

    def batch(self, step: int) -> Batch:
        """This process's share. Each sample has its own random stream, whoever draws it."""
        config, rngs, samples, inputs = self.config, [], [], []
        slots = processes.share_of(range(config.train.batch_size))
        coarse = step < config.data.coarse_share * config.train.steps
        grouping = replace(config.scene, tokens=ceil(config.scene.tokens / (1 + coarse)))
        for slot in slots:
            rngs.append(rng := np.random.default_rng([config.seed, step, slot]))
            sample = self.transitions[rng.choice(len(self.transitions), p=self.chances)]
            unrendered = slot >= config.world_samples
            if self.endings and unrendered and rng.random() < config.data.ending_share:
                sample = self.endings.draw(rng)
            samples.append(sample := self._varied(sample, rng) if unrendered else sample)
            scene, sentence = self._inputs(sample, grouping, unrendered, rng)
            inputs.append((scene, sentence, self._reported_step(sample.step, rng)))
        scenes, sentences, steps = zip(*inputs, strict=True)
        rendered = sum(slot < config.world_samples for slot in slots)
        batch = Batch(
            inputs=Inputs(PatchScene.stack(scenes), self.text(sentences), torch.tensor(steps)),
            action=Action.stack([sample.action for sample in samples]),
            acts=torch.tensor([float(sample.acts) for sample in samples]),
            done=torch.tensor([float(sample.done) for sample in samples]),
            world=self._world(samples[:rendered], rngs[:rendered]),
        )
        return displaced(batch, config, rngs)

    def _varied(self, sample: Transition, rng: np.random.Generator) -> Transition:
        chances, bearings = self.config.augment, self.bearings.get(sample)
        if chances.other_view and rng.random() < chances.other_view:
            sample = _from_another_camera(sample, rng)
        if chances.mess and rng.random() < chances.mess:
            sample = _in_a_mess(sample, rng)
        if bearings and rng.random() < chances.rearrange:
            turn = radians(chances.yaw_deg or 0)
            sample = rearranged(sample, bearings, self.config.scene.workspace, turn, rng)
        if bearings and self.names_colours and rng.random() < chances.repaint:
            sample = repainted(sample, bearings, rng)
        if chances.occlude and rng.random() < chances.occlude:
            sample = sample.seen_as(occluded(sample.now.frame, rng))
        if sample.grasping and rng.random() < chances.missed_grasp:
            return missed(sample, rng)
        return with_other_width(sample, rng) if rng.random() < chances.other_width else sample

    def _reported_step(self, step: int, rng: np.random.Generator) -> int:
        """An agent that has retried something is behind its count, so the count is only a hint."""
        if rng.random() < self.config.augment.hide_step or step == UNKNOWN_STEP:
            return UNKNOWN_STEP
        late = rng.random() < self.config.augment.delay_step
        return step + late * int(rng.integers(1, _LONGEST_DELAY + 1))

    def _inputs(
        self, sample: Transition, grouping: SceneConfig, unrendered: bool, rng: np.random.Generator
    ) -> tuple[PatchScene, str]:
        chances = self.config.augment
        scene = sample.now.frame.scene(grouping, rng)
        rephrase = rng.random() < chances.rephrase
        sentence = _pick(sample.instructions, rng) if rephrase else sample.instructions[0]
        order, recolour = UNCHANGED, unrendered and self.names_colours
        if recolour and rng.random() < chances.recolour:
            order, sentence = _pick(recolourings(sentence), rng)
        sh = scene.patches.sh[..., list(order)]
        scene = replace(scene, patches=replace(scene.patches, sh=sh))
        if unrendered and chances.relight and rng.random() < chances.relight:
            scene = in_other_light(scene, rng)
        return scene, sentence

    def _world(self, samples: list[Transition], rngs: Streams) -> WorldBatch | None:
        if not samples:
            return None
        now, then = [sample.now for sample in samples], [sample.then for sample in samples]
        views = list(map(_any_view, now, rngs))
        # An episode's last frame has no semantics, and the future view needs none.
        next_views = [replace(v, semantics=torch.empty(0)) for v in map(_any_view, then, rngs)]
        return WorldBatch(
            cloud=self._clouds(now, rngs),
            view=TargetView.stack(views),
            next_cloud=self._clouds(then, rngs),
            next_view=TargetView.stack(next_views),
        )

    def _clouds(self, sources: list[FrameSource], rngs: Streams) -> Cloud:
        largest = max(len(source.frame.cloud.parts) for source in sources)
        count = min(largest, self.config.scene.gaussians)
        pairs = zip(sources, rngs, strict=True)
        return Cloud.stack([source.frame.resampled(count, rng) for source, rng in pairs])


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
    assert isinstance(source, FrameOnDisk)  # the auxiliary heads' samples are never varied
    return source.view(int(rng.integers(source.view_count)))


def _pick(items: Sequence[Item], rng: np.random.Generator) -> Item:
    return items[int(rng.integers(len(items)))]

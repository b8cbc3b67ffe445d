"""How much the network must learn of each task, from what its task model leaves to it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil

from agents.config import AgentConfig
from agents.learning.task_models import by_request
from agents.task_model.model import TaskModel
from maniegs.data.episode import Episode

# How often a recorded step is drawn, if the network gives its pose, its object or neither.
_LEADING, _CHOOSING, _IDLE = 60, 20, 2
_FEWEST_LEADING = 4800  # samples in all
_FEWEST_STEPS, MOST_STEPS = 10, 20_000
_MESSY_FRAMES, _MOST_COPIES = 1000, 3  # a copy takes longer to prepare than its frame


@dataclass(frozen=True)
class Effort:
    samples: Counter[str]  # to be drawn, by task
    leading_steps: int  # recorded ones, of the requests that the network leads

    @classmethod
    def of(cls, demos: Sequence[Episode], models: Sequence[TaskModel]) -> "Effort":
        samples, leading = Counter[str](), 0
        for alike, model in zip(by_request(demos), models, strict=True):
            steps = sum(len(demo.keyframes) for demo in alike)
            draws = _LEADING if not model.leads else _CHOOSING if model.has_rivals else _IDLE
            samples[alike[0].task] += draws * steps
            leading += steps * (not model.leads)
        return cls(samples, leading)

    def applied(self, config: AgentConfig) -> AgentConfig:
        """With what the settings leave to the data decided. A checkpoint stores the outcome."""
        train, augment = config.train, config.augment
        if not train.steps:
            samples = max(self.samples.total(), _FEWEST_LEADING * bool(self.leading_steps))
            steps = min(max(ceil(samples / train.batch_size), _FEWEST_STEPS), MOST_STEPS)
            train = replace(train, steps=steps, warmup_steps=min(train.warmup_steps, steps // 10))
        if augment.mess_copies is None:
            copies = self.leading_steps and ceil(_MESSY_FRAMES / self.leading_steps)
            augment = replace(augment, mess_copies=min(_MOST_COPIES, copies))
        return replace(config, train=train, augment=augment)

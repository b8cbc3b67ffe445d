"""How much the network must learn of each task, from what its task model leaves to it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import ceil

from agents.config import AgentConfig
from agents.learning.task_models import by_request
from agents.task_model.model import TaskModel
from maniegs.data.episode import Episode

_LEADING, _CHOOSING = 60, 20  # draws of a recorded step, if the network gives its pose or its thing
_FEWEST_LEADING = 4800  # samples in all
_FEWEST_STEPS, MOST_STEPS = 10, 20_000
_MESSY_FRAMES, _MOST_COPIES = 1000, 3  # a copy takes longer to prepare than its frame
_FEW_DEMOS = 10


@dataclass(frozen=True)
class Effort:
    samples: Counter[str] = field(default_factory=Counter)  # to be drawn, by task
    leading_steps: int = 0  # recorded ones, of the requests that the network leads
    led: Counter[str] = field(default_factory=Counter)  # the demos of those, by task

    @classmethod
    def of(cls, demos: Sequence[Episode], models: Sequence[TaskModel]) -> "Effort":
        owners = {trace.fingerprint: model for model in models for trace in model.traces}
        samples, led, steps = Counter[str](), Counter[str](), 0
        for alike in by_request(demos):
            for demo in alike:
                model = owners.get(demo.fingerprint()) or owners[alike[0].fingerprint()]
                draws = _CHOOSING * model.has_rivals if model.leads else _LEADING
                samples[demo.task] += draws * len(demo.keyframes)
                led[demo.task] += not model.leads
                steps += len(demo.keyframes) * (not model.leads)
        return cls(+samples, steps, +led)

    def applied(self, config: AgentConfig) -> AgentConfig:
        """With what the settings leave to the data decided. A checkpoint stores the outcome."""
        samples = max(self.samples.total(), _FEWEST_LEADING * bool(self.leading_steps))
        steps = min(max(ceil(samples / config.train.batch_size), _FEWEST_STEPS), MOST_STEPS)
        warmup = min(config.train.warmup_steps, steps // 10)
        train = replace(config.train, steps=steps, warmup_steps=warmup)
        copies = min(_MOST_COPIES, self.leading_steps and ceil(_MESSY_FRAMES / self.leading_steps))
        # A few demos show a thing from too few sides, and at too few turns.
        are_few = 0 < max(self.led.values(), default=0) <= _FEW_DEMOS
        other_view, yaw = (0.75, 180.0) if are_few else (0.0, 45.0)
        augment = replace(config.augment, mess_copies=copies, other_view=other_view, yaw_deg=yaw)
        return decided_as(config, replace(config, train=train, augment=augment))


def decided_as(config: AgentConfig, other: AgentConfig) -> AgentConfig:
    """With the `other`'s value for each setting that is left to the data."""
    train = config.train
    if not train.steps:
        train = replace(train, steps=other.train.steps, warmup_steps=other.train.warmup_steps)
    left = {k: v for k, v in vars(other.augment).items() if getattr(config.augment, k) is None}
    return replace(config, train=train, augment=replace(config.augment, **left))

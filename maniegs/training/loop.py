"""The training loop: schedule, logging, checkpoints and resuming."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils.tensorboard import SummaryWriter

from maniegs.base.console import say, track
from maniegs.base.errors import InputError
from maniegs.training import processes
from maniegs.training.checkpoint import Checkpoint, write_checkpoint
from maniegs.training.config import TrainConfig
from maniegs.training.optimizers import Optimizers, learning_rate, wide_layers


def fit(
    model: nn.Module,
    losses: Callable[[int], dict[str, Tensor]],
    config: TrainConfig,
    folder: Path,
    description: dict[str, Any],
    *,
    validate: Callable[[], dict[str, float]] | None = None,
    resume: Checkpoint | None = None,
    arrays: dict[str, Tensor] | None = None,
) -> None:
    """Minimise `losses(step)["total"]`, logging every entry.

    `losses` must draw its randomness from the step alone. Then the weights and the optimisers are
    the whole state, and a resumed run ends exactly where an unbroken one would. With several
    processes, each starts from the same weights, and its `losses` covers an equal share of a batch.
    """
    optimizers = Optimizers(model, config)
    start = 0
    if resume is not None:
        resume.load_into(model)
        optimizers.restore(resume.optimizer, start := resume.step)
        say(f"Resuming {folder} at step {start}")

    norms: list[Tensor] = []  # read only now and then: the host would wait for a GPU
    curves = None
    if processes.is_first():
        curves = SummaryWriter(str(folder / "tensorboard"), purge_step=start + 1, flush_secs=20)
    log = _Log(curves)
    with curves or nullcontext():
        for step in track(range(start, config.steps), "Training", lambda: log.status):
            terms, norm = take_step(model, losses, optimizers, step)
            norms.append(norm)
            log.gather(terms)

            done = step + 1
            logging, validating, saving = (
                done == config.steps or done % every == 0
                for every in (config.log_every, config.validate_every, config.checkpoint_every)
            )
            if logging or validating or saving:
                _check_finite(norms, done, folder)
                norms.clear()
            if logging:
                log.write_losses(done)
                log.write("train", {"learning_rate": learning_rate(step, config)}, done)
            if validate is not None and validating:
                log.write("validation", figures := validate(), done)
                say(f"step {done}: " + ", ".join(f"{k} {v:.3g}" for k, v in figures.items()))
            if saving and curves is not None:  # only the first process writes
                curves.flush()
                state = {} if done == config.steps else optimizers.state()
                write_checkpoint(folder, done, description, model.state_dict(), state, arrays)
    processes.wait_for_all()


def take_step(
    model: nn.Module, losses: Callable[[int], dict[str, Tensor]], optimizers: Optimizers, step: int
) -> tuple[dict[str, Tensor], Tensor]:
    """Returns the losses, and the gradient's norm."""
    config = optimizers.config
    model.zero_grad()
    with mixed_precision(model) if config.mixed_precision else nullcontext():
        terms = losses(step)
    terms["total"].backward()
    if processes.count() > 1:
        _average_gradients(model)
    norm = nn.utils.clip_grad_norm_(model.parameters(), config.max_gradient_norm or torch.inf)
    optimizers.step(step)
    return terms, norm


@contextmanager
def mixed_precision(model: nn.Module) -> Iterator[None]:
    """Only wide layers of scalars multiply in bfloat16, which is 2 mm coarse at arm's length."""
    wide = wide_layers(model)
    for layer in wide:
        layer.forward = partial(_in_bfloat16, layer)  # type: ignore[method-assign]
    try:
        yield
    finally:
        for layer in wide:
            del layer.forward


def _in_bfloat16(layer: nn.Linear, inputs: Tensor) -> Tensor:
    with torch.autocast(inputs.device.type, torch.bfloat16):
        return nn.Linear.forward(layer, inputs).to(inputs.dtype)


def _check_finite(norms: list[Tensor], done: int, folder: Path) -> None:
    """Of the gradients of the last steps."""
    finite = torch.stack(norms).isfinite().tolist()
    if not all(finite):
        step = done - len(finite) + finite.index(False) + 1
        raise InputError(
            f"{folder}: the gradient of step {step} is not finite. Earlier checkpoints are "
            "intact; try a lower train.learning_rate, with another --out"
        )


def _average_gradients(model: nn.Module) -> None:
    """Over the processes. A parameter that no loss used keeps none, so that it does not decay."""
    parameters = list(model.parameters())
    own = [torch.zeros_like(each) if each.grad is None else each.grad for each in parameters]
    used = own[0].new_tensor([each.grad is not None for each in parameters])
    users, *sums = processes.all_summed([used, *own])
    for parameter, anyone, total in zip(parameters, users.tolist(), sums, strict=True):
        parameter.grad = total / processes.count() if anyone else None


class _Log:
    """TensorBoard curves of the losses, each averaged over the processes since its last point."""

    def __init__(self, writer: SummaryWriter | None) -> None:
        self.writer = writer
        self.recent: dict[str, list[Tensor]] = defaultdict(list)
        self.status = ""

    def gather(self, terms: dict[str, Tensor]) -> None:
        for name, value in terms.items():
            self.recent[name].append(value.detach())

    def write_losses(self, step: int) -> None:
        means = {
            name: float(processes.summed(torch.stack(values).mean())) / processes.count()
            for name, values in self.recent.items()
        }
        self.write("loss", means, step)
        self.status = f"loss {means['total']:.3f}"
        self.recent.clear()

    def write(self, group: str, figures: dict[str, float], step: int) -> None:
        if self.writer is not None:
            for name, value in figures.items():
                self.writer.add_scalar(f"{group}/{name}", value, step)

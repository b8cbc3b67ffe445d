import os
from types import SimpleNamespace

import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from torch import nn

from agents.config import load_config
from maniegs import InputError
from maniegs.base import console
from maniegs.training.checkpoint import checkpoints_in, read_checkpoint
from maniegs.training.loop import fit
from maniegs.training.muon import Muon
from maniegs.training.prefetch import drawing_processes, prefetched


def regression(folder, optimizer="muon", fault=None, resume=None):
    """Fit a small network for 20 steps. `fault` changes the loss of step 13."""
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(32, 32), nn.Tanh(), nn.Linear(32, 1))

    def losses(step):
        inputs = torch.randn(256, 32, generator=torch.Generator().manual_seed(step))
        loss = (model(inputs) - inputs[:, :1]).square().mean()
        return {"total": fault(loss) if fault and step == 12 else loss}

    config = load_config("tiny", [f"train.optimizer={optimizer}", "train.learning_rate=0.05"]).train
    folder.mkdir(exist_ok=True)
    fit(model, losses, config, folder, {}, resume=resume)
    return model.state_dict()


def interrupt(loss):
    raise KeyboardInterrupt


@pytest.mark.parametrize("optimizer", ["muon", "lamb", "adamw"])
def test_every_optimiser_learns_and_resumes_exactly(tmp_path, optimizer):
    expected = regression(tmp_path / "whole", optimizer)
    broken = tmp_path / "broken"
    with pytest.raises(KeyboardInterrupt):
        regression(broken, optimizer, interrupt)
    # TensorBoard reads its files by name, which orders them only if they are a second apart.
    (events,) = (broken / "tensorboard").iterdir()
    events.rename(events.with_name("events.out.tfevents.0"))
    resumed = regression(broken, optimizer, resume=read_checkpoint(broken))
    torch.testing.assert_close(resumed, expected, atol=0, rtol=0)

    curve = EventAccumulator(str(broken / "tensorboard")).Reload().Scalars("loss/total")
    assert [point.step for point in curve] == [5, 10, 15, 20]
    assert curve[-1].value < 0.8 * curve[0].value


def test_a_loss_that_turns_nan_stops_the_run_and_keeps_the_last_good_checkpoint(tmp_path):
    with pytest.raises(InputError, match="step 13 is not finite"):
        regression(tmp_path, fault=lambda loss: loss * torch.nan)
    assert [read_checkpoint(path).step for path in checkpoints_in(tmp_path)] == [5, 10]


def test_a_slow_first_step_does_not_enter_the_time_left(monkeypatch, capsys):
    clock = iter([0, 90, 110, 130, 140])
    monkeypatch.setattr(console, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    assert list(console.track(range(4), "Training")) == [0, 1, 2, 3]
    assert capsys.readouterr().err == "Training 3/4, 0:00:20 left\n"


def test_for_a_gpu_several_processes_draw_the_batches_in_order():
    draw = prefetched(lambda step: (torch.full((3,), -step), os.getpid()), 9, workers=2)
    batches, drawers = zip(*map(draw, range(5, 9)), strict=True)
    assert torch.stack(batches)[:, 0].tolist() == [-5, -6, -7, -8]
    assert len(set(drawers) - {os.getpid()}) == 2
    assert drawing_processes(torch.device("cuda")) > drawing_processes(torch.device("cpu")) == 0


@pytest.mark.parametrize("shape", [(48, 32), (32, 64)])
def test_muon_follows_torchs(shape):
    mine, peers = (torch.zeros(shape, requires_grad=True) for _ in range(2))
    peer = torch.optim.Muon([peers], 0.1, weight_decay=0.5, adjust_lr_fn="match_rms_adamw")
    optimizers = [Muon([mine], 0.1, weight_decay=0.5), peer]
    for _ in range(4):
        mine.grad = torch.randn(shape)
        peers.grad = mine.grad.clone()
        for optimizer in optimizers:
            optimizer.step()
    assert (mine - peers).norm() < 0.03 * peers.norm()  # torch's works in bfloat16

import pytest
import torch

from maniegs.base.devices import choose_device


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine with no working GPU")
def test_a_gpu_that_is_seen_but_cannot_compute_is_not_the_default(monkeypatch, capsys):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert choose_device() == torch.device("cpu")
    assert "Using the CPU" in capsys.readouterr().err

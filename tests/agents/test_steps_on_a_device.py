"""What a GPU needs of a training step, as far as a CPU can show it."""

from copy import deepcopy
from pathlib import Path

import pytest
import torch
from perceiver_pytorch.perceiver_io import Attention
from torch.overrides import TorchFunctionMode

from agents.config import load_config
from agents.learning import objective
from agents.learning.sampler import Sampler
from agents.learning.transitions import training_transitions
from agents.policy import Policy
from maniegs.data.dataset import read_dataset
from maniegs.rendering.render import Image
from maniegs.training.cache import Cache
from maniegs.training.loop import mixed_precision
from maniegs.training.optimizers import Optimizers

CPU = torch.device("cpu")


def policy_and_batch(demos, *overrides):
    config = load_config("tiny", overrides)
    policy = Policy.untrained(config, CPU)
    transitions = training_transitions(read_dataset(demos), config, CPU, Cache(Path()))
    return policy, Sampler(transitions, policy.text, config).batch(0)


class NothingFromTheHost(TorchFunctionMode):
    def __torch_function__(self, function, types, arguments=(), keywords=None):
        result = function(*arguments, **keywords or {})
        assert function not in (torch.tensor, torch.Tensor.new_tensor)
        assert not (function is torch.Tensor.to and arguments[0].is_cpu and result.is_meta)
        return result


def render_without_values(gaussians, camera, features=None):
    def plane(values):
        return values.sum(1)[:, None, None].expand(-1, camera.height, camera.width, -1)

    return Image(plane(gaussians.means), None, None, None if features is None else plane(features))


@pytest.mark.parametrize("head", ["votes", "discrete"])
def test_outside_the_rasteriser_a_step_never_waits_for_the_device(demos, head, monkeypatch):
    """Tensors on the meta device have no values, so reading or branching on one fails."""
    monkeypatch.setattr(objective, "render", render_without_values)
    policy, batch = policy_and_batch(demos, f"policy.head={head}")
    network, batch = policy.network.to("meta"), batch.to("meta")
    muon = Optimizers(network, policy.config.train).members[0]

    def step():
        objective.losses(network, batch, policy.config.loss, 0)["total"].backward()
        muon.step()

    step()  # the first one copies the constants
    with NothingFromTheHost():
        step()
    assert network.dynamics.mix.weight.grad.is_meta


def test_mixed_precision_moves_votes_by_a_fraction_of_a_millimetre(demos):
    policy, batch = policy_and_batch(demos)
    exact = policy.network(batch.inputs)[0].positions
    with mixed_precision(policy.network):
        mixed = policy.network(batch.inputs)[0].positions
    assert 1e-6 < (mixed - exact).norm(dim=-1).median() < 5e-4
    assert policy.network(batch.inputs)[0].positions.equal(exact)


def test_fused_attention_equals_the_librarys():
    fused = Policy.untrained(load_config("tiny"), CPU).network.decoder.perceiver
    plain = deepcopy(fused)
    for module in plain.modules():
        if isinstance(module, Attention):
            module.__class__ = Attention
    data, mask = torch.randn(2, 9, 32), torch.rand(2, 9) > 0.3
    torch.testing.assert_close(*(model(data, mask, data) for model in (fused, plain)))

import pytest
import torch

from maniegs.equivariant import layers
from maniegs.equivariant.attention import ReLNAttention
from maniegs.equivariant.block import ReLNBlock, ReLNFeedForward, Tokens
from tests.support.symmetry import (
    assert_same,
    motions,
    moved_tokens,
    normal,
    rotations,
    shaken,
    turned,
)

BATCH, TOKENS, SCALARS, CHANNELS = 4, 7, 10, 6

POINTWISE = {
    "linear": lambda: layers.ReLNLinear(CHANNELS, 3),
    "relu": lambda: layers.ReLNReLU(CHANNELS),
    "bracket": lambda: layers.ReLNBracket(CHANNELS),
    "norm": lambda: layers.ReLNLayerNorm(CHANNELS),
}


@pytest.fixture
def tokens():
    return Tokens(
        scalars=normal(BATCH, TOKENS, SCALARS),
        channels=normal(9, BATCH, TOKENS, CHANNELS),
        positions=0.2 * normal(BATCH, TOKENS, 3),
        up=rotations(BATCH)[:, 2],
    )


@pytest.mark.parametrize("name", POINTWISE)
def test_pointwise_layers_are_equivariant(name, tokens):
    layer, rotation = shaken(POINTWISE[name]()), rotations(BATCH)
    assert_same(layer(turned(tokens.channels, rotation)), turned(layer(tokens.channels), rotation))


@pytest.mark.parametrize("name", POINTWISE)
def test_gradients_are_finite_where_all_channels_are_zero(name):
    channels = torch.zeros(9, 1, CHANNELS, requires_grad=True)
    POINTWISE[name]()(channels).sum().backward()
    assert channels.grad.isfinite().all()


def test_the_readout_is_invariant(tokens):
    readout = shaken(layers.InvariantReadout(CHANNELS, 3))
    assert_same(readout(turned(tokens.channels, rotations(BATCH))), readout(tokens.channels))


def test_gating_is_equivariant(tokens):
    gate, rotation = shaken(layers.ScalarGate(SCALARS, CHANNELS)), rotations(BATCH)
    assert_same(
        gate(turned(tokens.channels, rotation), tokens.scalars),
        turned(gate(tokens.channels, tokens.scalars), rotation),
    )


@pytest.mark.parametrize("name", ["attention", "feed_forward", "block"])
def test_two_stream_layers_are_equivariant(name, tokens):
    attention = shaken(ReLNAttention(SCALARS, CHANNELS, heads=2))
    feed_forward = shaken(ReLNFeedForward(SCALARS, CHANNELS))
    block = shaken(ReLNBlock(SCALARS, CHANNELS, heads=2))
    layer = {
        "attention": lambda t: attention(t.scalars, t.channels, t.positions, t.up),
        "feed_forward": lambda t: feed_forward(t.scalars, t.channels, t.up),
        "block": lambda t: (block(t).scalars, block(t).channels),
    }[name]
    motion = motions(BATCH)
    scalars, channels = layer(tokens)
    moved_scalars, moved_channels = layer(moved_tokens(tokens, motion))
    assert_same(moved_scalars, scalars)
    assert_same(moved_channels, turned(channels, motion.rotation))


def test_the_check_fails_for_a_layer_that_is_not_equivariant(tokens):
    rotation = rotations(BATCH)
    with pytest.raises(AssertionError, match="not close"):
        assert_same(
            turned(tokens.channels, rotation).relu(), turned(tokens.channels.relu(), rotation)
        )

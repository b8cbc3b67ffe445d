from dataclasses import replace

import numpy as np
import pytest
import torch

from agents.config import TextConfig, load_config
from agents.language.colour_words import named_colours, take_colours
from agents.language.encoder import TextEncoder
from agents.network.network import Inputs
from agents.policy import new_network
from maniegs.data.dataset import read_dataset
from tests.support.perceiving import prepare_frame


def slots(count):
    return TextConfig("", None, count)


def test_colours_are_taken_in_their_order_until_the_slots_are_full():
    sentence, colours = take_colours("the Navy, then the red, the bored and the teal one", slots(2))
    assert sentence == "the colored, then the colored, the bored and the teal one"
    assert colours.tolist() == [[0, 0, 0.5], [1, 0, 0]]
    assert take_colours("the red one", slots(0))[0] == "the red one"


@pytest.mark.parametrize(
    ("sentence", "read"),
    [
        ("pick up the orange", "pick up the orange"),
        ("put the Lime into the red bowl", "put the Lime into the colored bowl"),
        ("take the big olive, then the rose.", "take the big olive, then the rose."),
        ("close the orange jar", "close the colored jar"),
        ("close the jar that is orange", "close the jar that is colored"),
        ("stack the orange and blue blocks", "stack the colored and colored blocks"),
        ("push the red", "push the colored"),
    ],
)
def test_a_colour_word_that_names_a_thing_is_kept(sentence, read):
    assert take_colours(sentence, slots(3))[0] == read
    assert len(named_colours(sentence)) == read.count("colored")


def test_an_older_policy_reads_its_sentences_as_it_was_taught_them():
    older = replace(slots(3), colour_nouns=False)
    assert take_colours("pick up the orange", older)[0] == "pick up the colored"


def test_a_colour_word_reaches_only_the_patches_of_its_colour(demos):
    config = load_config("tiny")
    observation = read_dataset(demos / "close_jar")[0].observation(0, ["front"])
    image = observation["cameras"]["front"]["rgb"]
    image[:], image[:, 64:] = (255, 255, 255), (0, 0, 255)
    scene = prepare_frame(observation, config.scene).scene(config.scene, np.random.default_rng(0))
    text = TextEncoder(config.text)
    network = new_network(config, text.width)

    def notes(colour):
        return network.colour_match(scene[None], text([f"the {colour} jar"]).colours)[0]

    has_blue = (scene.patches.sh[:, :, 0, 0] < 0).any(1)
    assert 0 < has_blue.sum() < len(has_blue)
    assert torch.equal((notes("blue") - notes("nameless")).abs().amax(1) > 1e-3, has_blue)

    inputs = Inputs(scene[None], text(["the blue jar"]), torch.tensor([0]))
    other = replace(inputs, words=text(["the white jar"]))
    assert torch.equal(inputs.words.features, other.words.features)
    assert not torch.allclose(network(inputs)[0].positions, network(other)[0].positions)

"""Reading people's own words. The sentences here are model-written."""

import warnings
from dataclasses import replace

import gymnasium
import numpy as np
import pytest

import envs  # noqa: F401 (registers the environments)
from agents import Agent, load_agent
from agents.config import load_config
from agents.network.language import TextEncoder
from agents.repertoire import Skill
from agents.wording.colour_names import mentions
from agents.wording.english import bare_request, negations
from agents.wording.palette import Palette
from agents.wording.reader import Reader
from maniegs.data.dataset import read_dataset
from tests.support.shipped import SHIPPED

CONFIG = load_config("tiny").text
RED, MAROON, CYAN, PINK = (0.85, 0.1, 0.1), (0.45, 0.02, 0.05), (0.1, 0.85, 0.85), (1, 0.5, 0.7)
# Tasks that no simulator of ours has.
KITCHEN = [
    [[f"pour the water into the {c} mug", f"fill the {c} mug with water"] for c in ("red", "pink")],
    [[f"put the plate on the {level} shelf"] for level in ("top", "bottom")],
    [["pick up the orange"], ["carry the tray without spilling"]],
]


@pytest.fixture(scope="module")
def read():
    text, skills = TextEncoder(CONFIG), [Skill(each, [[0.0]], 1, {}) for each in KITCHEN]

    def read(said, colours=(RED, MAROON, CYAN, PINK), **settings):
        reader = Reader(skills, text, replace(CONFIG, **settings))
        return reader.read(said, Palette(np.array(colours), np.array(colours)), np.zeros(1))

    return read


@pytest.mark.parametrize(
    ("sentence", "names"),
    [
        ("push the dark red button, then the gray one", ["dark red", "gray"]),
        ("the blue-green jar and the reddish-coloured lid", ["blue-green", "reddish"]),
        ("close the jar that is orange", ["orange"]),
        ("push the red one, then the orange", ["red", "orange"]),
        ("pick up the orange", []),
        ("put the lime into the red bowl", ["red"]),
        ("sweep the dirt into the dust pan", []),
        ("turn off the light", []),
    ],
)
def test_colours_are_told_from_things(sentence, names):
    assert [each.name for each in mentions(sentence) if each.certain] == names


def test_clauses_are_put_in_the_order_of_doing():
    for said in (
        "Push B after you push A!",
        "before you push B, you push A",
        "push B, but first you push A",
    ):
        assert bare_request(said).replace("you ", "") == "push a, then push b"
    assert bare_request("push a, and after that b") == "push a, and after that b"


def test_a_polite_phrase_is_no_negation():
    assert negations("Don’t open it") == ["don't"]
    assert not negations("why don't you open it, if you don't mind")


@pytest.mark.parametrize(
    ("said", "told"),
    [
        ("fill the cyan mug with water", "fill the cyan mug with water"),
        ("Please FILL the red mug with water!", "fill the red mug with water"),
        ("fill the dark red mug with water", "fill the maroon mug with water"),
        ("fill the light pink mug with water", "fill the pink mug with water"),
        ("could you pour some water in the turquoise cup", "pour the water into the cyan mug"),
        ("the plate goes on the lower shelf", "put the plate on the bottom shelf"),
        ("place the plate onto the highest shelf", "put the plate on the top shelf"),
        ("Pick up the orange.", "pick up the orange"),
        ("carry the tray without spilling", "carry the tray without spilling"),
    ],
)
def test_a_sound_request_becomes_a_taught_sentence(read, said, told):
    reading = read(said)
    assert (reading.sentence, reading.refusal) == (told, None)


@pytest.mark.parametrize(
    ("said", "doubt"),
    [
        ("take the plate off the top shelf", 'The nearest is "put the plate on the'),
        ("pick up the banana", "unlike any request"),
        ("?!", "unlike any request"),
        ("do not fill the red mug with water", 'negation ("not")'),
        ("fill the lime green mug with water", "colour lime green, but nothing"),
        ("fill the red mug and then the cyan mug with water", "unlike any request"),
    ],
)
def test_a_doubtful_request_gets_a_warning(read, said, doubt):
    assert doubt in read(said).refusal


def test_a_policy_that_learned_its_colour_words_gets_only_those(read):
    assert "the red mug" in read("fill the bright red mug with water", colour_words=0).sentence
    assert "only pink, red" in read("fill the cyan mug with water", colour_words=0).refusal


def test_without_the_second_model_a_new_wording_is_passed_on(read):
    said = "the plate goes on the lower shelf"
    assert read(said, entailment_model=None).sentence == said
    missing = read(said, entailment_model="/no/such/folder")
    assert missing.sentence == said
    assert "/no/such/folder" in missing.refusal


def test_act_warns_once_an_episode_even_with_no_repertoire(tiny_run):
    agent = Agent([replace(load_agent(tiny_run, "cpu")._policy, repertoire=None)])
    observation = gymnasium.make("maniegs/Tabletop-v0", task="open_drawer").reset(seed=0)[0]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for _ in range(3):
            agent.act(observation | {"instruction": "never open the magenta drawer"})
    (warning,) = caught
    assert "negation" in str(warning.message)


def test_the_shipped_policy_finds_a_colour_under_a_dim_warm_lamp(recordings):
    agent = load_agent(SHIPPED, "cpu")
    for number in range(3):
        (episode,) = read_dataset(
            recordings / f"val/push_buttons/all_variations/episodes/episode{number}"
        )
        observation = episode.observation(0, ["front"])
        view = observation["cameras"]["front"]
        view["rgb"] = (view["rgb"] * [0.8, 0.7, 0.55]).astype(np.uint8)
        agent.reset()
        decision = agent.decide(observation | {"instruction": "press the dark red button"})
        assert np.linalg.norm(decision.action[:3] - episode.action(episode.keyframes[0])[:3]) < 0.03
        assert not decision.warnings

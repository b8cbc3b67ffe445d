"""Reading people's own words. The sentences here are model-written."""

import warnings
from dataclasses import replace

import gymnasium
import numpy as np
import pytest

import envs  # noqa: F401 (registers the environments)
from agents import Agent, load_agent
from agents.config import load_config
from agents.language.colour_names import mentions
from agents.language.encoder import TextEncoder
from agents.language.english import bare_request
from agents.language.palette import Palette
from agents.language.reader import Reader
from agents.repertoire import Skill
from maniegs.data.dataset import read_dataset
from tests.support.shipped import SHIPPED

CONFIG = load_config("tiny").text
RED, MAROON, CYAN, PINK = (0.85, 0.1, 0.1), (0.45, 0.02, 0.05), (0.1, 0.85, 0.85), (1, 0.5, 0.7)
# Tasks that no simulator of ours has.
KITCHEN = [
    [[f"pour the water into the {c} mug", f"fill the {c} mug with water"] for c in ("red", "pink")],
    [[f"put the plate on the {level} shelf"] for level in ("top", "bottom")],
    [["pick up the orange"], ["carry the tray without spilling"]],
    [["press the stop button"], ["turn on the lamp"]],
]
SKILLS = [Skill(each, [[0.0]], 1, {}) for each in KITCHEN]


@pytest.fixture(scope="module")
def read():
    text = TextEncoder(CONFIG)

    def read(said, skills=SKILLS, colours=(RED, MAROON, CYAN, PINK), **settings):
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


STOPS = [
    *"stop halt cancel wait freeze abort pause STOP!! stoooop stpo hlat cancle 🛑".split(),  # noqa: SIM905
    "hold on",
    "never mind",
    "please stop",
    "stop filling the mug",
    "stop pressing the stop button",
    "do not fill the red mug with water",
    "do nto fill the red mug with water",
    "Don’t pick up the orange",
    "don\u200bt pick up the orange",
    "never press the stop button",
    "leave the mug where it is",
    "anything but the red one",
    "pick up the orange if it is ripe",
    "did you pick up the orange?",
]


@pytest.mark.parametrize("skills", [SKILLS, []], ids=["repertoire", "none"])
def test_stops_and_negations_are_refused_without_the_second_model(read, skills):
    for said in STOPS:
        assert "a stop, a negation" in read(said, skills, entailment_model=None).refusal, said


@pytest.mark.parametrize("skills", [SKILLS, []], ids=["repertoire", "none"])
@pytest.mark.parametrize(
    "form", ["why don't you {}", "don't forget to {}", "{}, if you don't mind"]
)
def test_a_polite_phrase_is_no_negation(read, skills, form):
    assert read(form.format("pick up the orange"), skills).refusal is None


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
        ("hit the stop button", "press the stop button"),
        ("switch the light on", "turn on the lamp"),
        ("put the plaet on the top shelf", "put the plate on the top shelf"),
        ("Pick up the orange.", "pick up the orange"),
        ("carry the tray without spilling", "carry the tray without spilling"),
    ],
)
def test_a_sound_request_becomes_a_taught_sentence(read, said, told):
    reading = read(said)
    assert (reading.sentence, reading.refusal) == (told, None)


@pytest.mark.parametrize(
    ("said", "reason"),
    [
        ("take the plate off the top shelf", 'The nearest is "put the plate on the'),
        ("put the plate on the middle shelf", "unlike"),
        ("put the plate on the shelf", "unlike"),
        ("put the plate under the top shelf", "unlike"),
        ("put two plates on the top shelf", "unlike"),
        ("put the top shelf on the plate", "unlike"),
        ("put the plate on the top shelf and then wave", "unlike"),
        ("pick up the plate", "unlike"),
        ("pick up the banana", "unlike"),
        ("turn the lamp off", "unlike"),
        ("remplis la tasse", "unlike"),
        ("?!", "unlike"),
        ("fill the lime green mug with water", "colour lime green, but nothing"),
        ("fill the red mug and then the cyan mug with water", "unlike"),
        ("水" * 1000, "too long"),
    ],
    ids=lambda value: value[:40],
)
def test_an_untaught_request_is_refused(read, said, reason):
    assert reason in read(said).refusal


def test_a_request_that_fits_two_taught_ones_is_refused(read):
    skills = [Skill([[f"put the {thing} in the box"]], [[0.0]], 1, {}) for thing in ("pen", "key")]
    assert "may mean" in read("put it in the box", skills).refusal


def test_a_first_step_is_not_taken_for_a_longer_task(read):
    opening = ["open the drawer", "grip the handle and pull the drawer open"]
    storing = ["put the pen in the drawer", "open the drawer and place the pen inside of it"]
    skills = [Skill([each], [[0.0]], 1, {}) for each in (storing, opening)]
    assert read("pull the drawer out", skills).skill is skills[1]
    assert read("pull the drawer out", skills[:1]).refusal


@pytest.mark.parametrize(
    ("said", "told"),
    [
        ("lower the tea bag into the teapot", "put the teabag in the teapot"),
        ("turn the pancake over", "flip the pancake"),
        ("grab the tapedispenser", "pick up the tape dispenser"),
        ("pick up the tape measure", None),
        ("bring me the tape dispenser", None),
        ("move the teabag", None),
        ("put the sugar in the teapot", None),
    ],
)
def test_things_that_the_lexicon_lacks_are_told_apart(read, said, told):
    taught = ["put the teabag in the teapot", "flip the pancake", "pick up the tape dispenser"]
    reading = read(said, [Skill([[each]], [[0.0]], 1, {}) for each in taught])
    assert (None if reading.refusal else reading.sentence) == told


def test_a_second_thing_is_not_taken_for_a_target(read):
    skills = [Skill([["slide the block to the red target"]], [[0.0]], 1, {})]
    assert read("put the red block on top of the cyan one", skills).refusal
    reading = read("push the red block to the cyan target", skills)
    assert (reading.sentence, reading.refusal) == ("slide the block to the cyan target", None)
    assert 'no "red"' in reading.warnings[0]


@pytest.mark.parametrize("said", ["open the box", "get the box open"])
@pytest.mark.parametrize(("novelty", "winner"), [(0, 0), (1.5, 0), (5, 1)])
def test_a_shared_request_is_the_first_skills_unless_the_scene_differs(read, said, novelty, winner):
    skills = [Skill([["open the box"]], [[each]], 1, {}) for each in (novelty, 0.0)]
    assert read(said, skills).skill is skills[winner]


def test_a_colour_is_not_found_in_a_thing_of_another_hue(read):
    assert "colour pink" in read("fill the pink mug with water", colours=[(0.8,) * 3]).refusal


def test_a_policy_that_learned_its_colour_words_gets_only_those(read):
    assert "the red mug" in read("fill the bright red mug with water", colour_words=0).sentence
    assert "only pink, red" in read("fill the cyan mug with water", colour_words=0).refusal


def test_without_the_second_model_only_taught_wordings_are_read(read):
    said = "the plate goes on the lower shelf"
    assert "entailment_model is null" in read(said, entailment_model=None).refusal
    assert "/no/such/folder" in read(said, entailment_model="/no/such/folder").refusal
    assert read("please pick up the orange", entailment_model=None).refusal is None


def test_act_warns_once_an_episode_even_with_no_repertoire(tiny_run):
    agent = Agent([replace(load_agent(tiny_run, "cpu")._policies[0], repertoire=None)])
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

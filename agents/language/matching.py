"""Finding the taught instruction that a sentence asks for, whatever colours it names."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, cycle

import numpy as np

from agents.language.alignment import conflicts, differences, in_terms_of, unsaid
from agents.language.colour_names import Mention, meanings, mentions, with_names
from agents.language.encoder import TextEncoder
from agents.language.english import tidied, words
from agents.language.entailment import Entailment
from agents.language.lexicon import STAND_INS
from agents.repertoire import Skill
from maniegs.base.arrays import Array
from maniegs.data.colours import COLOURS

_MOST_COLOURS = 8  # in a sentence: each subset of them is tried
_SHORTLIST, _PHRASINGS = 3, 2
_SCENE_WEIGHT, _COLOUR_WEIGHT = 0.1, 0.15  # beside a cosine
_MOST_PRIOR_COST, _CLEAR_NOVELTY = 4.0, 2.0  # both are differences in novelty
_WORD_COST = 0.75  # in log odds, for a synonym or for a thing that is left unsaid
# A logistic fit to benchmarks/wording/development.yaml: of the log odds that the sentence entails
# the request, and the request the sentence, and of the `differences`. The last weight is about
# twice the fitted one: a wrong move is worse than a hold.
_ODDS_WEIGHTS, _ODDS_BIAS = np.array([0.3, 0.6, -3.5, -0.6, -1.4, -2.5]), 2.9


@dataclass(frozen=True, eq=False)
class Request:
    """Taught instructions that differ in their colours alone."""

    skill: Skill
    instructions: list[list[str]]
    phrasings: dict[str, str]  # as taught, by their form with stand-ins for the colours
    colours: list[str]  # that they name

    @property
    def usual(self) -> str:
        return self.instructions[0][0]

    @property
    def form(self) -> str:
        return next(iter(self.phrasings))

    @cached_property
    def slots(self) -> int:
        return len(colours_of(self.usual))


@dataclass(frozen=True, eq=False)
class Match:
    request: Request
    colours: Sequence[Mention]  # the sentence's that take the places of the request's
    ignored: Sequence[Mention]  # its other ones
    wording: str  # the sentence in the request's terms, with stand-ins for the colours
    phrasings: Sequence[str]  # the request's that are nearest to it
    prior_cost: float  # for a scene unlike the demos', and for words other than theirs
    odds: float = 0  # the log odds that they ask for the same

    @property
    def score(self) -> float:
        return self.odds - self.prior_cost


def colours_of(taught: str) -> list[Mention]:
    return [mention for mention in mentions(taught.lower()) if mention.certain]


def colour_values(taught: str) -> list[tuple[float, ...]]:
    """The red, green and blue of each colour that it names, from 0 to 1."""
    names = [mention.name for mention in colours_of(taught)]
    return [COLOURS.get(name) or tuple(meanings(name)[0].round(2).tolist()) for name in names]


def neutral(sentence: str, colours: Sequence[Mention]) -> str:
    return tidied(with_names(sentence.lower(), dict(zip(colours, cycle(STAND_INS)))))


def requests_of(skills: Sequence[Skill]) -> list[Request]:
    requests = []
    for skill in skills:
        alike = defaultdict(list)
        for phrasings in skill.instructions:
            alike[neutral(phrasings[0], colours_of(phrasings[0]))].append(phrasings)
        for instructions in alike.values():
            named = {each: colours_of(each) for group in instructions for each in group}
            forms = {neutral(each, colours): each for each, colours in named.items()}
            names = sorted({colour.name for colours in named.values() for colour in colours})
            requests.append(Request(skill, instructions, forms, names))
    return requests


def preferred(alike: Sequence[Request], outline: Array) -> Request:
    """Of requests that share a sentence, the first, unless the scene clearly suits another."""
    novelty = np.array([request.skill.novelty(outline) for request in alike])
    return alike[int(np.argmax(novelty <= novelty.min() + _CLEAR_NOVELTY))]


def shortlist(
    sentence: str, requests: Sequence[Request], outline: Array, text: TextEncoder
) -> list[Match]:
    """The requests that are most like the sentence, and whose demos had such a scene."""
    novelty = np.array([request.skill.novelty(outline) for request in requests])
    prior_costs = (novelty - novelty.min()).clip(max=_MOST_PRIOR_COST)
    named, ranked = mentions(sentence), []
    for request, prior_cost in zip(requests, prior_costs, strict=True):
        most = max(other.slots for other in requests if other.skill is request.skill)
        if request.slots < min(most, sum(mention.certain for mention in named)):
            continue  # a request for one button would pass for the first part of one for two
        alike = [other for other in requests if other.phrasings.keys() & request.phrasings]
        if preferred(alike, outline).skill is not request.skill:
            continue
        phrasings = list(request.phrasings)
        for colours, slotted in _with_slots(sentence, named, request.slots):
            if conflicts(wording := in_terms_of(slotted, phrasings), phrasings):
                continue
            similarities = text.similarities(wording, phrasings)
            nearest = [phrasings[i] for i in similarities.argsort(descending=True)]
            ignored = [mention for mention in named if mention.certain and mention not in colours]
            synonyms = len({*words(slotted)} - {*words(wording)})
            cost = prior_cost + _WORD_COST * (synonyms + unsaid(wording, request.form))
            match = Match(request, colours, ignored, wording, nearest[:_PHRASINGS], cost)
            bonus = _COLOUR_WEIGHT * len(colours) - _SCENE_WEIGHT * prior_cost
            ranked.append((float(similarities.max()) + bonus, match))
    return [match for _, match in sorted(ranked, key=lambda each: -each[0])[:_SHORTLIST]]


def judged(matches: Sequence[Match], entailment: Entailment) -> list[Match]:
    """The best first. Two sentences ask for the same if each follows from the other."""
    pairs = [(match.wording, taught) for match in matches for taught in match.phrasings]
    odds = entailment(pairs + [pair[::-1] for pair in pairs]).reshape(2, -1)
    shares = np.split(odds, np.cumsum([len(match.phrasings) for match in matches])[:-1], 1)
    rated = []
    for match, own in zip(matches, shares, strict=True):
        features = [*own.max(1), *differences(match.wording, list(match.request.phrasings))]
        rated.append(replace(match, odds=float(_ODDS_WEIGHTS @ features + _ODDS_BIAS)))
    return sorted(rated, key=lambda match: -match.score)


def _with_slots(
    sentence: str, named: Sequence[Mention], slots: int
) -> Iterator[tuple[Sequence[Mention], str]]:
    """Each way to give so many of the colours a slot, and the sentence without the others.

    A colour may be left out where it only describes, as in "slide the red block to the blue mark".
    """
    for kept in combinations(named[:_MOST_COLOURS], slots):
        dropped = [mention for mention in named if mention.certain and mention not in kept]
        chosen_by_colour = {"", "one", "ones", *(mention.noun for mention in kept)}
        # In "the red block on the green one", both are blocks.
        refers_back = dropped and any(mention.noun in ("one", "ones") for mention in kept)
        if not (refers_back or any(mention.noun in chosen_by_colour for mention in dropped)):
            names = dict(zip(kept, cycle(STAND_INS))) | dict.fromkeys(dropped, "")
            yield kept, with_names(sentence, names)

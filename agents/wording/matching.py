"""Finding the taught instruction that a sentence asks for, whatever colours it names."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, cycle

import numpy as np

from agents.network.language import TextEncoder
from agents.repertoire import Skill
from agents.wording.colour_names import Mention, mentions, with_names
from agents.wording.english import tidied
from agents.wording.entailment import Entailment
from maniegs.base.arrays import Array

_STAND_INS = ("red", "blue", "green", "yellow")  # so that no colour's name sways a model
_MOST_COLOURS = 8  # in a sentence: each subset of them is tried
_SHORTLIST, _PHRASINGS = 3, 2
_SCENE_WEIGHT, _COLOUR_WEIGHT = 0.1, 0.15  # beside a cosine
_STRANGEST = 4.0
_SIMILARITY_WEIGHT = 10.0  # of a cosine, beside log odds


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
    named: Sequence[Mention]  # the sentence's colours
    colours: Sequence[Mention]  # those that take the places of the request's
    wording: str  # the sentence, with stand-ins for those
    phrasings: Sequence[str]  # the request's that are nearest to it
    fit: float


def colours_of(taught: str) -> list[Mention]:
    return [mention for mention in mentions(taught.lower()) if mention.certain]


def neutral(sentence: str, colours: Sequence[Mention]) -> str:
    return tidied(with_names(sentence.lower(), dict(zip(colours, cycle(_STAND_INS)))))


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


def shortlist(
    sentence: str, requests: Sequence[Request], outline: Array, text: TextEncoder
) -> list[Match]:
    """The requests that are most like the sentence, and whose demos had such a scene."""
    novelty = np.array([request.skill.novelty(outline) for request in requests])
    prior_costs = _SCENE_WEIGHT * (novelty - novelty.min()).clip(max=_STRANGEST)
    named, matches = mentions(sentence), []
    for request, prior_cost in zip(requests, prior_costs, strict=True):
        most = max(other.slots for other in requests if other.skill is request.skill)
        if request.slots < min(most, sum(mention.certain for mention in named)):
            continue  # a request for one button would pass for the first part of one for two
        phrasings = list(request.phrasings)
        for colours, wording in _with_slots(sentence, named, request.slots):
            similarities = text.similarities(wording, phrasings)
            nearest = [phrasings[i] for i in similarities.argsort(descending=True)]
            meant = [mention for mention in named if mention.certain or mention in colours]
            fit = float(similarities.max() - prior_cost)
            matches.append(Match(request, meant, colours, wording, nearest[:_PHRASINGS], fit))
    matches.sort(key=lambda match: -match.fit - _COLOUR_WEIGHT * len(match.colours))
    return matches[:_SHORTLIST]


def judged(matches: Sequence[Match], entailment: Entailment) -> list[Match]:
    """The best first. Two sentences ask for the same if each follows from the other."""
    pairs = [(match.wording, taught) for match in matches for taught in match.phrasings]
    odds = entailment(pairs + [pair[::-1] for pair in pairs]).reshape(2, -1)
    shares = np.split(odds, np.cumsum([len(match.phrasings) for match in matches])[:-1], 1)
    rated = [
        replace(match, fit=_SIMILARITY_WEIGHT * match.fit + float(own.max(1).sum()))
        for match, own in zip(matches, shares, strict=True)
    ]
    return sorted(rated, key=lambda match: -match.fit)


def _with_slots(
    sentence: str, named: Sequence[Mention], slots: int
) -> Iterator[tuple[Sequence[Mention], str]]:
    """Each way to give so many of the colours a slot, and the sentence without the others.

    A colour may be left out where it only describes, as in "slide the red block to the blue mark".
    """
    for kept in combinations(named[:_MOST_COLOURS], slots):
        dropped = [mention for mention in named if mention.certain and mention not in kept]
        chosen_by_colour = {"", "one", "ones", *(mention.noun for mention in kept)}
        if not any(mention.noun in chosen_by_colour for mention in dropped):
            names = dict(zip(kept, cycle(_STAND_INS))) | dict.fromkeys(dropped, "")
            yield kept, with_names(sentence, names)

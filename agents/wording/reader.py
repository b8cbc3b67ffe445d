"""Reading an instruction in its scene: what to tell the network, and what to tell the user."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log

from agents.config import TextConfig
from agents.network.language import TextEncoder
from agents.repertoire import Skill
from agents.wording import english
from agents.wording.colour_names import Mention, with_names
from agents.wording.entailment import download_entailment, load_entailment
from agents.wording.grounding import Vocabulary, is_present
from agents.wording.matching import (
    Match,
    Request,
    colours_of,
    judged,
    neutral,
    requests_of,
    shortlist,
)
from agents.wording.palette import Palette
from maniegs.base.arrays import Array
from maniegs.base.errors import InputError

# Of a match's fit.
_SAME, _RELATED, _CLEAR_LEAD = 0.0, -2.0, 1.5
_FULL_LENGTH, _BREVITY_WEIGHT = 9, 10.0
_UNKNOWN_LOOSENESS = 0.04  # the demos may have called an amber thing yellow


@dataclass(frozen=True, eq=False)
class Reading:
    sentence: str  # for the network
    refusal: str | None = None  # why the robot must hold still; None to move
    warnings: Sequence[str] = ()  # that are no reason to hold
    skill: Skill | None = None  # that the sentence asks for


class Reader:
    """With no skills to go by, it leaves each sentence as it is and only checks it."""

    def __init__(self, skills: Sequence[Skill], text: TextEncoder, config: TextConfig) -> None:
        self._requests, self._text, self._config = requests_of(skills), text, config
        if skills and config.entailment_model:
            download_entailment(config.entailment_model, config.entailment_revision)

    def read(self, said: str, palette: Palette, outline: Array) -> Reading:
        # Of two tasks that share a sentence, the scene tells which is meant.
        requests = sorted(self._requests, key=lambda each: each.skill.novelty(outline))
        bare = english.bare_request(said)
        for wording in (english.tidied(said), bare):
            colours = colours_of(wording)
            form = neutral(wording, colours)
            for request in requests:
                if phrasing := request.phrasings.get(form):
                    return self._taught(said, request, phrasing, colours, palette)
        if not (requests and self._config.entailment_model):
            return _as_said(said, palette)
        try:
            model = load_entailment(self._config.entailment_model, self._config.entailment_revision)
        except InputError as fault:
            return _as_said(said, palette, f'"{said}" is passed on unread: {fault}')
        if not (matches := shortlist(bare, requests, outline, self._text)):
            likeness = self._text.similarities(bare, [request.usual for request in requests])
            return _as_said(said, palette, _unlike(said, requests[int(likeness.argmax())].usual))
        return self._reworded(said, judged(matches, model), palette)

    def _taught(
        self, said: str, request: Request, phrasing: str, colours: list[Mention], palette: Palette
    ) -> Reading:
        """A phrasing of the demos. With names that the network knows, it stays as it was taught."""
        names = [colour.name for colour in colours]
        doubts = _absent(names, palette, request.skill)
        if any(said in phrasings for phrasings in request.instructions):
            return _reading(said, doubts, request.skill)
        if not all(name in self._vocabulary(request) for name in names):
            names, unknown = self._grounded(names, request, palette)
            doubts = doubts or unknown
        return _reading(_filled(phrasing, names), doubts, request.skill)

    def _reworded(self, said: str, matches: Sequence[Match], palette: Palette) -> Reading:
        best, request = matches[0], matches[0].request
        names, unknown = self._grounded([each.name for each in best.colours], request, palette)
        nearest = _filled(request.usual, names)
        if best.fit < _RELATED:
            return _as_said(said, palette, _unlike(said, nearest))
        named = [each.name for each in best.named]
        doubts = _negated(said, list(request.phrasings))
        doubts += _absent(named, palette, request.skill) or unknown
        rivals = [each for each in matches if each.request.form != request.form]
        # A short sentence says little, so it follows from many others, and must fit better.
        brevity = log(_FULL_LENGTH / min(_FULL_LENGTH, len(english.words(best.wording)) or 1))
        if best.fit - _BREVITY_WEIGHT * brevity < _SAME:
            doubts.append(_unlike(said, nearest))
        elif rivals and best.fit - rivals[0].fit < _CLEAR_LEAD:
            other = _filled(rivals[0].request.usual, [each.name for each in rivals[0].colours])
            doubts.append(f'"{said}" may mean "{nearest}" or "{other}".')
        return _reading(nearest, doubts, request.skill)

    def _vocabulary(self, request: Request) -> Vocabulary:
        return Vocabulary(request.colours, self._config.colour_words > 0)

    def _grounded(
        self, said: Sequence[str], request: Request, palette: Palette
    ) -> tuple[list[str], list[str]]:
        """The network's names for the colours, and a doubt about each that has none."""
        names = [self._vocabulary(request).name_for(name, palette) for name in said]
        doubts = [
            f"The demos call no colour {name}. They name only {', '.join(request.colours)}."
            for name, known in zip(said, names, strict=True)
            if known is None
        ]
        return [known or name for name, known in zip(said, names, strict=True)], doubts


def _reading(sentence: str, reasons: Sequence[str], skill: Skill | None = None) -> Reading:
    return Reading(sentence, " ".join(reasons) or None, skill=skill)


def _as_said(said: str, palette: Palette, *doubts: str) -> Reading:
    names = [colour.name for colour in colours_of(english.tidied(said))]
    return _reading(said, [*_negated(said), *_absent(names, palette), *doubts])


def _filled(phrasing: str, names: Sequence[str]) -> str:
    return with_names(phrasing, dict(zip(colours_of(phrasing), names, strict=False)))


def _unlike(said: str, nearest: str) -> str:
    return f'"{said}" is unlike any request that the policy was taught. The nearest is "{nearest}".'


def _negated(said: str, taught: Sequence[str] = ()) -> list[str]:
    known = {word for phrasing in taught for word in english.negations(phrasing)}
    return [
        f'The instruction has a negation ("{word}"), which the policy does not understand: '
        "it might do the very thing that is ruled out."
        for word in english.negations(said)
        if word not in known
    ][:1]


def _absent(names: Sequence[str], palette: Palette, skill: Skill | None = None) -> list[str]:
    looseness = skill.looseness if skill else dict.fromkeys(names, _UNKNOWN_LOOSENESS)
    return [
        f"The instruction names the colour {name}, but nothing in view has it."
        for name in dict.fromkeys(names)
        if not is_present(name, palette, looseness.get(name, 0))
    ]

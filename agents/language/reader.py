"""Reading an instruction in its scene: what to tell the network, or why the robot must hold."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from agents.config import TextConfig
from agents.language import english
from agents.language.colour_names import mentions, with_names
from agents.language.encoder import TextEncoder
from agents.language.entailment import Entailment, download_entailment, load_entailment
from agents.language.grounding import Vocabulary, is_present
from agents.language.lexicon import is_listed
from agents.language.matching import (
    Match,
    Request,
    colours_of,
    judged,
    neutral,
    preferred,
    requests_of,
    shortlist,
)
from agents.language.palette import Palette
from agents.language.prohibitions import CUES, prohibitions
from agents.repertoire import Skill
from maniegs.base.arrays import Array
from maniegs.base.errors import InputError

_LEAST_ODDS, _CLEAR_MARGIN = 1.0, 1.5  # log odds
_MOST_BYTES = 240  # of a new wording: they bound the models' work in any script
_UNKNOWN_LOOSENESS = 0.04  # the demos may have called an amber thing yellow


@dataclass(frozen=True, eq=False)
class Reading:
    sentence: str  # for the network
    refusal: str | None = None  # why the robot must hold still; None to move
    warnings: Sequence[str] = ()  # that are no reason to hold
    skill: Skill | None = None  # that the sentence asks for


class Reader:
    """With no skills to go by, it leaves each sentence as it is and only checks it.

    Only making one may use the network.
    """

    def __init__(self, skills: Sequence[Skill], text: TextEncoder, config: TextConfig) -> None:
        self.requests, self._text, self._config = requests_of(skills), text, config
        self._forms = [form for request in self.requests for form in request.phrasings]
        self._spellings = [*CUES, *dict.fromkeys(english.words(" ".join(self._forms)))]
        self._lack: str | None = "text.entailment_model is null"  # why there is no such model
        if skills and config.entailment_model:
            self._lack = download_entailment(config.entailment_model, config.entailment_revision)

    def warm_up(self) -> None:
        """Load what a taught sentence needs. The text models wait for a new wording."""
        is_present("pale bluish green", Palette(np.zeros((1, 3)), np.zeros((1, 3))))

    def read(self, said: str, palette: Palette, outline: Array) -> Reading:
        bare = english.bare_request(said)
        if reading := self._taught(said, [english.tidied(said), bare], palette, outline):
            return reading
        if self.requests and len(bare.encode(errors="replace")) > _MOST_BYTES:
            return Reading(said, "The instruction was not taught, and is too long to be read.")
        bare = english.bare_request(english.respelled(bare, self._spellings, self._is_word))
        if refusal := _prohibited(bare, self._forms):
            return Reading(said, refusal)
        if not self.requests:
            return Reading(said, _absent([each.name for each in colours_of(bare)], palette))
        if reading := self._taught(said, [bare], palette, outline):
            return reading
        if not (entailment := self._entailment()):
            why = f"no other wording can be read ({self._lack})"
            return Reading(said, f'"{said}" was not taught, and {why}. {self._nearest(bare)}')
        matches = shortlist(bare, self.requests, outline, self._text)
        if not matches or (matches := judged(matches, entailment))[0].odds < _LEAST_ODDS:
            return Reading(said, f'"{said}" is unlike any taught request. {self._nearest(bare)}')
        if refusal := _prohibited(bare, list(matches[0].request.phrasings)):
            return Reading(said, refusal)
        return self._reworded(said, matches, palette)

    def _taught(
        self, said: str, wordings: Sequence[str], palette: Palette, outline: Array
    ) -> Reading | None:
        """A phrasing of the demos. With names that the network knows, it stays as it was taught."""
        for wording in wordings:
            colours = colours_of(wording)
            form, names = neutral(wording, colours), [colour.name for colour in colours]
            if not (alike := [each for each in self.requests if form in each.phrasings]):
                continue
            request = preferred(alike, outline)
            if not all(name in self._vocabulary(request) for name in names):
                return self._grounded(request, request.phrasings[form], names, palette)
            as_taught = any(said in phrasings for phrasings in request.instructions)
            sentence = said if as_taught else _filled(request.phrasings[form], names)
            return Reading(sentence, _absent(names, palette, request.skill), skill=request.skill)
        return None

    def _reworded(self, said: str, matches: Sequence[Match], palette: Palette) -> Reading:
        best, request = matches[0], matches[0].request
        if len(matches) > 1 and best.score - matches[1].score < _CLEAR_MARGIN:
            one, other = (
                _filled(match.request.usual, [each.name for each in match.colours])
                for match in matches[:2]
            )
            return Reading(said, f'"{said}" may mean "{one}" or "{other}". Say which.')
        reading = self._grounded(request, request.usual, [c.name for c in best.colours], palette)
        ignored = [each.name for each in best.ignored]
        return replace(
            reading,
            refusal=reading.refusal or _absent(ignored, palette, request.skill),
            warnings=[f'The policy acts on "{reading.sentence}", with no "{c}".' for c in ignored],
        )

    def _grounded(
        self, request: Request, phrasing: str, said: Sequence[str], palette: Palette
    ) -> Reading:
        """The phrasing with the network's names for the colours that were said."""
        names, refusal = [], _absent(said, palette, request.skill)
        for name in said:
            known = self._vocabulary(request).name_for(name, palette)
            names.append(known or name)
            if not (known or refusal):
                taught = ", ".join(request.colours)
                refusal = f"The demos call no colour {name}. They name only {taught}."
        return Reading(_filled(phrasing, names), refusal, skill=request.skill)

    def _vocabulary(self, request: Request) -> Vocabulary:
        return Vocabulary(request.colours, self._config.colour_words > 0)

    def _is_word(self, word: str) -> bool:
        return is_listed(word) or bool(mentions(word)) or self._text.knows(word)

    def _nearest(self, sentence: str) -> str:
        usual = [request.usual for request in self.requests]
        return f'The nearest is "{usual[int(self._text.similarities(sentence, usual).argmax())]}".'

    def _entailment(self) -> Entailment | None:
        if self._lack is None:
            try:
                return load_entailment(
                    self._config.entailment_model, self._config.entailment_revision
                )
            except InputError as fault:
                self._lack = str(fault)
        return None


def _filled(phrasing: str, names: Sequence[str]) -> str:
    return with_names(phrasing, dict(zip(colours_of(phrasing), names, strict=False)))


def _prohibited(sentence: str, taught: Sequence[str]) -> str | None:
    """A word such as "stop" may stand only as, and as often as, it does in a taught sentence."""
    said = Counter(prohibitions(sentence))
    untaught = (said - Counter(prohibitions(each)) for each in ["", *taught])
    if not (said and (cues := min(untaught, key=Counter.total))):
        return None
    return (
        f'With "{next(iter(cues))[0]}", the instruction reads as a stop, a negation, a condition '
        "or a question. Say only what is to be done now."
    )


def _absent(names: Sequence[str], palette: Palette, skill: Skill | None = None) -> str | None:
    looseness = skill.looseness if skill else dict.fromkeys(names, _UNKNOWN_LOOSENESS)
    for name in names:
        if not is_present(name, palette, looseness.get(name, looseness.get(name.split()[-1], 0))):
            return f"The instruction names the colour {name}, but nothing in view has it."
    return None

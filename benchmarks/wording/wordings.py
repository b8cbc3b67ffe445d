"""The model-written wordings, filled in from a scene's own sentence."""

import re
from dataclasses import dataclass
from pathlib import Path
from random import Random

import yaml

from maniegs.data.colours import COLOURS

_KINDS = {
    "colour": [*COLOURS, "pink"],
    "level": ["top", "middle", "bottom"],
    "count": ["2", "3", "4"],
    "size": ["tall", "short"],
}


@dataclass(frozen=True)
class Wordings:
    other_words: dict[str, list[str]]
    wordings: dict[str, list[str]]  # by task
    untaught: dict[str, list[str]]

    @classmethod
    def read(cls, name: str) -> "Wordings":
        return cls(**yaml.safe_load(Path(__file__).with_name(f"{name}.yaml").read_text("utf-8")))

    def filled(self, wording: str, plain: str, seed: int = 0) -> str:
        words = re.findall(r"\w+", plain)
        values = {kind: [word for word in words if word in _KINDS[kind]] for kind in _KINDS}
        rng = Random(f"{wording} {plain} {seed}")

        def value(slot: re.Match[str]) -> str:
            word = values[slot[2]].pop(0)
            return rng.choice(self.other_words[word]) if slot[1] else word

        further = len(values["colour"]) - 1
        repeated = re.sub(r"\[(.*)\]", lambda part: part[1] * further, wording)
        sentence = re.sub(r"\{(~?)(\w+)\}", value, repeated)
        return (
            sentence.upper() if wording.split()[0].isupper() and wording[1].isupper() else sentence
        )

"""The model-written requests, filled in from a scene's own sentence."""

import re
from pathlib import Path
from random import Random
from typing import Any

import yaml

from maniegs.data.colours import COLOURS

_KINDS = {
    "colour": [*COLOURS, "pink"],
    "level": ["top", "middle", "bottom"],
    "count": ["2", "3", "4"],
    "size": ["tall", "short"],
}


def read_wordings(name: str) -> dict[str, Any]:
    return yaml.safe_load(Path(__file__).with_name(f"{name}.yaml").read_text("utf-8"))


def filled(wording: str, plain: str, other_words: dict[str, list[str]]) -> str:
    words, rng = re.findall(r"\w+", plain), Random(f"{wording} {plain}")
    values = {kind: [word for word in words if word in _KINDS[kind]] for kind in _KINDS}

    def value(slot: re.Match[str]) -> str:
        word = values[slot[2]].pop(0)
        return rng.choice(other_words[word]) if slot[1] else word

    further = len(values["colour"]) - 1
    repeated = re.sub(r"\[(.*)\]", lambda part: part[1] * further, wording)
    return re.sub(r"\{(~?)(\w+)\}", value, repeated)

"""What a policy's demos said and showed. A checkpoint holds it, or it lies beside one."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from scipy.spatial.distance import cdist

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError, reading
from maniegs.base.files import check_format, write_text
from maniegs.training.checkpoint import Checkpoint

FORMAT, FORMAT_VERSION = "maniegs-repertoire", 1


@dataclass(frozen=True)
class Skill:
    """The demos of one task. It has no name: the sentence and the scene must pick it."""

    instructions: list[list[str]]  # each with its phrasings, the usual one first
    outlines: list[list[float]]  # of scenes
    spread: float  # how far a demo's outlines lie from the other demos'
    looseness: dict[str, float]  # how far each colour that they name is from any in their scenes

    def novelty(self, outline: Array) -> float:
        """The distance to the nearest of its scenes, in units of `spread`."""
        return float(cdist([outline], self.outlines).min() / self.spread)


@dataclass(frozen=True)
class Repertoire:
    skills: list[Skill]
    colours: dict[str, list[list[int]]]  # those usual in each camera's images

    def novelty(self, outline: Array, skill: Skill | None) -> float:
        """Beside the scenes of the skill that is asked for, or of any if that is unknown."""
        return min(each.novelty(outline) for each in ([skill] if skill else self.skills))

    def as_json(self) -> dict[str, Any]:
        return {"format": FORMAT, "format_version": FORMAT_VERSION, **asdict(self)}


def read_repertoire(checkpoint: Checkpoint) -> Repertoire | None:
    """None for a checkpoint of an earlier release that has no such file beside it."""
    stored, source = checkpoint.description.get("repertoire"), checkpoint.path
    if stored is None and not (source := _beside(checkpoint)).exists():
        return None
    with reading(source, "the repertoire", KeyError, TypeError, ValueError, AttributeError):
        stored = stored or json.loads(source.read_text("utf-8-sig"))
        check_format(source, stored, FORMAT, FORMAT_VERSION)
        if source != checkpoint.path and stored["checkpoint_sha256"] != checkpoint.sha256():
            raise InputError(f"{source}: belongs to another checkpoint than {checkpoint.path.name}")
        return Repertoire([Skill(**skill) for skill in stored["skills"]], stored["colours"])


def write_beside(checkpoint: Checkpoint, repertoire: Repertoire) -> Path:
    content = repertoire.as_json() | {"checkpoint_sha256": checkpoint.sha256()}
    write_text(_beside(checkpoint), json.dumps(content, separators=(",", ":")) + "\n")
    return _beside(checkpoint)


def _beside(checkpoint: Checkpoint) -> Path:
    return checkpoint.path.with_suffix(".repertoire.json")

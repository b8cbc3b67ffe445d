"""A dataset's templates and motions, made by the processes together and kept in the cache."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

from agents.learning.frames import stamp_of
from agents.motions.motion import Motion, learn_motions
from agents.motions.storage import restored_motions, stored_motions
from agents.templates import learning
from agents.templates.storage import restored_templates, stored_templates
from agents.templates.template import Template, request_in
from maniegs.base.console import track
from maniegs.data.episode import Episode
from maniegs.data.paths import has_paths
from maniegs.perception.perception import Perception
from maniegs.training import processes
from maniegs.training.cache import Cache, code_digest, read_entry

Maker = Callable[[list[Episode], Perception], dict[str, Tensor]]

_DEMOS = 20  # of one request; more would add little but time


def templates_of(demos: Sequence[Episode], perception: Perception, store: Cache) -> list[Template]:
    groups = [alike for alike in _by_request(demos) if len(alike) > 1]
    return [
        template
        for each in _entries(groups, _templates, "Making templates", perception, store)
        for template in restored_templates(json.loads(each["text"].numpy().tobytes()), each)
    ]


def motions_of(demos: Sequence[Episode], perception: Perception, store: Cache) -> list[Motion]:
    groups = _by_request([demo for demo in demos if has_paths(demo)])
    entries = _entries(groups, _motions, "Taking paths", perception, store)
    return [motion for each in entries for motion in restored_motions(each)]


def _by_request(demos: Sequence[Episode]) -> list[list[Episode]]:
    groups = defaultdict(list)
    for demo in demos:
        groups[demo.task, request_in(demo.instructions[0])].append(demo)
    return [alike[:_DEMOS] for alike in groups.values()]


def _entries(
    groups: list[list[Episode]], make: Maker, title: str, perception: Perception, store: Cache
) -> list[dict[str, Tensor]]:
    code = code_digest(__name__)

    def entry(alike: list[Episode]) -> Path:
        sources = [(stamp_of(demo), demo.keyframes, demo.instructions) for demo in alike]
        inputs = code, title, sources, perception.cache_key()
        return store.entry(inputs, partial(make, alike, perception))

    for alike in track(processes.share_of(groups), title):
        entry(alike)
    processes.wait_for_all()
    return [read_entry(entry(alike)) for alike in groups]


def _templates(demos: list[Episode], perception: Perception) -> dict[str, Tensor]:
    described, arrays = stored_templates(learning.learn_templates(demos, perception))
    text = bytearray(json.dumps(described).encode())
    return arrays | {"text": torch.frombuffer(text, dtype=torch.uint8)}


def _motions(demos: list[Episode], perception: Perception) -> dict[str, Tensor]:
    return stored_motions(learn_motions(demos, perception))

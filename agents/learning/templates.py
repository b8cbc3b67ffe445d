"""A dataset's templates, made once by the processes together and then kept in the cache."""

import json
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

from agents.learning.frames import stamp_of
from agents.templates import learning
from agents.templates.storage import restored_templates, stored_templates
from agents.templates.template import Template, request_in
from maniegs.base.console import track
from maniegs.data.episode import Episode
from maniegs.perception.perception import Perception
from maniegs.training import processes
from maniegs.training.cache import Cache, code_digest, read_entry

_DEMOS = 20  # of one request; more would add little but time


def templates_of(demos: Sequence[Episode], perception: Perception, store: Cache) -> list[Template]:
    by_request = defaultdict(list)
    for demo in demos:
        by_request[demo.task, request_in(demo.instructions[0])].append(demo)
    groups = [alike[:_DEMOS] for alike in by_request.values() if len(alike) > 1]
    code = code_digest(__name__)

    def entry(alike: list[Episode]) -> Path:
        sources = [(stamp_of(demo), demo.keyframes, demo.instructions) for demo in alike]
        return store.entry(
            (code, sources, perception.cache_key()), partial(_made, alike, perception)
        )

    for alike in track(processes.share_of(groups), "Making templates"):
        entry(alike)
    processes.wait_for_all()
    entries = (read_entry(entry(alike)) for alike in groups)
    return [
        template
        for each in entries
        for template in restored_templates(json.loads(each["text"].numpy().tobytes()), each)
    ]


def _made(demos: list[Episode], perception: Perception) -> dict[str, Tensor]:
    described, arrays = stored_templates(learning.learn_templates(demos, perception))
    text = bytearray(json.dumps(described).encode())
    return arrays | {"text": torch.frombuffer(text, dtype=torch.uint8)}

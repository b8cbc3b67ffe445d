"""A dataset's task models, made by the processes together and kept in the cache."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from torch import Tensor

from agents.config import AgentConfig
from agents.language.matching import colour_values
from agents.learning.frames import stamp_of
from agents.learning.transitions import keyframes_of, prepared_frames, without_copies
from agents.task_model.learning.demos import demo_of, scenes_at
from agents.task_model.learning.request import learn_request
from agents.task_model.model import TaskModel
from agents.task_model.storage import restored_task_models, stored_task_models
from agents.templates.template import request_in
from maniegs.base.console import track
from maniegs.data.episode import Episode
from maniegs.perception.perception import Perception
from maniegs.training import processes
from maniegs.training.cache import Cache, code_digest, read_entry

_DEMOS = 20  # of one request; more would add little but time


def task_models_of(demos: Sequence[Episode], config: AgentConfig, store: Cache) -> list[TaskModel]:
    """Of each request of each task, in the order of `by_request`."""
    groups, code = [alike[:_DEMOS] for alike in by_request(demos)], code_digest(__name__)

    def entry(alike: list[Episode]) -> Path:
        sources = [
            (stamp_of(demo), keyframes_of(demo, config), demo.instructions) for demo in alike
        ]
        inputs = code, sources, Perception(config.scene).cache_key()
        return store.entry(inputs, partial(_learned, alike, config, store))

    for alike in track(processes.share_of(groups), "Finding what each step follows"):
        entry(alike)
    # Whoever is done first takes on the others' shares from the far end.
    entries = [entry(alike) for alike in reversed(groups)][::-1]
    models = [model for path in entries for model in restored_task_models(read_entry(path))]
    return [replace(each, leads=each.leads and config.policy.templates) for each in models]


def by_request(demos: Sequence[Episode]) -> list[list[Episode]]:
    groups = defaultdict(list)
    for demo in demos:
        groups[demo.task, request_in(demo.instructions[0])].append(demo)
    return list(groups.values())


def _learned(episodes: Sequence[Episode], config: AgentConfig, store: Cache) -> dict[str, Tensor]:
    perception, demos = Perception(config.scene), []
    for episode in episodes:
        scenes = scenes_at(episode, [0, *keyframes_of(episode, config)], perception)
        prepared_frames(episode, without_copies(config), store, scenes)  # to perceive them once
        demos.append(demo_of(episode, scenes, colour_values(episode.instructions[0])))
    return stored_task_models(learn_request(demos))

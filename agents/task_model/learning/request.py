"""From the demos of one request to its task model, or to one for each colour that they name."""

from collections import defaultdict
from collections.abc import Sequence

from agents.task_model.learning.demos import Demo
from agents.task_model.learning.discovery import find_landmarks
from agents.task_model.learning.tracing import task_model_of
from agents.task_model.learning.trials import measured
from agents.task_model.model import TaskModel

_FEWEST_DEMOS = 3  # of a colour
_LOOSE = 0.01  # metres


def learn_request(demos: Sequence[Demo]) -> list[TaskModel]:
    """A colour mostly says which thing is meant. It may also say how, as a goal's colour does."""
    together, by_colours = _learned(demos), defaultdict(list)
    for demo in demos:
        by_colours[repr(demo.named)].append(demo)
    groups = by_colours.values()
    if together.spread < _LOOSE or not _FEWEST_DEMOS <= min(map(len, groups)) < len(demos):
        return [together]
    apart = [*map(_learned, groups)]
    return apart if all(each.spread < together.spread / 2 for each in apart) else [together]


def _learned(demos: Sequence[Demo]) -> TaskModel:
    findings = find_landmarks(demos)
    return measured(task_model_of(demos, findings), demos, findings)

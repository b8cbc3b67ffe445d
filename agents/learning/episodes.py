"""Which of a dataset's episodes a policy learns from, or is judged on."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

from maniegs.base.errors import InputError
from maniegs.data.dataset import read_dataset
from maniegs.data.episode import Episode


def first_demos(episodes: Sequence[Episode], most: int = 0) -> list[Episode]:
    """The first `most` of each task, or all for 0. Play is no demo."""
    numbers: dict[str, Iterator[int]] = defaultdict(count)
    demos = (episode for episode in episodes if not episode.is_play)
    return [demo for demo in demos if not most or next(numbers[demo.task]) < most]


def read_demos(data: Path, most: int = 0) -> list[Episode]:
    if not (demos := first_demos(read_dataset(data), most)):
        raise InputError(
            f"{data}: holds only play, which no policy should imitate. "
            "Add demos, or train the world model alone with --only-world"
        )
    return demos

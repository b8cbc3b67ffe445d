"""What an agent asks of whatever chooses its steps."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from maniegs.base.arrays import Array
from maniegs.evaluation.rollout import Status
from maniegs.scene.scene import Scene


@dataclass(frozen=True, eq=False)
class Choice:
    """In the base's frame. A hold's first warning is its reason."""

    status: Status
    confidence: float
    warnings: list[str]
    target: Array = field(default_factory=lambda: np.eye(4))
    flags: tuple[bool, bool] = (False, False)  # open, and ignore collisions
    path: Array | None = None  # None if no clear way is found
    is_shown: bool = False  # demos show the way, and not only its ends


class Pilot(Protocol):
    """For one request in one episode."""

    def choose(self, scene: Scene, surprised: bool) -> Choice:
        """It is `surprised` if the monitor finds that the last action failed."""

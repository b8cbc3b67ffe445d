"""The surfaces of a scene without what the gripper carries, which says nothing of where to go."""

from collections.abc import Sequence

from maniegs.perception.parts import LabelledView
from maniegs.perception.surfaces import Surfaces


class Scenery:
    """For one episode, whose observations it must be shown in their order."""

    def __init__(self) -> None:
        self._before_grasp: Surfaces | None = None

    def look(self, views: Sequence[LabelledView], gripper_open: bool) -> Surfaces:
        surfaces = Surfaces.of(views)
        if gripper_open or self._before_grasp is None:
            self._before_grasp = surfaces
            return surfaces
        return surfaces.without_arrivals_since(self._before_grasp)

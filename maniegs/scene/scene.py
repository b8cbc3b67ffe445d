"""One observation, perceived. All is in the base's frame, and is computed when first asked for."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from scipy.spatial import KDTree

from maniegs.base.arrays import Array
from maniegs.data.observation import Observation, finger_opening, is_open
from maniegs.gaussians import harmonics
from maniegs.gaussians.record import Gaussians
from maniegs.geometry.poses import rigid_matrix
from maniegs.perception.base_frame import gripper_in_base
from maniegs.perception.calibration import CalibratedView, calibrated
from maniegs.perception.frame import Frame
from maniegs.perception.parts import LabelledView
from maniegs.perception.perception import Perception
from maniegs.scene.hand import Hand
from maniegs.scene.locating import locate
from maniegs.scene.matching import Matcher
from maniegs.scene.segments import Segments, components_of, segment, tints_of
from maniegs.scene.shape import Shape
from maniegs.scene.surfaces import Surfaces

_TINT_METRES = 0.08  # the distance that a wholly different colour counts as
# Metres by which the robot may stick out of its description, and so pass for an object.
_STRAY_TIPS, _STRAY_ARM = 0.004, 0.02
_IN_HAND = 0.06  # metres from the fingertips


@dataclass(frozen=True, eq=False)
class Scene:
    observation: Observation
    perception: Perception
    before_grasp: Surfaces | None = None  # as they were when the fingers were last open
    earlier: Surfaces | None = None  # all that was known at the step before

    def followed_by(self, observation: Observation) -> "Scene":
        """The next scene of the same episode, which can tell what the gripper carries."""
        earlier = self.surfaces if self.hand.is_open else self.before_grasp or self.surfaces
        before_grasp = None if is_open(observation) else earlier
        return Scene(observation, self.perception, before_grasp, self.known)

    @cached_property
    def calibrated(self) -> dict[str, CalibratedView]:
        seen, config = self.observation, self.perception.config
        return {name: calibrated(seen["cameras"][name], seen, config) for name in config.cameras}

    @cached_property
    def views(self) -> list[LabelledView]:
        return [self.perception.labelled(v, self.observation) for v in self.calibrated.values()]

    @cached_property
    def frame(self) -> Frame:
        return self.perception.fused(self.views, self.observation)

    @cached_property
    def hand(self) -> Hand:
        seen = self.observation
        return Hand(gripper_in_base(seen), is_open(seen), finger_opening(seen))

    @cached_property
    def surfaces(self) -> Surfaces:
        return Surfaces.of(self.views)

    @cached_property
    def standing(self) -> Surfaces:
        """The surfaces without what the gripper carries, which says nothing of where to go."""
        earlier = self.before_grasp
        return self.surfaces.without_arrivals_since(earlier) if earlier else self.surfaces

    @cached_property
    def known(self) -> Surfaces:
        """The standing surfaces, and those that were seen earlier and are hidden now."""
        if self.earlier is None:
            return self.standing
        return self.standing.joined_with(self.earlier.hidden_from(self.surfaces))

    @cached_property
    def load(self) -> Array:
        """The points [N, 3] of what the gripper carries, in its own frame."""
        if not (self.hand.is_holding and self.before_grasp):
            return np.zeros((0, 3))
        arrived = self.hand.local(self.surfaces.arrivals_since(self.before_grasp).points)
        parts = components_of(arrived)
        return arrived[np.isin(parts, parts[np.linalg.norm(arrived, axis=1) < _IN_HAND])]

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.known)

    @cached_property
    def objects(self) -> Gaussians:
        """Without those that may be the robot's."""
        objects, config = self.frame.objects, self.perception.config
        ahead = self.hand.pose @ rigid_matrix(np.eye(3), np.array([0, 0, _STRAY_TIPS]))
        stray = config.gripper.covers(objects.means.numpy(), ahead, self.hand.opening)
        if (joints := self.observation.get("joint_positions")) is not None:
            stray |= config.arm_covers(objects.means.numpy(), joints, self.hand.pose, _STRAY_ARM)
        return objects[(objects.opacities > 0) & ~torch.from_numpy(stray)]

    @cached_property
    def points(self) -> Array:
        return self.objects.means.double().numpy()

    @cached_property
    def tints(self) -> Array:
        return tints_of(harmonics.to_rgb(self.objects.sh).numpy())

    @cached_property
    def floor(self) -> float:
        """The table's height."""
        if (height := self.perception.config.table_height) is not None:
            return height
        return float(np.quantile(self.points[:, 2], 0.01)) if len(self.points) else 0.0

    @cached_property
    def segments(self) -> Segments:
        return segment(self.points, self.tints, self.floor)

    def evidence(self, points: Array, tints: Array, tolerance: Array | float) -> Array:
        """1 where something of that tint is seen within `tolerance`, and else as the surfaces say.

        That is -1 where empty space or something else is seen, and 0 where the place is hidden.
        """
        keys = np.hstack([points, _TINT_METRES * tints])
        gaps = self._tree.query(keys, distance_upper_bound=np.max(tolerance, initial=0))[0]
        return np.where(gaps < tolerance, 1, -np.abs(self.surfaces.evidence(points)))

    def locate(self, shape: Shape, near: Array, radius: float = 0) -> list[Array]:
        """Where the shape stands: x, y, z and a turn about the vertical, for each way it fits."""
        return locate(shape, self.standing, near, radius)

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(np.hstack([self.points, _TINT_METRES * self.tints]))

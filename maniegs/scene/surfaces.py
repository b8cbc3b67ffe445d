"""The objects' surfaces in all the detail that the cameras give, and the space seen to be empty."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from maniegs.base.arrays import Array
from maniegs.geometry.poses import transform_points
from maniegs.geometry.sampling import one_per_cell
from maniegs.perception.parts import LabelledView, Part
from maniegs.scene.segments import looks_of

_CELL = 0.002  # metres
ON_SURFACE = 0.007  # metres: about the distance between two pixels
SPARSE = 0.008  # metres between the points that a rough fit needs
IN_FRONT = 0.005  # metres
_SAME_LOOK = 2.0


@dataclass(frozen=True, eq=False)
class Surfaces:
    points: Array  # [N, 3], in the base's frame
    colours: Array  # [N, 3], uint8
    projections: list[Array]  # [3, 4] for each camera
    focals: list[float]
    clearances: list[Array]  # [H - 1, W - 1]: the least depth of each four neighbouring pixels
    noise: float  # metres, of the noisiest camera

    @classmethod
    def of(cls, views: Sequence[LabelledView]) -> "Surfaces":
        seen = [transform_points(v.pose, v.points[v.parts == Part.OBJECT]) for v in views]
        points, depths = np.concatenate(seen), [np.nan_to_num(v.points[..., 2]) for v in views]
        kept = one_per_cell(points, _CELL)
        return cls(
            points[kept],
            np.concatenate([v.rgb[v.parts == Part.OBJECT] for v in views])[kept],
            [v.camera.intrinsics.numpy() @ np.linalg.inv(v.pose)[:3] for v in views],
            [float(v.camera.intrinsics[0, 0]) for v in views],
            [
                np.min([d[1:, 1:], d[1:, :-1], d[:-1, 1:], d[:-1, :-1]], 0).astype("f4")
                for d in depths
            ],
            max(view.noise for view in views),
        )

    def without_arrivals_since(self, earlier: "Surfaces") -> "Surfaces":
        """Less what lies where there was nothing before, as a thing does that is being carried."""
        return self._only(earlier.evidence(self.points) >= 0)

    def hidden_from(self, later: "Surfaces") -> "Surfaces":
        return self._only(later.evidence(self.points) == 0)

    def arrivals_since(self, earlier: "Surfaces") -> "Surfaces":
        return self._only(earlier.evidence(self.points) < 0)

    def joined_with(self, more: "Surfaces") -> "Surfaces":
        points = np.concatenate([self.points, more.points])
        both = replace(self, points=points, colours=np.concatenate([self.colours, more.colours]))
        return both._only(one_per_cell(points, _CELL))

    def _only(self, kept: Array) -> "Surfaces":
        return replace(self, points=self.points[kept], colours=self.colours[kept])

    def evidence(self, points: Array) -> Array:
        """1 where a surface is seen, -1 where there is seen to be none, and else 0."""
        gaps = self._tree.query(points, distance_upper_bound=2 * ON_SURFACE)[0]
        # A rim may slip between a camera's pixels, so it shows nothing that is finer than they are.
        return np.where(gaps > self._seen_through(points), -1, gaps < ON_SURFACE)

    def shows(self, points: Array, slack: float, colours: Array | None = None) -> Array:
        """As `evidence`, for surfaces within `slack`. With `colours`, others count as none."""
        gaps, nearest = self._tree.query(points, 1 if colours is None else 6, 0, 2, slack)
        if colours is None:
            return np.where(np.isfinite(gaps), 1, -1 * np.isfinite(self._seen_through(points)))
        seen = looks_of(np.vstack([self.colours / 255, [0, 0, 0]]))[nearest]
        alike = np.linalg.norm(seen - looks_of(colours)[:, None], axis=-1) < _SAME_LOOK
        return np.where((alike & np.isfinite(gaps)).any(1), 1, -1 * np.isfinite(gaps[:, 0]))

    def coverage(self, points: Array) -> tuple[float, float]:
        """The share that is seen, and of those that can be judged, the share that is missing."""
        evidence = self.evidence(points)
        seen, missing = np.mean(evidence > 0), np.mean(evidence < 0)
        return float(seen), float(missing / (seen + missing + 1e-9))

    @cached_property
    def sparse(self) -> Array:
        return self.points[one_per_cell(self.points, SPARSE)]

    @cached_property
    def spacing(self) -> float:
        """Metres from a point to the next, as a rule."""
        if len(self.points) < 2:
            return ON_SURFACE
        some = self.points[:: 1 + len(self.points) // 200]
        return min(float(np.median(self._tree.query(some, 2)[0][:, 1])), 2 * ON_SURFACE)

    def _seen_through(self, points: Array) -> Array:
        """The width of the finest pixel that looks past each point, or infinity."""
        widths = np.full(len(points), np.inf)
        for projection, focal, clearance in zip(
            self.projections, self.focals, self.clearances, strict=True
        ):
            across, down, depths = transform_points(projection, points).T
            height, width = clearance.shape
            inside = np.flatnonzero(
                (across >= 0) & (down >= 0) & (across < width * depths) & (down < height * depths)
            )
            rows, columns = (np.array([down, across])[:, inside] / depths[inside]).astype(int)
            nearest = clearance[rows.clip(max=height - 1), columns.clip(max=width - 1)]
            past = inside[depths[inside] < nearest - IN_FRONT]
            widths[past] = np.minimum(widths[past], depths[past] / focal)
        return widths

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.points)

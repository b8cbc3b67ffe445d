"""Numbers over time, and their values at other times."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import RigidTransform, Rotation

from maniegs.base.arrays import Array

_GAP_SECONDS, _GAP_STEPS = 0.3, 2.5  # a gap is longer than both


@dataclass(frozen=True, eq=False)
class Series:
    values: Array  # [N, n]
    times: Array | None = None  # [N]; with none, its one row holds throughout
    labels: Sequence[str] = ()  # of the n numbers

    def in_order(self) -> "Series":
        """Oldest first, with one row for each time, and none that lacks a number."""
        if self.times is None:
            return self
        whole = self[np.isfinite(self.values).all(1) & np.isfinite(self.times)]
        return whole[np.unique(np.asarray(whole.times), return_index=True)[1]]

    def __getitem__(self, rows: Array) -> "Series":
        times = None if self.times is None else self.times[rows]
        return replace(self, values=self.values[rows], times=times)

    def gaps(self) -> Array:
        """Whether rows are missing after each row but the last."""
        steps = np.diff([0] if self.times is None else self.times)
        return steps > max(_GAP_SECONDS, _GAP_STEPS * np.median(steps) if len(steps) else 0)

    def nearest(self, times: Array) -> Array:
        before, after, share = self._around(times)
        return np.where(share > 0.5, after, before)

    def at(self, times: Array, period: float = 0) -> Array:
        """Values that wrap round after `period` go the shorter way."""
        before, after, share = self._around(times)
        way = after - before
        return before + share * (way - period * np.rint(way / period) if period else way)

    def poses_at(self, times: Array) -> Array:
        """[T, 4, 4], of values that are x, y, z, qx, qy, qz, qw."""
        before, after, share = self._around(times)
        first, last = Rotation.from_quat(before[:, 3:]), Rotation.from_quat(after[:, 3:])
        turned = first * Rotation.from_rotvec(share * (first.inv() * last).as_rotvec())
        shifted = (before + share * (after - before))[:, :3]
        return RigidTransform.from_components(shifted, turned).as_matrix()

    def _around(self, times: Array) -> tuple[Array, Array, Array]:
        """The rows before and after each time, and the share of the way. A gap keeps the first."""
        own = np.zeros(1) if self.times is None else self.times
        before = (np.searchsorted(own, times, "right") - 1).clip(0)
        after = np.where(np.append(self.gaps(), True)[before], before, before + 1)
        share = (times - own[before]) / np.maximum(own[after] - own[before], 1e-9)
        return self.values[before], self.values[after], share.clip(0, 1)[:, None]


def as_poses(matrices: Array) -> Array:
    """[N, 7], of [N, 4, 4]."""
    return np.hstack([matrices[:, :3, 3], Rotation.from_matrix(matrices[:, :3, :3]).as_quat()])

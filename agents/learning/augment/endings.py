"""Samples of a task's end: as a demo left it, and as it would be had something gone otherwise."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import KDTree

from agents.learning.transitions import Transition, by_episode
from agents.network.network import UNKNOWN_STEP
from maniegs.base.arrays import Array
from maniegs.gaussians import harmonics
from maniegs.perception.frame import Frame
from maniegs.scene.segments import tints_of

_UNDONE, _OTHER_REQUEST = 0.25, 0.15  # shares of these samples; the rest are done
_SAME_PLACE, _TINT_METRES = 0.014, 0.08
_FEWEST_NEW = 6  # Gaussians


@dataclass(frozen=True, eq=False)
class _Ending:
    done: Transition
    undone: list[Transition]  # the earlier steps whose scenes plainly lack its outcome


class Endings:
    def __init__(self, transitions: Sequence[Transition]) -> None:
        self._endings = [_ending(steps) for steps in by_episode(transitions)]

    def draw(self, rng: np.random.Generator) -> Transition:
        """The gripper is always where a demo left it, so only the scene can tell them apart."""
        ending, other = (self._endings[i] for i in rng.integers(len(self._endings), size=2))
        kind, done = rng.random(), ending.done
        if kind < _UNDONE and ending.undone:
            # Half of the time it is the latest: the last action has failed.
            before = ending.undone[-1 if rng.random() < 0.5 else rng.integers(len(ending.undone))]
            last = done.now.frame
            frame = replace(before.now.frame, gripper=last.gripper, grip=last.grip)
            again = replace(done, done=False, action=before.action, acts=before.start == 0)
            return again.seen_as(frame)
        if kind > 1 - _OTHER_REQUEST and not {*done.instructions} & {*other.done.instructions}:
            return replace(done, done=False, instructions=other.done.instructions)
        return done


def _ending(steps: Sequence[Transition]) -> _Ending:
    last = steps[-1]
    done = replace(
        last, start=-1, step=UNKNOWN_STEP, now=last.then, grasping=False, acts=False, done=True
    )
    # The first frame is the measure of what is new, since later the arm hides things.
    outcome = _unmatched(_keys(last.then.frame), steps[0].now.frame)
    return _Ending(done, [s for s in steps if len(_unmatched(outcome, s.now.frame)) >= _FEWEST_NEW])


def _unmatched(keys: Array, frame: Frame) -> Array:
    gaps = KDTree(_keys(frame)).query(keys, distance_upper_bound=_SAME_PLACE)[0]
    return keys[np.isinf(gaps)]


def _keys(frame: Frame) -> Array:
    tints = tints_of(harmonics.to_rgb(frame.objects.sh).numpy())
    return np.hstack([frame.objects.means.numpy(), _TINT_METRES * tints])

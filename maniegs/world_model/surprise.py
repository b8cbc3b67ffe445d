"""How far what happened is from what was predicted."""

from dataclasses import dataclass

import numpy as np

from maniegs.world_model.grasp import may_hold
from maniegs.world_model.segments import FLAT
from maniegs.world_model.sight import Sight
from maniegs.world_model.state import State

SURPRISING = 0.5

_SLACK, _SLACK_A_METRE = 0.02, 0.15  # metres, and more for each that a Gaussian was to travel
_FEW_MISSING = 5  # Gaussians: so many are noise
_MUCH_FOUND = 20  # more that are found do not excuse those that are missing
_STOPPED_SHORT = 0.05  # metres
_THICK = 0.004  # metres of a finger's position


@dataclass(frozen=True)
class Surprise:
    size: float  # 0 to 1
    cause: str  # a clause


def surprise_at(expected: State, sight: Sight) -> Surprise:
    """The strongest of three signs."""
    hand, seen = expected.hand, sight.state.hand
    short = float(np.linalg.norm(seen.tip - hand.tip)) * expected.was_carrying
    lost = may_hold(hand) and hand.opening > _THICK and not may_hold(seen)
    signs = [
        _missing(expected, sight),
        Surprise(0.9 * bool(lost), "the fingers should hold something, and are empty"),
        Surprise(
            short / (short + _STOPPED_SHORT),
            f"what the gripper holds has stopped {100 * short:.0f} cm from its goal",
        ),
    ]
    return max(signs, key=lambda sign: sign.size)


def _missing(expected: State, sight: Sight) -> Surprise:
    """The body that is most plainly not where it should be."""
    slack = _SLACK + _SLACK_A_METRE * expected.travelled
    found = sight.nearest(expected.points, expected.tints, slack.max(initial=0))[0] < slack
    raised = expected.points[:, 2] > expected.floor + FLAT  # what is left of a mark comes and goes
    missing = raised & sight.in_view(expected.points) & ~found
    worst = Surprise(0.0, "")
    for members in expected.bodies:
        count = missing[members].sum()
        size = count / (count + _FEW_MISSING + min(found[members].sum(), _MUCH_FOUND))
        if size > worst.size:
            moved = expected.travelled[members].mean() > _SLACK
            what = "did not go where it should have" if moved else "has moved, or is gone"
            worst = Surprise(float(size), f"an object {what}")
    return worst

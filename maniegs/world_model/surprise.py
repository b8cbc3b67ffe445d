"""How far what happened is from what was expected."""

from dataclasses import dataclass

import numpy as np

from maniegs.geometry.poses import turn_between
from maniegs.scene.hand import Hand
from maniegs.scene.scene import Scene
from maniegs.scene.segments import FLAT
from maniegs.world_model.state import State

SURPRISING = 0.5

_SLACK, _SLACK_A_METRE = 0.02, 0.15  # metres, and more for each that a Gaussian was to travel
_SLACK_TURN = np.radians(20)
_FEW_MISSING = 10  # Gaussians: so many are noise
_MUCH_FOUND = 20  # more that are found excuse only a stray share, as one part of a thing may move
_STRAY = 0.15


@dataclass(frozen=True)
class Surprise:
    size: float  # 0 to 1
    cause: str  # a clause


def surprise_at(expected: State, scene: Scene) -> Surprise:
    """The strongest of three signs."""
    lost = expected.hand.is_holding and not scene.hand.is_holding
    signs = [
        _not_arrived(expected.hand, scene.hand),
        Surprise(0.9 * lost, "the fingers should hold something, and are empty"),
        _displaced(expected, scene),
    ]
    return max(signs, key=lambda sign: sign.size)


def _not_arrived(expected: Hand, seen: Hand) -> Surprise:
    short, turn = np.linalg.norm(seen.tip - expected.tip), turn_between(seen.pose, expected.pose)
    miss = float(max(short / _SLACK, turn / _SLACK_TURN))
    cause = f"the gripper stopped {1000 * short:.0f} mm and {np.degrees(turn):.0f}° from its goal"
    return Surprise(miss / (miss + 1), cause)


def _displaced(expected: State, scene: Scene) -> Surprise:
    """The body that is most plainly not where it should be."""
    slack = _SLACK + _SLACK_A_METRE * expected.travelled
    evidence = scene.evidence(expected.points, expected.tints, slack)
    raised = expected.points[:, 2] > expected.floor + FLAT  # what is left of a mark comes and goes
    found, missing = evidence > 0, raised & (evidence < 0)
    worst = Surprise(0.0, "")
    for members in expected.bodies:
        count, still = missing[members].sum(), found[members].sum()
        size = count / (count + _FEW_MISSING + max(min(still, _MUCH_FOUND), _STRAY * still))
        if size > worst.size:
            moved = expected.travelled[members].mean() > _SLACK
            what = "did not go where it should have" if moved else "has moved, or is gone"
            worst = Surprise(float(size), f"an object {what}")
    return worst

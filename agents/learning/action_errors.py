"""How far chosen actions are from recorded ones."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import roma

from agents.network.heads.prediction import Action

_NEAR = 0.02  # metres


class ActionError(NamedTuple):
    metres: float
    degrees: float
    gripper_right: bool
    collisions_right: bool

    @classmethod
    def between(cls, chosen: Action, recorded: Action) -> "ActionError":
        angle = roma.rotmat_geodesic_distance(chosen.pose.rotation, recorded.pose.rotation)
        distance = (chosen.pose.position - recorded.pose.position).norm()
        return cls(
            float(distance), float(angle.rad2deg()), *(chosen.flags == recorded.flags).tolist()
        )


def summarise(errors: Sequence[ActionError]) -> dict[str, float]:
    metres, degrees, gripper, collisions = np.array(errors).T
    return {
        "samples": len(errors),
        "position_within_2cm": float(np.mean(metres <= _NEAR)),
        "position_median_m": float(np.median(metres)),
        "rotation_median_deg": float(np.median(degrees)),
        "gripper_accuracy": float(gripper.mean()),
        "collision_accuracy": float(collisions.mean()),
    }

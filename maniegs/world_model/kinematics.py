"""What can be expected of an action with no learned dynamics: what it leaves alone stays put."""

from dataclasses import replace

import numpy as np

from maniegs.base.arrays import Array
from maniegs.geometry.sampling import within
from maniegs.scene.hand import Hand
from maniegs.world_model.contact import sweep
from maniegs.world_model.state import Command, State

_TOUCHING = 0.008  # metres
_TOOL = 0.3  # metres: so far may a thing in the hand reach


def kinematic_outcome(state: State, command: Command, outline: tuple[Array, Array]) -> State:
    """What the action may have moved has `travelled` infinitely far, and so is never missed."""
    hand, components = replace(state.hand, pose=command.target), state.segments.components
    if state.hand.is_holding:
        touched = within(state.points, np.linspace(state.hand.tip, hand.tip, 20), _TOOL)
    else:
        touched = within(state.points, sweep(state, command, outline).reshape(-1, 3), _TOUCHING)
    if command.opens:
        hand = Hand(hand.pose, True, state.finger_travel)
    elif hand.is_open:
        hand = hand.closed_on(state.points)
    free = np.isin(components, components[touched])
    return replace(state, hand=hand, travelled=np.where(free, np.inf, state.travelled))

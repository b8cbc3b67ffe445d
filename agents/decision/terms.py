"""The terms of a candidate's negative log probability, and a weight for each."""

from typing import NamedTuple


class Terms(NamedTuple):
    # The prior, from the network.
    mass: float = 0  # of its mode
    shift: float = 0  # from that mode, horizontally
    rise: float = 0  # and vertically
    turn: float = 0
    # The fit, beside those of the template's own demos.
    residual: float = 0
    margin: float = 0
    unseen: float = 0  # the share of a template that shows at a rival place nearby, and not here
    hue: float = 0
    vagueness: float = 0  # of the template: an imprecise one may be found by chance
    unmoved: float = 0  # it is the network's own pose, at which the template is seen too
    # Feasibility.
    blocked: float = 0  # the open fingers' way, beside that of equal grasps
    swing: float = 0  # of the wrist, in radians
    # "No template here", for which the network's own pose stands.
    unaided: float = 0
    unexplained: float = 0  # although a template is seen there
    due: float = 0  # although the step's height says that a template is
    spread: float = 0  # the error that the network expects of itself
    # None of the candidates is right.
    lost: float = 0


# For checkpoints that store none, and as the prior from which `train` fits a policy's own.
DEFAULT_WEIGHTS = Terms(
    mass=1.4,
    shift=1.5,
    rise=1.3,
    turn=1.2,
    residual=1.4,
    margin=1.3,
    unseen=14.0,
    hue=1.6,
    vagueness=0.3,
    unmoved=2.0,
    blocked=5.0,
    swing=0.4,
    unaided=3.5,
    unexplained=3.0,
    due=5.0,
    spread=1.2,
    lost=7.5,
)

from dataclasses import replace

import numpy as np
import pytest
import torch

from maniegs.world_model.action import GripperMotion
from maniegs.world_model.contact import push
from maniegs.world_model.contact_features import SCALARS, ContactFeatures
from maniegs.world_model.dynamics import Dynamics
from tests.support.symmetry import assert_same, motions, normal, shaken, uniform

VECTORS = ("up", "push_shift", "push_spin", "drag", "fall")


def random_bodies(count):
    scalars, roots = uniform(0, 1, count, SCALARS), normal(2, count, 3, 3)
    scalars[:, 0] = torch.arange(count) % 2
    return ContactFeatures(
        motion=GripperMotion(motions(count, reach=0.1), motions(count, reach=0.1), scalars[:, 2]),
        middle=0.1 * normal(count, 3),
        shape=roots[0] @ roots[0].mT / 1000,
        facing=roots[1] @ roots[1].mT / 9,
        scalars=scalars,
        **{name: 0.1 * normal(count, 3) for name in VECTORS},
    )


def outcomes_in_two_frames(dynamics):
    bodies, frame, points = random_bodies(6), motions(6), normal(6, 3)
    turn = frame.rotation
    moved = replace(
        bodies,
        motion=bodies.motion.transformed(frame),
        middle=frame.move(bodies.middle),
        **{name: frame.turn(getattr(bodies, name)) for name in VECTORS},
        **{name: turn @ getattr(bodies, name) @ turn.mT for name in ("shape", "facing")},
    )
    return dynamics(moved).move(frame.move(points)), frame.move(dynamics(bodies).move(points))


def test_the_dynamics_are_exactly_equivariant():
    assert_same(*outcomes_in_two_frames(shaken(Dynamics())))


def test_untrained_they_carry_what_is_held_and_push_the_rest():
    bodies = replace(random_bodies(2), fall=torch.zeros(2, 3))
    pushed, held = Dynamics().double()(bodies).move(bodies.middle)
    start, target = bodies.motion.start[1], bodies.motion.target[1]
    assert_same(held, target.move((bodies.middle[1] - start.position) @ start.rotation))
    assert_same(pushed, bodies.middle[0] + bodies.push_shift[0])


@pytest.mark.parametrize(
    ("beside", "height", "shift", "turn"),
    [
        (0, 0.02, 0.1, 0),
        (0.02, 0.02, None, -1),
        (-0.02, 0.02, None, 1),
        (0.06, 0.02, 0, 0),
        (0, 0.07, 0, 0),
    ],
)
def test_a_finger_pushes_turns_or_misses_a_block_whose_top_alone_is_seen(
    beside, height, shift, turn
):
    grid = np.linspace(-0.028, 0.028, 8)
    top = np.array([(x, y, 0.06) for x in grid for y in grid])
    finger = np.array([[0, beside - 0.008, height], [0, beside + 0.008, height]])
    path = finger + np.linspace([-0.1, 0, 0], [0.07, 0, 0], 50)[:, None]
    slid = push(top, np.tile([0, 0, 1.0], (len(top), 1)), 0.0, path)
    if shift is None:
        assert slid.yaw * turn > 0.3
    else:
        np.testing.assert_allclose(slid.shift, [shift, 0, 0], atol=0.006)
        assert abs(slid.yaw) < 0.1

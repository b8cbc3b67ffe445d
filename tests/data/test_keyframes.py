import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from maniegs.data.rlbench.keyframes import find_keyframes, may_become_keyframe

# Stretches of a demo: whether the gripper is open, whether the arm is still, and how many frames.
PHASES = st.lists(
    st.tuples(st.booleans(), st.booleans(), st.integers(1, 6)), min_size=2, max_size=8
)


def keyframes_with_a_countdown(opened, still):
    """The protocol's rule, step by step. Python's negative indices give its wrap-around."""
    found, countdown, count = [], 0, len(opened)
    for i in range(count):
        steady = i < count - 2 and opened[i - 2] == opened[i - 1] == opened[i] == opened[i + 1]
        stopped = countdown <= 0 and still[i] and steady
        countdown = 4 if stopped else countdown - 1
        if i > 0 and (stopped or i == count - 1 or opened[i] != opened[i - 1]):
            found.append(i)
    if len(found) > 1 and found[-1] - found[-2] == 1:
        found.pop(-2)
    return found


def demo_of(phases):
    opened, still, lengths = np.array(phases).T
    opened, still = np.repeat(opened, lengths), np.repeat(still, lengths)
    velocities = np.zeros((len(still), 7))
    velocities[:, 3] = np.where(still, 0.1, -0.11)
    return opened, still, velocities


@given(PHASES)
def test_keyframes_follow_the_protocols_rule(phases):
    opened, still, velocities = demo_of(phases)
    assert find_keyframes(opened, velocities) == keyframes_with_a_countdown(opened, still)


@given(PHASES)
def test_no_keyframe_is_missed_while_a_demo_is_under_way(phases):
    opened, _, velocities = demo_of(phases)
    for frame in set(find_keyframes(opened, velocities)) - {len(opened) - 1}:
        assert may_become_keyframe(opened[: frame + 1], velocities[: frame + 1])


def test_a_long_pause_is_not_rendered_at_every_frame():
    opened, _, velocities = demo_of([(True, False, 6), (True, True, 12)])
    ends = range(2, len(opened) + 1)
    assert [n - 1 for n in ends if may_become_keyframe(opened[:n], velocities[:n])] == [6, 11, 16]

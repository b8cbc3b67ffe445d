"""What each task asks for, and what does and does not count as doing it."""

import numpy as np
import pytest

from benchmarks.tabletop import at_random, shaky_expert, stand_still, succeeds, wrong_variation
from envs.rlbench import protocol
from envs.tabletop.env import TabletopEnv
from envs.tabletop.tasks import PAPER_TASKS, TASKS
from envs.tabletop.tasks.cabinet import TOP


def task_of(name, variation, seed=0):
    return TASKS[name](variation, np.random.default_rng(seed))


def begin(name, variation):
    env = TabletopEnv(name)
    env.reset(seed=1, options={"variation": variation})
    return env, env.expert_actions()


def any_reward(env, actions):
    return any(env.step(action)[1] for action in actions)


def test_the_tasks_are_the_protocols_with_its_166_variations():
    assert PAPER_TASKS == protocol.TASKS
    assert [TASKS[name].variations for name in PAPER_TASKS] == [20, 3, 2, 2, 2, 4, 3, 20, 50, 60]
    for name, task in TASKS.items():
        said = {task_of(name, variation).instructions[0] for variation in range(task.variations)}
        # As in RLBench, push_buttons names few of its colour triples in full.
        assert len(said) == (19 if name == "push_buttons" else task.variations)


@pytest.mark.parametrize(
    ("name", "variation", "instruction"),
    [
        ("sweep_to_dustpan_of_size", 0, "sweep dirt to the tall dustpan"),
        ("meat_off_grill", 1, "take the steak off the grill"),
        ("turn_tap", 0, "turn left tap"),
        ("slide_block_to_color_target", 2, "slide the block to pink target"),
        ("put_item_in_drawer", 1, "put the item in the middle drawer"),
        ("reach_and_drag", 19, "use the stick to drag the cube onto the white target"),
        ("stack_blocks", 14, "stack 4 blue blocks"),
    ],
)
def test_a_variation_means_what_it_does_in_rlbench(name, variation, instruction):
    assert task_of(name, variation).instructions[0] == instruction


@pytest.mark.parametrize("name", PAPER_TASKS)
def test_errors_of_millimetres_are_forgiven_and_the_wrong_thing_is_not(name):
    env = TabletopEnv(name)
    for seed in range(3):
        assert succeeds(env, shaky_expert, seed)
        assert not succeeds(env, wrong_variation, seed)


@pytest.mark.parametrize("name", TASKS)
def test_neither_chance_nor_standing_still_succeeds(name):
    env = TabletopEnv(name)
    assert not succeeds(env, at_random, 0)
    assert not succeeds(env, stand_still, 0)


def test_the_gripper_stops_on_a_cabinet_and_does_not_force_its_way_in():
    env, _ = begin("open_drawer", 1)
    placement = env.task.cabinet.placement
    env.step([*placement.point(0, 0, 0.55), 0, 1, 0, 0, 1, 0])
    observation = env.step([*placement.point(0, 0, 0.1), 0, 1, 0, 0, 1, 1])[0]
    assert observation["gripper_pose"][2] == pytest.approx(placement.point(0, 0, TOP)[2], abs=0.015)


@pytest.mark.parametrize("name", ["close_jar", "meat_off_grill", "stack_blocks"])
def test_the_gripper_must_let_go(name):
    env, (*before, last) = begin(name, 0)
    assert not any_reward(env, [*before, [*last[:7], 0, 1]])
    assert any_reward(env, [last])


def test_a_stack_that_is_too_low_does_not_count():
    _, for_two = begin("stack_blocks", 0)
    env, for_three = begin("stack_blocks", 1)
    assert not any_reward(env, for_two)
    assert any_reward(env, for_three[len(for_two) :])


def test_blocks_side_by_side_are_no_stack():
    env, actions = begin("stack_blocks", 0)
    first, second = actions[4], actions[10]  # where the two are let go
    second[2] = first[2]
    for action, side in zip([*actions[3:6], *actions[9:]], [1, 1, 1, -1, -1], strict=True):
        action[:3] += 0.03 * side * env.task.platform.turn.apply([1, 1, 0])
    assert not any_reward(env, actions)


@pytest.mark.parametrize("name", ["turn_tap", "slide_block_to_color_target", "reach_and_drag"])
def test_half_of_the_last_motion_is_not_enough(name):
    env, (*before, last) = begin(name, 0)
    half = (before[-1] + last) / 2
    half[3:7] /= np.linalg.norm(half[3:7])
    assert not any_reward(env, [*before, half])
    assert any_reward(env, [last])


def test_every_piece_of_dirt_must_be_in_the_pan():
    env, (*before, last) = begin("sweep_to_dustpan_of_size", 0)
    short = last.copy()
    short[:3] = env.task.ways["tall"].point(0.1, 0, last[2] - 0.75)  # the first pieces are in
    assert not any_reward(env, [*before, short])
    assert any_reward(env, [last])


def test_the_left_tap_is_on_the_left_of_someone_who_faces_the_spout():
    env, actions = begin("turn_tap", 0)
    tap = env.task.tap
    facing = -tap.turn.apply([1, 0, 0])
    assert np.cross([0, 0, 1], facing) @ (actions[-1][:3] - tap.position) > 0.1


@pytest.mark.parametrize(
    ("name", "things"),
    [
        ("sweep_to_dustpan_of_size", "ways"),
        ("slide_block_to_color_target", "ways"),
        ("reach_and_drag", "ways"),
        ("meat_off_grill", "places"),
    ],
)
def test_the_layout_does_not_give_the_named_thing_away(name, things):
    """Seen from the named thing, the next one lies now to the left and now to the right."""
    sides = set()
    for seed in range(12):
        named, other, *_ = getattr(task_of(name, 0, seed), things).values()
        sides.add(
            np.sign(named.turn.inv().apply(other.point(0.01, 0) - named.position)[1].round(6))
        )
    assert sides >= {-1, 1}

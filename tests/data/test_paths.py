"""Paths: their coordinates, their compression, and what is made of a recording."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from maniegs import InputError
from maniegs.data.episode import Episode
from maniegs.data.paths import (
    LEVER,
    check_path,
    compressed,
    coordinates_of,
    path_at,
    poses_of,
    recorded_path,
)

TIMES = np.linspace(0, 2, 61)


def arc(degrees=120, radius=0.2):
    turns = Rotation.from_euler("z", np.linspace(0, degrees, 61)[:, None], degrees=True)
    return np.column_stack([TIMES, turns.apply([radius, 0, 0]), turns.as_quat(), np.ones(61)])


def recording(poses, **fields):
    frames = len(poses)
    return Episode(
        **{
            "source": "take",
            "task": "task",
            "variation": 0,
            "instructions": ["do it"],
            "keyframes": [frames - 1],
            "base_pose": np.eye(7)[6],
            "gripper_pose": poses,
            "gripper_open": np.ones(frames),
            "finger_positions": np.full((frames, 2), 0.04),
            "ignore_collisions": np.zeros(frames),
            "joint_positions": None,
            "views": {},
            "times": TIMES,
        }
        | fields
    )


def test_coordinates_follow_a_turn_past_180_degrees_whatever_the_quaternions_signs():
    poses = arc(300)[:, 1:8]
    poses[::3, 3:] *= -1
    points = coordinates_of(poses)
    np.testing.assert_allclose(points[:, 5] / LEVER, np.radians(np.linspace(-300, 0, 61)))
    back = Rotation.from_quat(poses_of(points, poses[-1])[:, 3:])
    assert (back * Rotation.from_quat(poses[:, 3:]).inv()).magnitude().max() < 1e-9


def test_a_compressed_path_is_short_and_as_near_at_every_time():
    path = arc()
    path[40:, 8] = np.linspace(1, 0.3, 21)
    short = compressed(path)
    again = path_at(short, TIMES)
    assert len(short) < 25
    assert np.linalg.norm((again - path)[:, 1:4], axis=1).max() <= 0.001
    np.testing.assert_allclose(again[:, 8], path[:, 8], atol=0.05)


def test_a_recorded_path_keeps_the_press_that_was_commanded():
    told = np.column_stack([np.linspace([0, 0, 0.1], [0, 0, -0.003], 61), arc(0)[:, 4:]])
    reached = told[:, :7].copy()
    reached[:, 2] = reached[:, 2].clip(0)
    assert recorded_path(recording(reached, commanded=told), 0, 60)[-1, 3] == -0.003
    assert recorded_path(recording(reached), 0, 60)[-1, 3] == 0


def test_a_persons_tremor_is_left_out():
    true = arc()
    shaky = true[:, 1:8] + np.pad(
        np.random.default_rng(0).normal(0, 0.002, (61, 3)), [(0, 0), (0, 4)]
    )
    path = recorded_path(recording(shaky), 0, 60)
    length = np.linalg.norm(np.diff(path[:, 1:4], axis=0), axis=1).sum()
    assert len(path) < 15
    assert length == pytest.approx(0.2 * np.radians(120), rel=0.03)
    assert np.abs(np.linalg.norm(path[:, 1:3], axis=1) - 0.2).max() < 0.006


def test_without_commands_fingers_that_hold_a_thing_go_on_squeezing_it():
    widths = np.interp(TIMES, [0, 1, 1.5], [0.04, 0.04, 0.025])
    demo = recording(arc(0)[:, 1:8], finger_positions=np.column_stack([widths, widths]))
    path = recorded_path(replace(demo, gripper_open=1.0 * (TIMES < 1.5)), 0, 60)
    assert (path[0, 8], path[-1, 8]) == (1, 0)


@pytest.mark.parametrize(
    ("row", "column", "value", "message"),
    [
        (3, 0, 0, "times must rise"),
        (-1, 0, 1e9, "times must rise"),
        (3, 1, np.nan, "not finite"),
        (3, 7, 3, "unit quaternion"),
        (3, 8, 1.5, "from 0 to 1"),
        (-1, 3, 0.01, "must end at its action"),
    ],
)
def test_a_path_that_no_robot_should_follow_is_refused(row, column, value, message):
    path = arc()
    action = np.array([*path[-1, 1:], 0])
    check_path("it", path, action)
    path[row, column] = value
    with pytest.raises(InputError, match=message):
        check_path("it", path, action)

"""Observations and names as programs really pass them."""

import h5py
import numpy as np
import pytest

from agents import load_agent
from maniegs import InputError, write_demo
from maniegs.data.episode_file import read_episode


@pytest.fixture(scope="module")
def seen(demos):
    episode = read_episode(demos / "open_drawer/episode_0000.h5")
    return [episode.observation(frame, ["front"]) for frame in episode.stops]


@pytest.fixture(scope="module")
def agent(tiny_run):
    return load_agent(tiny_run, "cpu")


def with_cameras(observations, *names):
    return [o | {"cameras": dict.fromkeys(names, o["cameras"]["front"])} for o in observations]


def in_other_types(observation):
    view = observation["cameras"]["front"]
    return observation | {
        "cameras": {np.str_("front"): view | {"intrinsics": view["intrinsics"].tolist()}},
        "instruction": np.str_(observation["instruction"]),
        "joint_positions": None,
        "gripper_pose": tuple(observation["gripper_pose"]),
        "base_pose": list(observation["base_pose"]),
        "gripper_open": np.bool_(observation["gripper_open"]),
        "finger_positions": observation["finger_positions"].tolist(),
    }


def test_any_name_of_a_camera_reads_back(tmp_path, seen):
    names = ["/camera/color", "/camera", "/camera/rgb", "wrist/", ".", "caméra 100%"]
    write_demo(tmp_path / "0.h5", with_cameras(seen, *names), "open")
    np.testing.assert_equal(
        read_episode(tmp_path / "0.h5").observation(1, names), with_cameras(seen, *names)[1]
    )


def test_a_name_that_an_earlier_release_split_into_groups_is_read(tmp_path, seen):
    write_demo(tmp_path / "0.h5", seen, "open")
    with h5py.File(tmp_path / "0.h5", "r+") as file:
        file.move("cameras/front", "cameras//camera/color")
    view = read_episode(tmp_path / "0.h5").views["camera/color"][1]()
    np.testing.assert_equal(view, seen[1]["cameras"]["front"])


def test_other_types_write_the_same_demo(tmp_path, seen):
    phrasings, task = np.array(["pull it"]), np.str_("open")
    write_demo(tmp_path / "0.h5", map(in_other_types, seen), task, phrasings=phrasings)
    episode = read_episode(tmp_path / "0.h5")
    assert (episode.task, episode.instructions[1]) == ("open", "pull it")
    np.testing.assert_equal(episode.observation(1, ["front"]), seen[1])


def test_other_types_give_the_same_action(agent, seen):
    actions = []
    for observation in (seen[0], in_other_types(seen[0])):
        agent.reset()
        actions.append(agent.act(observation))
    np.testing.assert_array_equal(*actions)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda o: (o, {}), "must be a dict, not tuple; of what env.reset"),
        (lambda o: None, "must be a dict, not NoneType"),
        (lambda o: o | {"cameras": [*o["cameras"].values()]}, "cameras: must be a dict, not list"),
        (lambda o: o | {"cameras": {"front": None}}, "camera 'front': must be a dict"),
        (lambda o: o | {"gripper_pose": ([0, 0, 1], [0, 0, 0, 1])}, "cannot read gripper_pose"),
        (lambda o: o | {"joint_positions": [[0], [0, 1]]}, "cannot read joint_positions"),
        (lambda o: o | {"joint_positions": 0.5}, r"joint_positions has shape \[\]"),
        (lambda o: o | {"instruction": b"open it"}, "must be a sentence"),
    ],
)
def test_a_wrong_type_is_named(tmp_path, agent, seen, change, message):
    with pytest.raises(InputError, match=message):
        agent.act(change(seen[0]))
    with pytest.raises(InputError, match=message):
        write_demo(tmp_path / "0.h5", list(map(change, seen)), "open")


@pytest.mark.parametrize(
    ("cameras", "task", "message"),
    [([], "open", "one camera"), ([0], "open", "name must be text"), (["a"], None, "task must be")],
)
def test_no_demo_is_written_that_could_not_be_read(tmp_path, seen, cameras, task, message):
    with pytest.raises(InputError, match=message):
        write_demo(tmp_path / "0.h5", with_cameras(seen, *cameras), task)
    assert not list(tmp_path.iterdir())

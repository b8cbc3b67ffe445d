import re

import numpy as np
import pytest

from examples import own_robot
from maniegs import InputError, write_demo
from maniegs.data.episode_file import read_episode


@pytest.fixture
def observations():
    balls, colour, top = own_robot.new_scene(np.random.default_rng(0))
    return [own_robot.observe(balls, tip, colour) for tip in (own_robot.HOME, top)]


def test_the_example_learns_to_touch_the_named_ball(tmp_path, capsys):
    own_robot.main(tmp_path, [])
    assert int(re.search(r"(\d+) mm", capsys.readouterr().out)[1]) < 1000 * own_robot.RADIUS


@pytest.mark.filterwarnings("error")
def test_a_demo_reads_back_as_it_was_seen(tmp_path, observations):
    path = tmp_path / "new/0.h5"
    write_demo(path, observations, "touch", phrasings=["tap it"], ignore_collisions=[True])
    episode = read_episode(path)
    assert episode.instructions == [observations[0]["instruction"], "tap it"]
    np.testing.assert_equal([episode.observation(n, ["ceiling"]) for n in (0, 1)], observations)
    np.testing.assert_equal(episode.action(1), [*observations[1]["gripper_pose"], 1, 1])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"cameras": {}}, "has cameras {} and 0 joints, but the first has"),
        ({"joint_positions": np.zeros(6)}, "and 6 joints, but the first has"),
        ({"base_pose": np.array([0, 0, 0, 0, 0, 0, 1])}, "the base has moved"),
        ({"gripper_pose": np.zeros(6)}, "gripper_pose has shape"),
    ],
)
def test_a_wrong_observation_is_named_and_nothing_is_written(
    tmp_path, observations, change, message
):
    with pytest.raises(InputError, match=f"0.h5, observation 1: .*{message}"):
        write_demo(tmp_path / "0.h5", [observations[0], observations[1] | change], "touch")
    assert not list(tmp_path.iterdir())

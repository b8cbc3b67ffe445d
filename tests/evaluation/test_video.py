import gymnasium
import numpy as np

from maniegs.evaluation.rollout import roll_out
from maniegs.evaluation.video import marked_frames
from tests.support.scripted import Scripted


def test_the_mark_lies_where_the_gripper_arrives_and_tells_open_from_closed():
    env = gymnasium.make("maniegs/Tabletop-v0", task="turn_tap", render_mode="rgb_array_list")
    rollout = roll_out(env, Scripted(env), 0)
    frames = marked_frames(rollout, "front")
    assert len(frames) == sum(map(len, rollout.clips))
    for frame, colour, arrived in (
        (frames[0], (0, 255, 120), rollout.observations[1]),
        (frames[-1], (255, 0, 220), rollout.observations[-1]),
    ):
        view = arrived["cameras"]["front"]
        tip = np.linalg.solve(view["camera_to_world"], [*arrived["gripper_pose"][:3], 1])[:3]
        pixel = (view["intrinsics"] @ tip / tip[2])[1::-1]
        marked = np.argwhere((np.array(frame) == colour).all(-1)) / 2
        assert np.linalg.norm(marked - pixel, axis=1).min() < 6
        assert np.ptp(marked, axis=0).max() < 25

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from benchmarks.teleoperation.measures import found_actions, matches, replays
from benchmarks.teleoperation.person import demonstrate
from examples import own_robot
from maniegs import InputError, write_demo
from maniegs.data.dataset import read_dataset
from maniegs.data.episode_file import read_episode
from maniegs.data.keyframes.grips import find_grips
from maniegs.demos.writing import demo_episode

pytestmark = pytest.mark.filterwarnings("error")

# Seconds, x, y, z, yaw in degrees, and the width between the fingers.
PICK = [
    (0, 0.3, 0, 0.4, 0, 0.08),
    (2, 0.5, 0.1, 0.2, 0, 0.08),
    (3, 0.5, 0.1, 0.05, 0, 0.08),
    (3.5, 0.5, 0.1, 0.05, 0, 0.045),
    (4.5, 0.5, 0.1, 0.2, 0, 0.045),
]


def stream_through(waypoints, fps=20, tremor=0.001, jitter=0.0004):
    rng = np.random.default_rng(0)
    seconds, *values = np.transpose(waypoints)
    times = np.arange(0, seconds[-1] + 0.3, 1 / fps)
    rows = np.transpose([np.interp(times, seconds, each) for each in values])
    return [
        {
            "cameras": {},
            "gripper_pose": np.append(
                row[:3] + rng.normal(0, tremor, 3),
                Rotation.from_euler("xz", [180, row[3]], degrees=True).as_quat(canonical=True),
            ),
            "base_pose": np.array([0, 0, 0, 0, 0, 0, 1.0]),
            "finger_positions": np.full(2, row[4] + rng.normal(0, jitter)) / 2,
            "instruction": "pick it up",
        }
        for row in rows
    ]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "demo.h5"


def assert_at(actions, waypoints, opened):
    np.testing.assert_allclose(actions[:, :3], np.array(waypoints)[:, 1:4], atol=0.012)
    assert actions[:, 7].tolist() == opened


@pytest.mark.parametrize("fps", [10, 20, 60])
@pytest.mark.parametrize(
    "report", [None, lambda width: width / 0.08, lambda width: float(width > 0.079)]
)
def test_a_pick_has_three_keyframes_whatever_the_rate_and_the_grippers_report(path, fps, report):
    stream = stream_through(PICK, fps)
    for seen in stream if report else ():
        seen["gripper_open"] = report(seen["finger_positions"].sum())
    assert_at(found_actions(stream, fps), [PICK[1], PICK[3], PICK[4]], [1, 0, 0])
    episode = demo_episode(path, stream, "pick", fps=fps)
    np.testing.assert_allclose(episode.finger_positions[episode.keyframes[1]], 0.0225, atol=0.001)


@pytest.mark.parametrize(
    ("waypoints", "opened"),
    [
        pytest.param(
            [(n, 0.3 + 0.1 * (n % 2), 0, 0.1, 0, 0) for n in range(6)], [0] * 5, id="wiping"
        ),
        pytest.param(
            [(0, 0.3, 0, 0.1, 0, 0), (3, 0.6, 0, 0.1, 0, 0), (3.5, 0.6, 0, 0.07, 0, 0)],
            [0, 0],
            id="a short push after a long way",
        ),
    ],
)
def test_every_corner_is_found_without_a_stop(waypoints, opened):
    assert_at(found_actions(stream_through(waypoints), 20), waypoints[1:], opened)


def test_a_stop_on_a_straight_line_is_a_keyframe():
    waypoints = [(t, 0.3, 0, z, 0, 0.08) for t, z in ((0, 0.4), (1, 0.2), (2, 0.2), (3, 0.05))]
    assert_at(found_actions(stream_through(waypoints), 20), waypoints[2:], [1, 1])


def test_a_whole_turn_is_cut_into_actions_that_go_the_same_way_round():
    stream = stream_through([(0, 0.3, 0, 0.1, 0, 0), (4, 0.3, 0, 0.1, 360, 0)])
    poses = np.vstack([stream[0]["gripper_pose"], found_actions(stream, 20)[:, :7]])
    rotations = Rotation.from_quat(poses[:, 3:])
    turns = (rotations[1:] * rotations[:-1].inv()).as_rotvec(degrees=True)[:, 2]
    assert turns.sum() == pytest.approx(360, abs=1)


def test_a_release_is_where_the_fingers_part_though_the_hand_leaves_at_once():
    waypoints = [(0, 0.3, 0, 0.3, 0, 0.04), (1, 0.3, 0, 0.1, 0, 0.04), (1.3, 0.3, 0, 0.1, 0, 0.04)]
    waypoints.append((2.3, 0.3, 0, 0.2, 0, 0.08))
    assert_at(found_actions(stream_through(waypoints), 20), waypoints[2:], [1, 1])


@pytest.mark.parametrize(
    ("millimetres", "expected"),
    [
        pytest.param([80, 80, 80], [], id="jitter"),
        pytest.param([80, 72, 72, 80], [1, 3], id="a wide object"),
        pytest.param([80, 55, 55, 40, 40], [3], id="closing in two stages"),
        pytest.param([80, 30, 30, 22, 22], [1], id="an object that gives way"),
        pytest.param([80, 15, 15, 30, 15, 15, 80], [1, 6], id="fingers that a load pries apart"),
        pytest.param([80, 0, 0, 30, 30, 30, 0], [1, 3, 6], id="a release that opens a little"),
        pytest.param([0, 0, 80, 80, 40], [2, 4], id="a start with shut fingers"),
    ],
)
def test_grips_end_in_the_right_second(millimetres, expected):
    times = np.arange(0, len(millimetres), 0.05)
    width = np.interp(times, range(len(millimetres)), millimetres)
    width += np.random.default_rng(0).normal(0, 0.1, len(times))
    width[10] = 0  # a reading that was lost
    assert [round(times[grip.end]) for grip in find_grips(width, 20, 40)] == expected


def test_without_moving_fingers_the_grippers_report_decides():
    stream = stream_through(PICK)
    for frame, seen in enumerate(stream):
        seen.update(finger_positions=np.zeros(2), gripper_open=float(frame < 65))
    assert_at(found_actions(stream, 20), [PICK[1], PICK[3], PICK[4]], [1, 0, 0])


def test_a_grasp_that_the_fingers_do_not_show_is_taken_from_the_command():
    stream = stream_through(PICK)
    for frame, seen in enumerate(stream):
        seen["gripper_open"] = float(frame < 10 or 30 < frame < 60)
    assert found_actions(stream, 20)[:, 7].tolist() == [0, 1, 1, 0, 0]


@pytest.mark.parametrize("fps", [10, 20])
@pytest.mark.parametrize("rows", [[0], [12], [12, 13], [-1]])
def test_wild_poses_make_no_keyframe(fps, rows):
    stream = stream_through(PICK, fps)
    for row in rows:
        stream[row]["gripper_pose"][:3] = 0
    assert_at(found_actions(stream, fps), [PICK[1], PICK[3], PICK[4]], [1, 0, 0])


@pytest.mark.parametrize(
    ("held", "expected"), [(0.045, [0, 1, 1, 0, 1, 1, 0]), (0, [0] * 7)], ids=["carried", "empty"]
)
def test_only_motions_into_and_out_of_a_grasp_or_a_release_ignore_collisions(held, expected):
    waypoints = [*PICK[:3], (3.5, 0.5, 0.1, 0.05, 0, held), (4.5, 0.5, 0.1, 0.2, 0, held)]
    waypoints += [(6, 0.5, -0.2, 0.2, 0, held), (7, 0.5, -0.2, 0.05, 0, held)]
    waypoints += [(7.5, 0.5, -0.2, 0.05, 0, 0.08), (8.5, 0.5, -0.2, 0.2, 0, 0.08)]
    waypoints += [(10, 0.3, 0, 0.2, 0, 0.08)]
    assert found_actions(stream_through(waypoints), 20)[:, 8].tolist() == expected


def test_a_touch_with_no_grasp_is_seen_in_the_depth(path):
    balls, colour, top = own_robot.new_scene(np.random.default_rng(0))
    above = top + np.array([0, 0, 0.12])
    tips = np.vstack([np.linspace(own_robot.HOME, above, 30), [above] * 9])
    tips = np.vstack([tips, np.linspace(above, top, 20)])
    stream = [own_robot.observe(balls, tip, colour) for tip in tips]
    episode = demo_episode(path, stream, "touch", fps=20)
    assert episode.ignore_collisions[episode.keyframes].tolist() == [0, 1]


def test_a_motion_ignores_collisions_if_any_of_its_frames_does(path):
    stream = stream_through(PICK)
    flags = [frame == 50 for frame in range(1, len(stream))]
    episode = demo_episode(path, stream, "pick", ignore_collisions=flags, fps=20)
    assert episode.ignore_collisions[episode.keyframes].tolist() == [0, 1, 0]


@pytest.fixture
def touch():
    balls, colour, top = own_robot.new_scene(np.random.default_rng(0))
    return [own_robot.observe(balls, tip, colour) for tip in np.linspace(own_robot.HOME, top, 30)]


def test_only_the_keyframes_images_are_stored(path, touch):
    write_demo(path, touch, "touch", fps=20)
    assert list(read_episode(path).views["ceiling"]) == [0, 29]


def test_writing_over_another_demo_keeps_it(path, touch):
    for _ in range(2):
        write_demo(path, touch, "touch", fps=20)
    with pytest.warns(UserWarning, match="held another demo"):
        write_demo(path, touch[:20], "touch", fps=20)
    files = (path, *path.parent.glob(".replaced/*"))
    assert [len(read_episode(file).gripper_pose) for file in files] == [20, 30]
    assert len(read_dataset(path.parent)) == 1


def test_a_report_near_closed_is_stored_as_closed(path, touch):
    write_demo(path, [seen | {"gripper_open": 0.02} for seen in touch[::29]], "touch")
    assert read_episode(path).gripper_open.tolist() == [0, 0]


def test_a_dense_recording_without_fps_is_written_as_it_is_with_a_warning(path, touch):
    with pytest.warns(UserWarning, match="look like a dense recording.*fps=20"):
        write_demo(path, touch, "touch")
    assert len(read_episode(path).keyframes) == 29


@pytest.mark.parametrize(
    ("every", "fps", "message"),
    [(30, 20, "keyframes already, leave fps out"), (1, 0, "fps must be a positive number")],
)
def test_a_rate_that_cannot_be_right_is_refused(path, every, fps, message):
    with pytest.raises(InputError, match=message):
        write_demo(path, stream_through(PICK)[::every], "pick", fps=fps)


@pytest.mark.parametrize("task", ["open_drawer", "slide_block_to_color_target", "close_jar"])
def test_a_simulated_persons_keyframes_are_the_experts_and_solve_the_task(task):
    demo = demonstrate(
        task, seed=2, cameras=["front"] * ("slide" in task)
    )  # a push shows only there
    actions = found_actions(demo.stream, 20)
    assert matches(actions[:, :8], demo.expert) == len(demo.expert) >= len(actions) - 1
    assert replays(task, 2, actions)

import numpy as np
import pytest
from PIL import Image

from agents.paper.targets import other_views
from maniegs import InputError
from maniegs.data.dataset import read_dataset
from maniegs.geometry.depth import unproject
from maniegs.geometry.poses import transform_points
from tests.support import rlbench_folders as made
from tests.support.rlbench_folders import write_nerf_view, write_pickle, write_rlbench_episode


@pytest.fixture
def folder(tmp_path):
    return write_rlbench_episode(tmp_path / "open_drawer/all_variations/episodes/episode0")


def points_of(view):
    return transform_points(view["camera_to_world"], unproject(view["depth"], view["intrinsics"]))


@pytest.mark.parametrize("layout", ["all_variations", "variation2"])
@pytest.mark.parametrize("protocol", [3, 4, 5])
def test_both_layouts_read_alike_from_any_level(tmp_path, layout, protocol):
    root = tmp_path / "mes données"
    folder = root / "open_drawer" / layout / "episodes" / "episode0"
    write_rlbench_episode(folder, protocol=protocol)
    for level in (root, root / "open_drawer", folder):
        (episode,) = read_dataset(level)
        assert (episode.task, episode.variation) == ("open_drawer", 2)
        assert (episode.instructions, episode.keyframes) == (made.SENTENCES, made.KEYFRAMES)
        assert not episode.warnings


def test_the_episodes_of_other_tasks_are_not_opened(folder, tmp_path):
    other = write_rlbench_episode(tmp_path / "close_jar/all_variations/episodes/episode0")
    (other / "low_dim_obs.pkl").write_text("damaged")
    (episode,) = read_dataset(tmp_path, tasks=["open_drawer"])
    assert episode.source == str(folder)


def test_episodes_come_in_numeric_order_past_gaps_and_stray_files(folder):
    for number in (10, 2):
        write_rlbench_episode(folder.with_name(f"episode{number}"))
    for stray in (
        ".DS_Store",
        "._episode0",
        "episode0/front_rgb/._7.png",
        "._front_rgb",
        "notes.txt",
    ):
        (folder.parent / stray).write_text("stray")
    episodes = read_dataset(folder.parent)
    assert [e.source.rpartition("episode")[2] for e in episodes] == ["0", "2", "10"]
    assert not episodes[0].warnings


def test_a_pickle_of_numpy_1_reads_like_one_of_numpy_2(folder):
    path = write_rlbench_episode(folder, protocol=3) / "low_dim_obs.pkl"
    (expected,) = read_dataset(folder)
    assert b"numpy._core." in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"numpy._core.", b"numpy.core."))
    assert read_dataset(folder)[0].fingerprint() == expected.fingerprint()


def test_upstream_demos_have_no_collision_flag_and_so_avoid_collisions(folder):
    (episode,) = read_dataset(write_rlbench_episode(folder, upstream=True))
    assert episode.keyframes == made.KEYFRAMES
    assert not episode.ignore_collisions.any()


def test_at_256_pixels_the_block_lands_in_the_same_place(folder):
    (episode,) = read_dataset(write_rlbench_episode(folder, zoom=8))
    points, (row, column) = points_of(episode.views["front"][0]()), made.BLOCK_PIXEL
    assert points.shape == (256, 256, 3)
    np.testing.assert_allclose(points[8 * row, 8 * column], made.BLOCK_POSITION, atol=1e-5)


def test_training_on_mixed_sizes_writes_nothing_into_the_dataset(cli, tmp_path):
    root = tmp_path / "données à lire"
    for number, zoom in enumerate([1, 8]):
        write_rlbench_episode(root / f"task/all_variations/episodes/episode{number}", zoom=zoom)

    def stamps():  # root may write to a read-only folder, so permissions would prove nothing
        return {path: path.stat().st_mtime_ns for path in root.rglob("*")}

    before = stamps()
    assert cli("train", "--config", "tiny", "--data", root, "train.steps=2").code == 0
    assert stamps() == before


def test_an_empty_or_unreachable_episode_is_not_passed_over_in_silence(folder, capsys):
    folder.with_name("episode1").mkdir()
    folder.with_name("episode2").symlink_to(folder.parent / "unmounted")
    assert len(read_dataset(folder.parent)) == 1
    empty, link = capsys.readouterr().err.splitlines()
    assert "episode1: holds neither" in empty
    assert "episode2: is a link" in link


def test_missing_descriptions_fall_back_to_the_tasks_name_with_a_warning(folder):
    (folder / "variation_descriptions.pkl").unlink()
    (episode,) = read_dataset(folder)
    assert episode.instructions == ["open drawer"]
    assert "has no variation_descriptions.pkl" in episode.warnings[0]


def test_cameras_are_converted_so_that_pixels_land_in_their_place(folder):
    write_nerf_view(folder, time=6, number=3)
    (episode,) = read_dataset(folder)
    assert episode.cameras_at(7) == ["front", "nerf_03"]  # folder t shows frame t + 1
    for camera in episode.cameras_at(7):
        view = episode.views[camera][7]()
        assert view["intrinsics"][0, 0] > 0
        points = points_of(view)
        np.testing.assert_allclose(points[made.BLOCK_PIXEL], made.BLOCK_POSITION, atol=1e-5)
        np.testing.assert_allclose(points[0, :, 2], made.TABLE_HEIGHT, atol=1e-5)


def test_the_collision_flag_belongs_to_the_motion_that_arrives(folder):
    (episode,) = read_dataset(folder)
    assert [episode.action(keyframe)[7:].tolist() for keyframe in episode.keyframes] == [
        [1, 0],
        [0, 1],
        [0, 0],
    ]


def test_the_first_frame_borrows_extra_views_only_while_the_robot_is_still(folder):
    for time in (0, 7):
        write_nerf_view(folder, time, number=0)
    (episode,) = read_dataset(folder)
    assert [len(other_views(episode, frame, ["front"], most=4)) for frame in (0, 7)] == [1, 0]


def test_extra_views_shifted_by_a_failed_attempt_are_left_out(folder):
    write_nerf_view(folder, time=made.FRAMES + 5, number=0)
    (episode,) = read_dataset(folder)
    assert list(episode.views) == ["front"]
    assert "failed attempt" in episode.warnings[0]


def test_a_frame_without_depth_is_reported_and_refused_where_it_is_needed(folder):
    (folder / "front_depth" / "7.png").unlink()
    (episode,) = read_dataset(folder)
    assert "first 7.png" in episode.warnings[0]
    with pytest.raises(InputError, match="camera 'front' has no image of frame 7"):
        episode.observation(7, ["front"])


def test_unusable_descriptions_fall_back_to_the_tasks_name_with_a_warning(folder):
    write_pickle(folder / "variation_descriptions.pkl", made.Observation())
    (episode,) = read_dataset(folder)
    assert episode.instructions == ["open drawer"]
    assert "variation_descriptions.pkl: holds no list of sentences" in episode.warnings[0]


def test_resized_images_are_refused(folder):
    for kind in ("rgb", "depth"):
        path = folder / f"front_{kind}" / "0.png"
        Image.open(path).resize((16, 16)).save(path)
    with pytest.raises(InputError, match="is 16x16, but was recorded at 32x32"):
        read_dataset(folder)[0].observation(0, ["front"])


def test_real_keyframes_are_the_frames_that_the_recorder_kept(recordings):
    episodes = read_dataset(recordings / "train")
    assert len(episodes) == 160
    for episode in episodes:
        assert episode.stops == sorted(episode.views["front"])


@pytest.mark.parametrize(("name", "cameras"), [("official", 2), ("nerf_sample", 22)])
def test_every_real_camera_sees_the_table_at_its_height(recordings, name, cameras):
    (episode,) = read_dataset(recordings / name)
    frame = episode.keyframes[-1]
    assert len(episode.cameras_at(frame)) == cameras
    for camera in episode.cameras_at(frame):
        heights = points_of(episode.views[camera][frame]())[..., 2]
        if (table := heights[np.abs(heights - made.TABLE_HEIGHT) < 0.02]).size:
            assert np.median(table) == pytest.approx(made.TABLE_HEIGHT, abs=0.002), camera
        assert table.size > 500 or camera == "wrist", camera

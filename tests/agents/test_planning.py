"""The path to a target: what it takes from the demos, what it leaves out, and what it avoids."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from agents.decision.planning import plan_path
from agents.motions.clearance import Clearance
from agents.motions.motion import Motion
from agents.motions.transfer import _gaps
from agents.network.heads.prediction import Mode
from maniegs.data.paths import path_at
from maniegs.geometry.poses import matrix_to_pose
from tests.support.boxes import CONFIG, MIDDLE, box, pose, scene_of, surface

SHARES = np.linspace(0, 1, 21)
FAR_AWAY = [box(0.02, 0.02, 0.02, at=(0.2, 0.2))]


def motion(demo, poses, opening=1.0, reached=None, touching=0.0):
    rows = [matrix_to_pose(each) for each in poses]
    path = np.column_stack(
        [np.linspace(0, 2, len(rows)), rows, np.broadcast_to(opening, len(rows))]
    )
    ends = rows[-1] if reached is None else matrix_to_pose(reached)
    return Motion([], demo, True, bool(path[-1, 8] > 0.5), path, ends, touching, touching)


def planned(motions, start, target, boxes=FAR_AWAY, opens=True):
    mode = Mode(target, np.array([opens, 0.0]), 1, 0.003)
    path = plan_path(scene_of(boxes, gripper=start), target, mode, motions, CONFIG).path
    return path if path is None else path_at(path, np.linspace(0, path[-1, 0], 200))


def about(centre, degrees):
    """On a circle of 15 cm, turning along."""
    angle = np.radians(degrees)
    return pose(centre + 0.15 * np.array([np.cos(angle), np.sin(angle)]), yaw_deg=degrees)


def off_the_line(path):
    offsets = path[:, 1:4] - path[0, 1:4]
    return np.linalg.norm(
        np.cross(offsets, offsets[-1] / np.linalg.norm(offsets[-1])), axis=1
    ).max()


def test_an_arc_is_carried_into_the_frame_of_its_thing():
    rng = np.random.default_rng(0)
    places = zip(rng.uniform(-0.1, 0.1, (4, 2)), rng.uniform(-180, 180, 4), strict=True)
    demos = [
        motion(n, [about(at, yaw + 90 * s) for s in SHARES]) for n, (at, yaw) in enumerate(places)
    ]
    centre = np.array([-0.05, -0.1])
    path = planned(demos, about(centre, 200), about(centre, 290))
    radii = np.linalg.norm(path[:, 1:3] - MIDDLE[:2] - centre, axis=1)
    np.testing.assert_allclose(radii, 0.15, atol=0.003)


def test_an_approach_keeps_its_last_leg_from_any_start():
    def way(start):
        hover = [pose(np.multiply(start, 1 - s), 0.25) for s in SHARES]
        return [*hover, *(pose(height=0.25 - 0.15 * s) for s in SHARES[1:])]

    starts = [(0.2, 0), (0.1, 0.17), (0.15, -0.12), (0.18, 0.1)]
    demos = [motion(number, way(start)) for number, start in enumerate(starts)]
    start = pose((-0.12, -0.2), 0.25)
    path = planned(demos, start, pose())
    np.testing.assert_allclose(path[[0, -1], 1:4], [start[:3, 3], pose()[:3, 3]], atol=1e-9)
    assert np.linalg.norm(path[path[:, 3] < 0.22, 1:3] - MIDDLE[:2], axis=1).max() < 0.004


@pytest.mark.parametrize(
    ("bows", "kept"), [([0.1, 0, 0, -0.06], 0), ([0.1, -0.08, 0.03], 0), ([0.1, 0.1, 0.09], 0.1)]
)
def test_a_bend_in_free_space_is_kept_only_if_the_demos_share_it(bows, kept):
    demos = [
        motion(number, [pose((0.3 * s - 0.15, bow * np.sin(np.pi * s))) for s in SHARES])
        for number, bow in enumerate(bows)
    ]
    path = planned(demos, pose((-0.15, 0)), pose((0.15, 0)))
    assert off_the_line(path) == pytest.approx(kept, abs=0.004)


def test_wipes_that_are_out_of_step_are_not_averaged_away():
    demos = [
        motion(
            n,
            [pose((0.2 * s, 0.05 * np.sin(2 * np.pi * s) * (-1) ** n)) for s in SHARES],
            touching=1,
        )
        for n in range(4)
    ]
    assert off_the_line(planned(demos, pose(), pose((0.2, 0)))) == pytest.approx(0.05, abs=0.003)


def test_a_press_and_fingers_that_close_part_of_the_way_on_the_move_are_kept():
    way, closing = [pose(height=0.2 - 0.104 * s) for s in SHARES], 1 - 0.6 * SHARES
    demos = [motion(number, way, closing, reached=pose()) for number in range(3)]
    path = planned(demos, pose((0.02, 0), 0.21), pose(), opens=False)
    assert path[-1, 3] == pytest.approx(0.096, abs=1e-6)
    np.testing.assert_allclose(path[[0, 100, -1], 8], [1, 0.7, 0.4], atol=0.03)


@pytest.mark.parametrize("learned", [False, True])
def test_it_clears_a_wall_that_no_demo_had(learned):
    start, target, wall = pose((0, -0.25)), pose((0, 0.25)), [box(0.15, 0.01, 0.1)]
    demos = [motion(number, [start, target]) for number in range(3 * learned)]
    assert off_the_line(planned(demos, start, target)) < 1e-6
    path = planned(demos, start, target, wall)
    np.testing.assert_allclose(path[[0, -1], 1:4], [start[:3, 3], target[:3, 3]], atol=1e-9)
    points, gripper = surface(wall), CONFIG.scene.gripper
    for row in path:
        assert not gripper.covers(points, pose(row[1:3] - MIDDLE[:2], row[3]), 0.04).any()


def test_it_runs_through_what_the_demos_touched():
    start, target, block = pose((0, -0.2), 0.03), pose((0, 0.1), 0.03), [box(0.03, 0.03, 0.03)]
    straight = motion(0, [start, target]).path
    lengths = Clearance(scene_of(block, gripper=start)).contact_lengths(straight)
    pushes = [Motion([], n, True, True, straight, straight[-1, 1:8], *lengths) for n in range(2)]
    assert off_the_line(planned(pushes, start, target, block)) < 1e-6
    assert off_the_line(planned([motion(0, [start, target])], start, target, block)) > 0.03


def test_a_rigid_path_that_is_blocked_has_no_way():
    start, target = pose((0, -0.25)), pose((0, 0.25))
    clearance = Clearance(scene_of([box(0.15, 0.01, 0.1)], gripper=start))
    assert clearance.clear_way(motion(0, [start, target]).path, 0, 0, rigid=True) is None


def test_the_gaps_between_curves_are_those_to_their_densely_sampled_legs():
    rng, shares = np.random.default_rng(0), np.linspace(0, 1, 400)[:, None, None]
    along = [np.linspace(0, 1, rows)[:, None] for rows in (20, 31, 12, 25, 17)]
    curves = [each * np.eye(6)[0] + 0.03 * np.sin(each * rng.normal(0, 3, 6)) for each in along]
    dense = [(each[:-1] + shares * np.diff(each, axis=0)).reshape(-1, 6) for each in curves]
    for number, gaps in enumerate(_gaps(curves)):
        others = [cdist(curves[number], d).min(1) for n, d in enumerate(dense) if n != number]
        np.testing.assert_allclose(gaps, np.median(others, 0), atol=5e-4)

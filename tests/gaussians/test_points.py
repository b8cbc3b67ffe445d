import numpy as np
import pytest
import torch
from plyfile import PlyData, PlyElement

from maniegs import InputError, read_ply
from maniegs.gaussians.harmonics import to_rgb
from maniegs.gaussians.points import gaussians_from_points, read_splats_or_points
from tests.support.symmetry import assert_same, motions

GRID = np.array([(x, y, (x + y) % 2) for x in range(7) for y in range(7)], float)


def covariances(splats):
    return (splats.axes() * splats.scales[:, None] ** 2) @ splats.axes().mT


def test_splats_lie_flat_on_a_sphere():
    points = torch.nn.functional.normalize(torch.randn(2000, 3), dim=1)
    splats = gaussians_from_points(points.numpy())
    assert (splats.axes()[..., 2] * points).sum(1).abs().min() > 0.98
    assert (splats.scales[:, 2] / splats.scales[:, 0]).median() < 0.3


def test_points_on_a_grid_give_the_same_splats_in_any_pose():
    motion, points = motions(), np.concatenate([GRID, GRID[:5]])
    moved = gaussians_from_points(points @ motion.rotation.numpy().T + motion.position.numpy())
    expected = gaussians_from_points(points).transformed(motion.rotation, motion.position)
    assert_same(covariances(moved), covariances(expected), 1e-5)


@pytest.mark.parametrize(
    ("start", "between", "end"),
    [("", " ", "\n"), ("\ufeffx,y,z\r\n", ",", "\r\n"), ("49\n", "\t", "\n")],
)
def test_text_reads_as_people_save_it(tmp_path, start, between, end):
    rows = "".join(between.join(map(str, point)) + end for point in GRID)
    (path := tmp_path / "cloud.txt").write_bytes((start + rows).encode())
    np.testing.assert_array_equal(read_splats_or_points(path).means, GRID)


def test_a_coloured_cloud_becomes_a_splat_file(cli, tmp_path):
    fields = [*GRID.T.astype("f4"), *np.full((49, 3), [255, 51, 0], "u1").T]
    vertices = np.rec.fromarrays(fields, names="x,y,z,red,green,blue")
    PlyData([PlyElement.describe(vertices, "vertex")]).write(tmp_path / "cloud.ply")
    assert cli("splat", "from-points", "cloud.ply", "--out", "splats.ply").code == 0
    np.testing.assert_allclose(to_rgb(read_ply("splats.ply").sh), [[1, 0.2, 0]] * 49, atol=1e-6)


@pytest.mark.parametrize(
    ("points", "cause"),
    [(GRID[:9], "too few"), (GRID * np.nan, "not finite"), (GRID[:, :2], "rows of x, y, z")],
)
def test_what_is_no_surface_is_named(tmp_path, points, cause):
    np.save(tmp_path / "cloud.npy", points)
    with pytest.raises(InputError, match=rf"cloud\.npy: .*{cause}"):
        read_splats_or_points(tmp_path / "cloud.npy")

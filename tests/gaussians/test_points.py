import struct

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


def save_cloud(path, rgb, names="x,y,z,red,green,blue", points=GRID):
    vertices = np.rec.fromarrays([*points.T, *np.tile(rgb, (len(points), 1)).T], names=names)
    PlyData([PlyElement.describe(vertices, "vertex")]).write(path)
    return path


@pytest.mark.parametrize(
    "rgb",
    [
        np.array([65535, 13107, 0], "u2"),
        np.array([255, 51, 0], "u2"),
        np.array([65535, 13107, 0], "i4"),
        np.array([-1, 51, 0], "i1"),
        np.array([255, 51, 0], "f4"),
        np.array([1, 0.2, 0], "f8"),
    ],
)
@pytest.mark.parametrize("names", ["X,Y,Z,R,G,B", "x,y,z,diffuse_red,diffuse_green,diffuse_blue"])
def test_colours_of_any_type_are_equally_bright(tmp_path, rgb, names):
    splats = read_splats_or_points(save_cloud(tmp_path / "cloud.ply", rgb, names))
    np.testing.assert_allclose(to_rgb(splats.sh), [[1, 0.2, 0]] * 49, atol=1e-6)


@pytest.mark.parametrize("between", [None, " ", " \n"])
def test_a_realsense_export_gives_its_vertices(cli, tmp_path, between):
    """Binary, text, and the text of versions that give place and colour a line each."""
    properties = [f"float32 {axis}" for axis in "xyz"] + ["uchar red", "uchar green", "uchar blue"]
    header = (
        f"ply\nformat {'ascii' if between else 'binary_little_endian'} 1.0\n"
        "comment pointcloud saved from Realsense Viewer\nelement vertex 49\n"
        + "".join(f"property {each}\n" for each in properties)
        + "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
    )
    if between:
        rows = "".join(f"{x} {y} {z}{between}255 51 0 \n" for x, y, z in GRID)
        body = f"{rows}3 0 1 7 \n".encode()
    else:
        rows = b"".join(struct.pack("<3f3B", *point, 255, 51, 0) for point in GRID)
        body = rows + struct.pack("<B3i", 3, 0, 1, 7)
    (tmp_path / "scan.ply").write_bytes(header.encode() + body)
    assert "only its vertices" in cli("splat", "from-points", "scan.ply", "--out", "a.ply").err
    np.testing.assert_array_equal(read_ply("a.ply").means, GRID)
    np.testing.assert_allclose(to_rgb(read_ply("a.ply").sh), [[1, 0.2, 0]] * 49, atol=1e-6)


@pytest.mark.parametrize("name", ["survey.xyz", "survey.npy", "survey.ply"])
def test_survey_coordinates_keep_their_millimetres(cli, tmp_path, name):
    points = 0.1 * GRID + [412345.678, 5648349.25, 310]
    np.savetxt("survey.xyz", points, "%.3f")
    np.save("survey.npy", points)
    save_cloud("survey.ply", np.zeros(3, "u1"), points=points)
    assert "stored as doubles" in cli("splat", "from-points", name, "--out", "far.ply").err
    np.testing.assert_allclose(PlyData.read("far.ply")["vertex"]["y"], points[:, 1], 0, 1e-6)
    np.testing.assert_allclose(read_ply("far.ply").means, points, 0, 1e-6)

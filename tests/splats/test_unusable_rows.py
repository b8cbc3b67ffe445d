"""Files with rows of zeros or NaNs give what they would give without those rows, and say so."""

import numpy as np
import pytest
import torch
from numpy.lib.recfunctions import repack_fields
from PIL import Image
from plyfile import PlyData, PlyElement

from maniegs import read_ply, write_ply
from maniegs.gaussians.points import gaussians_from_points

BALL = np.random.default_rng(0).normal(size=(300, 3))
BALL = 0.1 * BALL / np.linalg.norm(BALL, axis=1, keepdims=True) + [0, 0, 0.5]
ROUND = ["x", "y", "z", "f_dc_0", "f_dc_1", "f_dc_2", "opacity", "scale_0"]


def save(path, rows):
    PlyData([PlyElement.describe(rows, "vertex")]).write(path)


def drawn(cli, name):
    outcome = cli("splat", "render", f"{name}.ply", "--out", f"{name}.png", "--size", 48)
    return np.array(Image.open(f"{name}.png")), outcome.err


@pytest.mark.parametrize("is_round", [False, True])
@pytest.mark.parametrize(
    "damage", [None, ("f_dc_1", np.nan), ("f_dc_0", np.inf), ("scale_0", np.inf), ("x", np.nan)]
)
def test_they_spoil_no_picture_even_once_moved(cli, damage, is_round):
    write_ply("ball.ply", gaussians_from_points(BALL))
    rows = np.array(PlyData.read("ball.ply")["vertex"].data)
    rows = repack_fields(rows[ROUND]) if is_round else rows
    bad = np.tile(rows, 2) if damage else np.zeros(600, rows.dtype)
    if damage:
        bad[damage[0]] = damage[1]
    for name, content in (("clean", rows), ("damaged", np.concatenate([rows, bad]))):
        save("given.ply", content)
        cli("splat", "transform", "given.ply", "--out", f"{name}.ply", "--translate", 1, 0, 0)
    (clean, quiet), (damaged, said) = drawn(cli, "clean"), drawn(cli, "damaged")
    np.testing.assert_array_equal(damaged, clean)
    assert "600 of 900 rows" in said
    assert "warning" not in quiet
    assert len(read_ply("damaged.ply")) == 900


@pytest.mark.parametrize("missing", [0, np.nan, np.inf])
@pytest.mark.parametrize("count", [1, 400])
def test_points_without_a_reading_make_no_splat(cli, missing, count):
    np.save("cloud.npy", np.insert(BALL, [7] * count, missing, axis=0))
    outcome = cli("splat", "from-points", "cloud.npy", "--out", "splats.ply")
    assert f"{count} of {300 + count} rows" in outcome.err
    assert "row 8" in outcome.err
    torch.testing.assert_close(read_ply("splats.ply").scales, gaussians_from_points(BALL).scales)


def test_a_point_of_a_surface_may_lie_at_the_origin():
    assert gaussians_from_points(BALL - BALL[0]).usable().all()


def test_a_file_of_zeros_is_refused(cli):
    save("zeros.ply", np.zeros(5, [(name, "f4") for name in ROUND]))
    outcome = cli("splat", "render", "zeros.ply", "--out", "zeros.png")
    assert outcome.code == 2
    assert "every row" in outcome.err

"""Splat files of other trainers and editors, and those that lie far from the origin."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image
from plyfile import PlyData, PlyElement

from maniegs import InputError, read_ply, write_ply
from maniegs.gaussians.harmonics import to_rgb
from tests.support.symmetry import gaussians

SURVEY = [412345.678, 5648349.25, 310]


@pytest.fixture
def table(tmp_path):
    write_ply(path := tmp_path / "usual.ply", gaussians(30, degree=0))
    vertices = PlyData.read(path, mmap=False)["vertex"].data
    return {name: vertices[name] for name in vertices.dtype.names}


def save(path, table, without=()):
    kept = {name: values for name, values in table.items() if not name.startswith(without)}
    vertices = np.rec.fromarrays(list(kept.values()), names=list(kept))
    PlyData([PlyElement.describe(vertices, "vertex")]).write(path)
    return path


def test_2d_gaussians_are_flat_along_their_third_axis_and_stay_2d(cli, table):
    cli("splat", "transform", save("flat.ply", table, "scale_2"), "--out", "b.ply", "--scale", 2)
    usual, flat = read_ply("usual.ply"), read_ply("b.ply")
    torch.testing.assert_close(flat.scales[:, :2], 2 * usual.scales[:, :2])
    torch.testing.assert_close(flat.quats, usual.quats)
    assert (flat.scales[:, 2] < 0.01 * flat.scales[:, :2].amin(1)).all()
    assert PlyData.read("b.ply").header == PlyData.read("flat.ply").header


def test_one_scale_makes_round_gaussians(cli, table):
    path = save("round.ply", table, ("scale_1", "scale_2", "rot_"))
    cli("splat", "transform", path, "--out", "b.ply", "--scale", 2, "--rotate", 90, 0, 0)
    torch.testing.assert_close(
        read_ply("b.ply").scales, 2 * read_ply("usual.ply").scales[:, [0] * 3]
    )


def test_red_green_and_blue_stand_in_for_degree_0(cli, table):
    rgb = {name: np.full(30, v, "u1") for name, v in {"red": 255, "green": 51, "blue": 0}.items()}
    cli("splat", "transform", save("a.ply", table | rgb, "f_dc"), "--out", "b.ply", "--scale", 2)
    np.testing.assert_allclose(to_rgb(read_ply("b.ply").sh), [[1, 0.2, 0]] * 30, atol=1e-6)
    torch.testing.assert_close(read_ply(save("c.ply", table | rgb)).sh, read_ply("usual.ply").sh)


def test_splats_that_cloudcompare_saved_keep_their_names(cli, table):
    renamed = {name if len(name) < 3 else f"scalar_{name}": v for name, v in table.items()}
    for name in (save("cc.ply", renamed), "usual.ply"):
        cli("splat", "transform", name, "--out", f"moved_{name}", "--rotate", 10, 20, 30)
    torch.testing.assert_close(vars(read_ply("moved_cc.ply")), vars(read_ply("moved_usual.ply")))
    assert PlyData.read("moved_cc.ply").header == PlyData.read("cc.ply").header


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_in_a_comment_is_read_and_kept(cli, table, tmp_path, encoding):
    comment = "comment créé à Zürich\n".encode(encoding)
    usual = (tmp_path / "usual.ply").read_bytes()
    (tmp_path / "a.ply").write_bytes(usual.replace(b"element", comment + b"element", 1))
    cli("splat", "transform", "a.ply", "--out", "b.ply")
    assert comment in (tmp_path / "b.ply").read_bytes()
    torch.testing.assert_close(vars(read_ply("b.ply")), vars(read_ply("usual.ply")))


def test_text_from_a_windows_editor_reads_alike(table, tmp_path):
    content = PlyData.read(tmp_path / "usual.ply")
    content.text = True
    content.write(path := tmp_path / "text.ply")
    header, body = path.read_text().split("end_header")
    edited = f"\ufeff{header}\nend_header {body.replace('.', ',')}\n"
    path.write_text(edited, "utf-8", newline="\r\n")
    torch.testing.assert_close(vars(read_ply(path)), vars(read_ply(tmp_path / "usual.ply")))


def test_what_a_splat_file_lacks_is_named(table, tmp_path):
    with pytest.raises(InputError, match=r"a\.ply: its vertices lack opacity"):
        read_ply(save(tmp_path / "a.ply", table, "opacity"))
    with pytest.raises(InputError, match="opacity is stored as whole numbers"):
        read_ply(save(tmp_path / "b.ply", table | {"opacity": np.full(30, 128, "u1")}))


def test_splats_moved_to_a_surveys_coordinates_look_the_same(cli, table):
    cli("splat", "transform", "usual.ply", "--out", "far.ply", "--translate", *SURVEY)
    far = read_ply("far.ply")
    back = replace(far, means=far.means - torch.tensor(SURVEY, dtype=torch.float64))
    torch.testing.assert_close(vars(back.to(torch.float32)), vars(read_ply("usual.ply")))
    for name in ("usual", "far"):
        cli("splat", "render", f"{name}.ply", "--out", f"{name}.png", "--size", 32)
    usual, far = (np.array(Image.open(f"{name}.png"), int) for name in ("usual", "far"))
    assert usual.std() > 5
    assert np.abs(usual - far).max() <= 1

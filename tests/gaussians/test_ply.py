import gzip

import numpy as np
import pytest
import torch
from plyfile import PlyData, PlyElement
from torch.nn.functional import normalize

from maniegs import InputError, read_ply, write_ply
from tests.support.symmetry import gaussians


@pytest.fixture
def path(tmp_path):
    return tmp_path / "scene.ply"


@pytest.mark.parametrize("degree", range(4))
def test_round_trip(path, degree):
    scene = gaussians(30, degree=degree)
    write_ply(path, scene)
    expected = vars(scene.to(torch.float32)) | {"quats": normalize(scene.quats, dim=-1).float()}
    torch.testing.assert_close(vars(read_ply(path)), expected)


def test_the_layout_is_the_one_that_viewers_expect(path):
    scene = gaussians(3)
    write_ply(path, scene)
    stored = PlyData.read(path)["vertex"]
    for name, values in {
        "f_dc_2": scene.sh[:, 0, 2],
        "f_rest_1": scene.sh[:, 2, 0],
        "f_rest_15": scene.sh[:, 1, 1],  # all of red comes before green
        "opacity": (scene.opacities / (1 - scene.opacities)).log(),
        "scale_1": scene.scales[:, 1].log(),
        "rot_0": scene.quats[:, 0],
    }.items():
        np.testing.assert_allclose(stored[name], values, rtol=1e-6)


def test_text_files_in_any_property_order_read_alike(path):
    write_ply(path, gaussians(4))
    expected, table = read_ply(path), PlyData.read(path, mmap=False)["vertex"].data
    names = list(reversed(table.dtype.names))
    reordered = np.rec.fromarrays([table[name] for name in names], names=names)
    PlyData([PlyElement.describe(reordered, "vertex")], text=True).write(path)
    torch.testing.assert_close(vars(read_ply(path)), vars(expected))


def test_a_trained_file_survives_a_round_trip(recordings, path):
    original = recordings / "splats" / "train_1000.ply"
    write_ply(path, read_ply(original))
    before, after = (PlyData.read(file)["vertex"] for file in (original, path))
    for name in ("x", "f_dc_1", "f_rest_0", "f_rest_44", "scale_2"):
        np.testing.assert_allclose(after[name], before[name], atol=1e-5)


def test_a_truncated_file_is_named(path):
    write_ply(path, gaussians(30))
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(InputError, match=r"scene\.ply: cannot read"):
        read_ply(path)


@pytest.mark.parametrize(
    ("count", "message"), [(1, "holds no Gaussian splats"), (10**9, "the limit is 20,000,000")]
)
def test_point_clouds_and_huge_files_are_refused(path, count, message):
    properties = "".join(f"property float {axis}\n" for axis in "xyz")
    path.write_text(
        f"ply\nformat ascii 1.0\nelement vertex {count}\n{properties}end_header\n0 0 0\n"
    )
    with pytest.raises(InputError, match=message):
        read_ply(path)


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b"ply\nformat ascii 1.0\nelement vertex 3\nelement face 1\nend_header\n", "a mesh"),
        (b"ply\nelement chunk 1\nproperty uint packed_position\nend_header\n", "compressed"),
        (gzip.compress(b"ply\n", mtime=0), "compressed"),
        (
            b"ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nend_header\n0\n",
            "a plain point",
        ),
        (
            b"ply\nformat ascii 1.0\nelement vertex 2\nproperty float x\nend_header\n0\n",
            "truncated",
        ),
        (b"ply\nformat ascii 1.0\nelement vertex 2\nproperty float x\n", "truncated"),
    ],
)
def test_other_kinds_of_file_are_named_as_such(path, content, kind):
    path.write_bytes(content)
    with pytest.raises(InputError, match=rf"scene\.ply: .*is {kind}"):
        read_ply(path)

import numpy as np
import pytest
import torch
from numpy.lib.recfunctions import append_fields
from plyfile import PlyData, PlyElement
from scipy.spatial.transform import Rotation

from maniegs import Camera, read_ply, render, write_ply
from maniegs.splats.viewing import orbit
from tests.support.symmetry import gaussians

MOTION = ["--scale", 2, "--rotate", 40, -70, 115, "--translate", 1, -2, 0.5]


@pytest.fixture(params=["trained", "edited"])
def file(request, tmp_path):
    if request.param == "trained":
        return request.getfixturevalue("recordings") / "splats/train_1000.ply"
    write_ply(path := tmp_path / "edited.ply", gaussians(200, degree=2))
    table = append_fields(
        PlyData.read(path, mmap=False)["vertex"].data,
        "id",
        np.arange(200, dtype="i4"),
        usemask=False,
    )
    table["opacity"][:2] = np.inf, -np.inf
    table["nx"] = 1
    names = list(reversed(table.dtype.names))
    vertices = PlyElement.describe(
        np.rec.fromarrays([table[name] for name in names], names=names), "vertex"
    )
    extra = PlyElement.describe(np.array([(7,)], [("version", "u1")]), "editor")
    PlyData([vertices, extra], text=True, comments=["kept"]).write(path)
    return path


def test_a_camera_that_moves_along_sees_the_same_picture(cli, file):
    assert cli("splat", "transform", file, "--out", "moved.ply", *MOTION).code == 0
    (camera,) = orbit(scene := read_ply(file), "z", 128, 1)
    turn = torch.tensor(
        Rotation.from_euler("xyz", [40, -70, 115], degrees=True).as_matrix()
    ).float()
    pose = camera.camera_to_world.clone()
    pose[:3] = turn @ pose[:3]
    pose[:3, 3] = 2 * pose[:3, 3] + torch.tensor([1, -2, 0.5])
    before = render(scene, camera).rgb
    after = render(read_ply("moved.ply"), Camera(camera.intrinsics, pose, 128, 128)).rgb
    assert before.std() > 0.02
    assert -10 * (after - before).square().mean().log10() > 70


def test_moving_back_restores_every_value_and_the_layout(cli, file):
    cli("splat", "transform", file, "--out", "moved.ply", *MOTION)
    cli("splat", "transform", "moved.ply", "--out", "back.ply", *MOTION, "--inverse")
    original, back = PlyData.read(file), PlyData.read("back.ply")
    assert back.header == original.header
    for element in original:
        for name in element.data.dtype.names:
            np.testing.assert_allclose(
                back[element.name][name], element[name], rtol=2e-6, atol=1e-5
            )


def test_a_file_is_replaced_only_when_asked(cli, tmp_path):
    write_ply(path := tmp_path / "scene.ply", gaussians(5))
    command, before = ["splat", "transform", path, "--out", path, "--scale", 3], read_ply(path)
    assert "add --overwrite" in cli(*command).err
    assert cli(*command, "--overwrite").code == 0
    torch.testing.assert_close(read_ply(path).scales, 3 * before.scales)

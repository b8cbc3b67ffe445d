from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image

from maniegs import write_ply
from tests.support.symmetry import gaussians


@pytest.mark.parametrize("size", [1e-4, 1, 1e3])
def test_an_object_fills_the_picture_whatever_its_size_place_and_strays(cli, size):
    splats = gaussians(2000, degree=0, reach=1, scales=(0.05, 0.1))
    means = torch.nn.functional.normalize(splats.means, dim=1) + 20
    means[:50] *= 1000
    means[50] = torch.nan
    write_ply("ball.ply", replace(splats, means=size * means, scales=size * splats.scales))
    assert cli("splat", "render", "ball.ply", "--out", "ball.png", "--size", 64).code == 0
    covered = np.array(Image.open("ball.png")).min(-1) < 230
    assert 0.3 < covered.mean() < 0.7
    assert not (covered[[0, -1]].any() or covered[:, [0, -1]].any())


def test_a_gif_is_a_turntable(cli):
    write_ply("scene.ply", gaussians(50))
    cli("splat", "render", "scene.ply", "--out", "turn.gif", "--size", 32, "--frames", 5)
    assert Image.open("turn.gif").n_frames == 5
    assert "name a picture" in cli("splat", "render", "scene.ply", "--out", "turn.mp4").err

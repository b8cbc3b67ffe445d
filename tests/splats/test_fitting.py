import json
from dataclasses import replace
from math import radians

import numpy as np
import pytest
import torch
from PIL import Image

from maniegs import read_ply, render
from maniegs.splats.posed_images import read_posed_images
from maniegs.splats.viewing import orbit
from tests.support.symmetry import gaussians


@pytest.fixture
def scene(tmp_path):
    """Written as NeRF's synthetic scenes are: OpenGL's axes, RGBA, and names without a suffix."""
    splats = gaussians(12, degree=0, reach=0.5, scales=(0.15, 0.3)).to(torch.float32)
    splats, frames = replace(splats, opacities=torch.ones(12)), []
    cameras = orbit(splats, "z", 32, 8) + orbit(splats, "z", 32, 7, elevation=-20)
    for number, camera in enumerate(cameras):
        image = render(splats, camera)
        rgba = torch.cat(
            [image.rgb / image.alpha[..., None].clamp(min=1e-6), image.alpha[..., None]], -1
        )
        Image.fromarray((255 * rgba.clamp(0, 1)).round().byte().numpy()).save(
            tmp_path / f"{number}.png"
        )
        pose = camera.camera_to_world.numpy() * [1, -1, -1, 1]
        frames.append({"file_path": f"./{number}", "transform_matrix": pose.tolist()})
    content = {"camera_angle_x": radians(40), "frames": frames}
    (tmp_path / "transforms.json").write_text(json.dumps(content))
    return splats, cameras


def test_the_cameras_are_read_in_our_conventions(scene, tmp_path):
    images, _ = read_posed_images(tmp_path, 16)
    torch.testing.assert_close(vars(images[3].camera), vars(scene[1][3].resized(16, 16)))


def test_fitted_splats_look_right_from_a_new_viewpoint(cli, scene):
    outcome = cli("splat", "fit", ".", "--out", "fit.ply", "--splats", 300, "--steps", 400)
    assert "unseen views" in outcome.out
    (camera,) = orbit(scene[0], "z", 32, 1, azimuth=10, elevation=5)
    errors = render(read_ply("fit.ply"), camera).rgb - render(scene[0], camera).rgb
    assert -10 * np.log10(errors.square().mean().item()) > 30


def test_a_missing_image_is_named(cli, scene, tmp_path):
    (tmp_path / "4.png").unlink()
    assert "4.png: cannot read the image" in cli("splat", "fit", ".", "--out", "fit.ply").err


def test_cameras_at_a_surveys_coordinates_fit_the_same_splats(cli, scene, tmp_path):
    content, shift = json.loads((tmp_path / "transforms.json").read_text()), [4e5, 5648349.25, 0]
    for frame in content["frames"]:
        for row, metres in zip(frame["transform_matrix"], shift, strict=False):
            row[3] += metres
    (tmp_path / "far.json").write_text(json.dumps(content))
    for name in ("transforms", "far"):
        cli("splat", "fit", f"{name}.json", "--out", f"{name}.ply", "--splats", 50, "--steps", 1)
    near, far = (read_ply(f"{name}.ply").means.numpy() for name in ("transforms", "far"))
    assert np.median(np.abs(far - shift - near)) < 1e-4

"""Gaussians made from an RGB-D frame must land on that frame."""

from itertools import product

import numpy as np
import pytest
import torch

from maniegs import Camera, gaussians_from_rgbd, render
from maniegs.data.dataset import read_dataset


@pytest.fixture(params=["tabletop", "train/close_jar", "official"])
def views(request):
    if request.param == "tabletop":
        episode = read_dataset(request.getfixturevalue("demos") / "open_drawer")[0]
    else:
        episode = read_dataset(request.getfixturevalue("recordings") / request.param)[0]
    return [episode.views[camera][0]() for camera in episode.cameras_at(0)]


def camera_of(view):
    return Camera(view["intrinsics"], view["camera_to_world"], *view["depth"].shape)


def gaussians_of(view):
    return gaussians_from_rgbd(view["rgb"], view["depth"], camera_of(view))


@pytest.mark.parametrize("backend", ["cpu", "torch"])
def test_a_frame_renders_onto_itself_unmirrored_and_unshifted(views, backend):
    for view in views:
        image = render(gaussians_of(view), camera_of(view), backend)
        rgb, seen = image.rgb.numpy(), view["depth"] > 0

        def error(candidate, view=view, seen=seen):
            return np.mean((candidate - view["rgb"] / 255)[seen] ** 2)

        shifts = [shift for shift in product((-1, 0, 1), repeat=2) if any(shift)]
        assert error(rgb) < 10**-2.3  # 23 dB
        assert all(error(rgb) < error(np.roll(rgb, shift, (0, 1))) for shift in shifts)
        assert 2 * error(rgb) < min(error(rgb[::-1]), error(rgb[:, ::-1]))
        assert np.median(np.abs(image.depth.numpy() - view["depth"])[seen]) < 0.015


def test_one_splat_peaks_on_the_pixel_it_came_from(views):
    view = views[0]
    depth = np.zeros_like(view["depth"])
    depth[100, 30] = 1.0
    alpha = render(gaussians_of(view | {"depth": depth}), camera_of(view)).alpha.numpy()
    centre = [np.average(axis, weights=alpha) for axis in np.indices(alpha.shape)]
    np.testing.assert_allclose(centre, [100, 30], atol=1e-3)


def test_the_back_ends_agree_on_a_frame_seen_from_another_camera(views):
    # In float32, rounding decides the order of the splats of a wall that faces the camera.
    scene, camera = gaussians_of(views[0]).to(torch.float64), camera_of(views[-1])
    compiled, plain = (render(scene, camera, backend).rgb for backend in ("cpu", "torch"))
    assert (compiled - plain).abs().max() < 1e-6 < compiled.mean()

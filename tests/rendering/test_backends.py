from dataclasses import replace

import pytest
import torch

from maniegs import Camera, Gaussians, InputError, render
from tests.support.dense_renderer import render_densely
from tests.support.symmetry import assert_same, gaussians, motions, normal

pytestmark = pytest.mark.parametrize("backend", ["cpu", "torch"])


def camera_at_origin(height=19, width=26):
    intrinsics = torch.tensor([[24.0, 0, 11.7], [0, 21, 9.4], [0, 0, 1]], dtype=torch.float64)
    return Camera(intrinsics, torch.eye(4, dtype=torch.float64), height, width)


def scene_of(kind):
    scene = {
        "sparse": lambda: gaussians(43, reach=0.4),
        # Full opacity meets the cap on alpha, and so many layers end their pixels.
        "opaque": lambda: replace(
            gaussians(43, reach=0.2, scales=(0.2, 0.6)), opacities=torch.ones(43).double()
        ),
        # Large ones beside and behind the camera meet the near plane and the Jacobian's clamp.
        "around": lambda: gaussians(43, reach=1.5, scales=(0.05, 0.7), degree=1),
    }[kind]()
    return replace(scene, means=scene.means + torch.tensor([0, 0, 1.5]))


def planes(image):
    return image.rgb, image.depth, image.alpha, image.features


@pytest.mark.parametrize("kind", ["sparse", "opaque", "around"])
def test_images_and_gradients_match_the_dense_oracle(backend, kind):
    motion = motions()
    scene = scene_of(kind).transformed(motion.rotation, motion.position)
    camera, features = camera_at_origin().transformed(motion), normal(43, 2)
    leaves = [tensor.requires_grad_() for tensor in (*vars(scene).values(), features)]

    actual = planes(render(scene, camera, backend, features=features))
    expected = render_densely(scene, camera, features)
    upstream = [torch.randn_like(plane) for plane in expected]
    for mine, oracles in zip(actual, expected, strict=True):
        assert_same(mine, oracles)
    gradients = (torch.autograd.grad(outputs, leaves, upstream) for outputs in (actual, expected))
    for mine, oracles in zip(*gradients, strict=True):
        assert_same(mine, oracles, 1e-7)


def test_a_camera_gets_its_gradient_too(backend):
    scene, camera = scene_of("sparse"), camera_at_origin()
    camera.intrinsics.requires_grad_()
    images = render(scene, camera, backend).rgb, render_densely(scene, camera, normal(43, 0))[0]
    assert_same(*(torch.autograd.grad(rgb.square().sum(), camera.intrinsics)[0] for rgb in images))


@pytest.mark.parametrize("field", ["means", "quats", "scales", "opacities", "sh"])
def test_a_gaussian_with_a_nan_is_left_out(backend, field):
    scene = scene_of("sparse")
    getattr(scene, field)[0] = torch.nan
    assert_same(*(render(part, camera_at_origin(), backend).rgb for part in (scene, scene[1:])))


def test_float32_stays_near_the_oracle(backend):
    scene, camera = scene_of("sparse"), camera_at_origin()
    image = render(scene.to(torch.float32), camera, backend)
    assert_same(image.rgb.double(), render_densely(scene, camera, normal(43, 0))[0], 1e-4)


def test_a_batch_equals_its_images_one_by_one(backend):
    scenes = [scene_of("sparse") for _ in range(3)]
    cameras = [camera_at_origin(), camera_at_origin().transformed(motions(reach=0))]
    batch = render(Gaussians.stack(scenes)[:, None], Camera.stack(cameras), backend)
    singles = [[render(scene, camera, backend).rgb for camera in cameras] for scene in scenes]
    assert_same(batch.rgb, torch.stack([torch.stack(row) for row in singles]))


@pytest.mark.parametrize("count", [0, 5])
def test_nothing_in_view_gives_a_black_image_and_no_gradient(backend, count):
    scene = gaussians(count, reach=0.1)
    means = (scene.means - 5).requires_grad_()
    image = render(replace(scene, means=means), camera_at_origin(), backend)
    image.rgb.sum().backward()
    assert image.rgb.shape == (19, 26, 3)
    assert not any(values.any() for values in (*planes(image), means.grad))


def test_results_do_not_depend_on_the_number_of_threads(backend):
    scene, results, threads = scene_of("opaque").to(torch.float32), [], torch.get_num_threads()
    scene.means.requires_grad_()
    for count in (1, 2):
        torch.set_num_threads(count)
        image = render(scene, camera_at_origin(), backend)
        results.append((image.rgb, *torch.autograd.grad(image.rgb.square().sum(), scene.means)))
    torch.set_num_threads(threads)
    torch.testing.assert_close(*results, atol=0, rtol=0)


def test_a_mistyped_back_end_gets_a_suggestion(backend):
    with pytest.raises(InputError, match=f"Did you mean '{backend}'"):
        render(scene_of("sparse"), camera_at_origin(), backend + "x")

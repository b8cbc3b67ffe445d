"""Our use of gsplat, without its kernels. `python -m benchmarks.gpu` checks those on a GPU."""

from dataclasses import replace
from functools import cache
from inspect import signature
from unittest.mock import Mock

import gsplat
import pytest
import torch
from gsplat.cuda._torch_impl import _fully_fused_projection, _quat_scale_to_covar_preci

from maniegs import Camera, InputError, render
from maniegs.rendering import gsplat_backend
from maniegs.rendering.render import _choose
from tests.support.symmetry import assert_same, gaussians, motions

RASTERIZATION = signature(gsplat.rasterization)
# Those of gsplat 1.6's csrc/Config.h, up to the 32 that it draws at a time.
COMPILED_CHANNELS = (1, 2, 3, 4, 5, 6, 8, 9, 16, 17, 21, 23, 24, 32)
CAMERA = Camera(torch.tensor([[24.0, 0, 11.7], [0, 21, 9.4], [0, 0, 1]]), torch.eye(4), 19, 26)


def rasterization_in_torch(**arguments):
    """gsplat's own reference projection, and its pixel centres, for splats that end no pixel."""
    given = RASTERIZATION.bind(**arguments).arguments
    assert given["render_mode"] == "RGB+D"
    channels = given["colors"].shape[-1] + 1
    assert (channels % 32 or 32) in COMPILED_CHANNELS
    covariances, _ = _quat_scale_to_covar_preci(given["quats"], given["scales"])
    view = (given[name] for name in ("viewmats", "Ks", "width", "height", "eps2d", "near_plane"))
    _, centres, depths, conics, _ = _fully_fused_projection(given["means"], covariances, *view)
    y, x = torch.meshgrid(torch.arange(19) + 0.5, torch.arange(26) + 0.5, indexing="ij")
    light, blended = 1, 0
    for index in depths[0, 0].argsort():
        (xx, xy, yy), dx, dy = (
            conics[0, 0, index],
            *(torch.stack([x, y], -1) - centres[0, 0, index]).unbind(-1),
        )
        alpha = (
            given["opacities"][0, index] * (-xx * dx**2 / 2 - xy * dx * dy - yy * dy**2 / 2).exp()
        )
        alpha = (alpha * (alpha >= 1 / 255))[..., None]
        values = torch.cat([given["colors"][0, index], depths[0, :, index]])
        light, blended = light * (1 - alpha), blended + light * alpha * values
    return blended[None, None], None, {}


@pytest.mark.parametrize("channels", [1, 2, 8, 16, 27, 34])
def test_gsplat_is_given_our_scene_in_its_own_conventions(monkeypatch, channels):
    monkeypatch.setattr(gsplat, "rasterization", rasterization_in_torch)
    monkeypatch.setattr(gsplat_backend, "obstacle", lambda means: None)
    scene, motion = gaussians(12, degree=0, reach=0.4), motions()
    scene = replace(scene, means=scene.means + torch.tensor([0, 0, 1.5]))
    scene = scene.transformed(motion.rotation, motion.position)
    camera, features = CAMERA.to(torch.float64).transformed(motion), torch.rand(12, channels)
    theirs, ours = (render(scene, camera, name, features=features) for name in ("gsplat", "cpu"))
    for plane, values in vars(ours).items():
        assert_same(getattr(theirs, plane), values)


def test_what_keeps_gsplat_from_drawing_is_named(monkeypatch):
    with pytest.raises(InputError, match=r"float32 on CUDA, not torch\.float64 on cpu"):
        render(gaussians(3), CAMERA, "gsplat")
    monkeypatch.setattr(gsplat_backend, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"pip install 'gsplat>="):
        render(gaussians(3), CAMERA, "gsplat")


def test_when_its_build_fails_torch_draws_and_says_so_once(monkeypatch):
    build = Mock(side_effect=RuntimeError("Ninja is required to load C++ extensions"))
    monkeypatch.setattr(gsplat_backend, "import_module", build)
    monkeypatch.setattr(
        gsplat_backend, "_build_kernels", cache(gsplat_backend._build_kernels.__wrapped__)
    )
    means = Mock(is_cpu=False, is_cuda=True, dtype=torch.float32)
    with pytest.warns(UserWarning, match="Ninja is required"):
        assert _choose("auto", means) == "torch"
    with pytest.raises(InputError, match=r"cannot build its kernels \(Ninja is required"):
        _choose("gsplat", means)
    assert build.call_count == 1

"""The commands on a device that is not the CPU, as far as `other_device` can stand in for one."""

import numpy as np
import pytest
import torch
from numpy.random import default_rng

import agents.doctor
from agents import load_agent
from maniegs import read_ply
from maniegs.base.devices import choose_device
from maniegs.data.dataset import read_dataset
from maniegs.mae.data.generated import generate
from maniegs.splats import fitting
from maniegs.splats.posed_images import PosedImage
from maniegs.splats.viewing import orbit
from tests.support.other_device import other_device
from tests.support.symmetry import gaussians


@pytest.fixture
def device():
    with other_device() as device:
        yield str(device)


@pytest.mark.parametrize(
    "mistake",
    [
        lambda here, there: here @ there,
        lambda here, there: there + here,
        lambda here, there: torch.cat([there, here]),
        lambda here, there: there.gather(0, here.long()),
        lambda here, there: there.index_select(0, here[0].long()),
        lambda here, there: here[there > 0],
        lambda here, there: there.numpy(),
        lambda here, there: np.asarray(there),
    ],
)
def test_the_stand_in_refuses_what_cuda_refuses(device, mistake):
    mistake(torch.eye(2), torch.eye(2))
    with pytest.raises((RuntimeError, TypeError), match="device"):
        mistake(torch.eye(2), torch.eye(2, device=device))


def test_a_policy_acts_as_on_the_cpu(tiny_run, demos, device):
    episode = read_dataset(demos)[0]
    here, there = (load_agent(tiny_run, name) for name in ("cpu", device))
    for stop in episode.stops[:2]:
        observation = episode.observation(stop, here.cameras)
        np.testing.assert_allclose(there.act(observation), here.act(observation), atol=1e-4)


@pytest.mark.parametrize("recipe", [[], ["policy.head=discrete", "train.optimizer=lamb"]])
def test_a_policy_trains_validates_and_imagines(cli, demos, device, recipe):
    data = ["--data", demos / "open_drawer", "--device", device]
    settings = ["--config", "tiny", "train.steps=1", "loss.future_after=0", *recipe]
    assert cli("train", *data, "--val", data[1], "--out", "run", *settings).code == 0
    assert cli("imagine", "run", *data, "--step", 0, "--out", "pictures").code == 0


def test_splats_are_pretrained_on_and_labelled(cli, device, tmp_path):
    generate("parts", tmp_path / "data", 2, 0)
    options = ["--data", "data", "--config", "tiny", "--device", device, "train.steps=1"]
    assert cli("mae", "pretrain", *options, "--out", "pre").code == 0
    assert cli("mae", "segment", *options, "--pretrained", "pre", "--out", "run").code == 0
    file = min(tmp_path.glob("data/splats/*.ply"))
    assert cli("mae", "label", "run", file, "--device", device, "--out", "parts.ply").code == 0
    assert read_ply("parts.ply").means.shape == read_ply(file).means.shape


def test_splats_are_fitted_as_on_the_cpu(device, monkeypatch):
    monkeypatch.setattr(fitting, "_RELOCATE_EVERY", 2)
    scene = gaussians(6, degree=0).to(torch.float32)
    grey = torch.full((8, 8, 4), 200, dtype=torch.uint8)
    images = [PosedImage(camera, grey, np.zeros(3)) for camera in orbit(scene, "z", 8, 3)]
    here, there = (
        fitting.fit_splats(images, scene.means, torch.eye(3).repeat(2, 1), 1, 4, default_rng(0), on)
        for on in ("cpu", device)
    )
    assert not here.means.allclose(scene.means)
    torch.testing.assert_close(there.means, here.means, atol=1e-3, rtol=0)


def test_doctor_names_the_renderer_of_a_gpu(device, monkeypatch):
    monkeypatch.setattr("maniegs.base.devices.choose_device", lambda: device)
    assert agents.doctor._gpu_renderer().startswith("draws with torch, as gsplat")


def test_choosing_a_device_turns_torchs_triton_kernels_off():
    """They need a C compiler, which the Docker image and many clusters' nodes lack."""
    torch.backends.python_native.triton.enable()
    choose_device()
    assert not torch.backends.python_native.triton.enabled

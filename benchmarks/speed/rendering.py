"""The compiled renderer beside the one in torch, forward and backward, on a recorded frame."""

from collections.abc import Callable, Iterator, Sequence

import torch

from benchmarks.speed.timing import Ratio, medians
from maniegs import Camera, Gaussians, gaussians_from_rgbd, render
from maniegs.data.episode import Episode
from maniegs.training.processes import using_threads


def scene_of(episode: Episode) -> tuple[Gaussians, Camera]:
    """A Gaussian for each pixel of the first frame."""
    view = episode.views["front"][0]()
    camera = Camera(view["intrinsics"], view["camera_to_world"], *view["depth"].shape)
    return gaussians_from_rgbd(view["rgb"], view["depth"], camera), camera.to(torch.float32)


def rendering(
    gaussians: Gaussians, camera: Camera, backend: str = "cpu", thread_count: int | None = None
) -> Callable[[], None]:
    def forward_and_backward() -> None:
        with using_threads(thread_count or torch.get_num_threads()):
            leaves = gaussians.map(lambda tensor: tensor.detach().requires_grad_())
            render(leaves, camera, backend).rgb.square().sum().backward()

    return forward_and_backward


def measure(episodes: Sequence[Episode]) -> Iterator[Ratio]:
    scene = scene_of(episodes[0])
    works = rendering(*scene, "torch"), rendering(*scene), rendering(*scene, thread_count=1)
    plain, compiled, one_thread = medians(*works, rounds=25)
    yield Ratio(f"render {len(scene[0]):,} Gaussians: torch / cpu", plain, compiled, at_least=10)
    if torch.get_num_threads() > 1:
        yield Ratio("the cpu back end: one thread / all", one_thread, compiled, at_least=1.6)

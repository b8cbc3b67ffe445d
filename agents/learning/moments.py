"""Recorded frames, prepared once and then read from disk as samples need them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cache, lru_cache, partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

import maniegs
from agents.config import AgentConfig
from maniegs.data.episode import Episode
from maniegs.gaussians.record import Gaussians
from maniegs.geometry.camera import Camera
from maniegs.geometry.rigid import Pose
from maniegs.training.cache import Cache, file_stamps, read_entry
from maniegs.world_model.frame import Cloud, Frame, prepare_frame
from maniegs.world_model.semantics import semantic_maps
from maniegs.world_model.targets import TargetView, other_views, target_view

_FRAMES_IN_MEMORY = 2048
_SOURCES = ("data/**/*.py", "gaussians/*.py", "geometry/*.py")
_WORLD_SOURCES = ("frame", "parts", "semantics", "targets")


@dataclass(frozen=True, eq=False)
class Moment:
    """A frame as the policy's input alone."""

    frame: Frame


@dataclass(eq=False)
class StoredMoment:
    """A recorded frame and the views that supervise the world model, in its episode's file."""

    path: Path
    number: int  # of the frame
    view_count: int
    stand_in_count: int  # other cameras whose view may be the input
    semantics: Tensor | None = None  # [views, F, h, w]

    @property
    def frame(self) -> Frame:
        return _read_frame(self.path, f"{self.number}/frame/")

    def stand_in(self, index: int) -> Frame:
        return _read_frame(self.path, f"{self.number}/stand_in{index}/")

    def view(self, index: int) -> TargetView:
        stored = read_entry(self.path, f"{self.number}/view{index}/")
        camera = Camera(stored.pop("intrinsics"), stored.pop("pose"), *stored["known"].shape)
        semantics = torch.empty(0) if self.semantics is None else self.semantics[index]
        return TargetView(camera, semantics=semantics, **stored)

    def photo(self, index: int) -> tuple[Tensor, Tensor]:
        """A view's image before any masking, and the pixels that the Gaussians model."""
        photo = read_entry(self.path, f"{self.number}/photo{index}/")["rgb"]
        return photo, read_entry(self.path, f"{self.number}/view{index}/")["modelled"]


def stored_moments(
    episode: Episode, frames: Sequence[int], config: AgentConfig, store: Cache
) -> dict[int, StoredMoment]:
    most_views = config.world.views if config.world_samples else 0
    most_stand_ins = config.world.views - 1 if config.augment.other_view else 0
    state = [getattr(episode, f.name) for f in fields(episode)]
    inputs = (
        _code_digest(),
        list(file_stamps(Path(episode.source))),
        [values.tobytes() for values in state if isinstance(values, np.ndarray)],
        list(frames),
        replace(config.scene, tokens=1, neighbours=1, gaussians=1),  # these act on samples
        most_views,
        most_stand_ins,
        config.world.image_size,
    )
    prepare = partial(_prepare, episode, frames, config, most_views, most_stand_ins)
    path = store.entry(inputs, prepare)
    counts = read_entry(path, "counts/")["views"].tolist()
    return {n: StoredMoment(path, n, *pair) for n, pair in zip(frames, counts, strict=True)}


def add_semantics(
    moments: Sequence[StoredMoment], config: AgentConfig, device: torch.device, store: Cache
) -> None:
    world = config.world
    photos = [partial(each.photo, index) for each in moments for index in range(each.view_count)]
    inputs = (
        [(each.path.name, each.number) for each in moments],
        (world.semantic_model, world.semantic_image_size, world.semantic_features),
        list(file_stamps(Path(world.semantic_model))),
    )
    path = store.entry(inputs, lambda: {"maps": semantic_maps(photos, world, device)})
    shares = read_entry(path)["maps"].split([each.view_count for each in moments])
    for moment, maps in zip(moments, shares, strict=True):
        moment.semantics = maps


def _prepare(
    episode: Episode, frames: Sequence[int], config: AgentConfig, most_views: int, stand_ins: int
) -> dict[str, Tensor]:
    cameras, groups, counts = config.scene.cameras, {}, []
    for number in frames:
        observation = episode.observation(number, cameras)
        groups[f"{number}/frame"] = _frame_tensors(prepare_frame(observation, config.scene))
        shown = list(observation["cameras"].values())[:most_views]
        shown += other_views(episode, number, cameras, most_views - len(shown))
        others = other_views(episode, number, cameras, stand_ins)
        counts.append((len(shown), len(others)))
        for index, view in enumerate(others):
            seen = observation.copy()
            seen["cameras"] = observation["cameras"] | {cameras[0]: view}
            groups[f"{number}/stand_in{index}"] = _frame_tensors(prepare_frame(seen, config.scene))
        for index, view in enumerate(shown):
            target = target_view(view, observation, config.scene, config.world.image_size)
            groups[f"{number}/photo{index}"] = {"rgb": torch.tensor(np.array(view["rgb"]))}
            groups[f"{number}/view{index}"] = {
                "intrinsics": target.camera.intrinsics,
                "pose": target.camera.camera_to_world,
                "rgb": target.rgb,
                "modelled": target.modelled,
                "known": target.known,
            }
    groups["counts"] = {"views": torch.tensor(counts)}
    return {f"{group}/{name}": t for group, named in groups.items() for name, t in named.items()}


def _frame_tensors(frame: Frame) -> dict[str, Tensor]:
    return {
        **vars(frame.cloud.gaussians),
        **vars(frame.gripper),
        "parts": frame.cloud.parts,
        "keys": torch.from_numpy(frame.keys),
        "densities": torch.from_numpy(frame.densities),
        "grip": frame.grip,
        "eye": frame.eye,
    }


@lru_cache(_FRAMES_IN_MEMORY)
def _read_frame(path: Path, group: str) -> Frame:
    stored = read_entry(path, group)
    gaussians = Gaussians(*(stored[field.name] for field in fields(Gaussians)))
    return Frame(
        cloud=Cloud(gaussians, stored["parts"]),
        keys=stored["keys"].numpy(),
        densities=stored["densities"].numpy(),
        gripper=Pose(stored["rotation"], stored["position"]),
        grip=stored["grip"],
        eye=stored["eye"],
    )


@cache
def _code_digest() -> str:
    """Changes when the code that prepares frames does, by an upgrade or by an edit."""
    root = Path(maniegs.__file__).parent
    paths = [path for pattern in _SOURCES for path in sorted(root.glob(pattern))]
    paths += [Path(__file__), *(root / f"world_model/{name}.py" for name in _WORLD_SOURCES)]
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()

"""Recorded frames, prepared once and then read from disk as samples need them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from agents.config import AgentConfig
from agents.learning.augment.mess import messy
from agents.paper.semantics import semantic_maps
from agents.paper.targets import TargetView, other_views, target_view
from maniegs.base.hub import pinned_revision
from maniegs.data.episode import Episode
from maniegs.gaussians.record import Gaussians
from maniegs.geometry.camera import Camera
from maniegs.geometry.poses import pose_to_matrix, transform_points
from maniegs.geometry.rigid import Pose
from maniegs.perception.frame import Cloud, Frame
from maniegs.perception.perception import Perception
from maniegs.scene.scene import Scene
from maniegs.training.cache import Cache, RecentEntries, code_digest, file_stamps, read_entry

_RECENT = RecentEntries(300_000_000)  # in each process: about 2,000 frames of one camera


@dataclass(frozen=True, eq=False)
class FrameInMemory:
    """A frame that is the policy's input alone, with no views."""

    frame: Frame


@dataclass(eq=False)
class FrameOnDisk:
    """A recorded frame and the views that supervise the auxiliary heads, in its episode's file."""

    path: Path
    number: int  # of the frame
    view_count: int
    other_cameras: int  # whose view may be the input
    messy_copies: int
    semantics: Tensor | None = None  # [views, F, h, w]

    @property
    def frame(self) -> Frame:
        return _read_frame(self.path, f"{self.number}/frame/")

    def from_other_camera(self, index: int) -> Frame:
        return _read_frame(self.path, f"{self.number}/other_camera{index}/")

    def messy(self, index: int) -> Frame:
        return _read_frame(self.path, f"{self.number}/messy{index}/")

    def view(self, index: int) -> TargetView:
        stored = read_entry(self.path, f"{self.number}/view{index}/")
        camera = Camera(stored.pop("intrinsics"), stored.pop("pose"), *stored["known"].shape)
        semantics = torch.empty(0) if self.semantics is None else self.semantics[index]
        return TargetView(camera, semantics=semantics, **stored)

    def photo(self, index: int) -> tuple[Tensor, Tensor]:
        """A view's image before any masking, and the pixels that the Gaussians model."""
        photo = read_entry(self.path, f"{self.number}/photo{index}/")["rgb"]
        return photo, read_entry(self.path, f"{self.number}/view{index}/")["modelled"]


def frames_on_disk(
    episode: Episode,
    frames: Sequence[int],
    config: AgentConfig,
    store: Cache,
    perceived: Mapping[int, Scene],
) -> dict[int, FrameOnDisk]:
    """Some of the `frames` may have been `perceived` already."""
    most_views = config.world.views if config.world_samples else 0
    most_others = config.world.views - 1 if config.augment.other_view else 0
    copies = (config.augment.mess_copies or 0) if config.augment.mess else 0
    inputs = (
        code_digest(__name__),
        *stamp_of(episode),
        list(frames),
        Perception(config.scene).cache_key(),
        most_views,
        most_others,
        (copies, episode.instructions[0]),
        config.world.image_size,
    )
    prepare = partial(_prepare, episode, frames, config, perceived, most_views, most_others, copies)
    path = store.entry(inputs, prepare)
    counts = read_entry(path, "counts/")["views"].tolist()
    return {
        number: FrameOnDisk(path, number, views, others, copies)
        for number, (views, others) in zip(frames, counts, strict=True)
    }


def stamp_of(episode: Episode) -> tuple[object, ...]:
    """What changes with an episode's files, or with the way in which they are read."""
    state = [getattr(episode, f.name) for f in fields(episode)]
    arrays = [values.tobytes() for values in state if isinstance(values, np.ndarray)]
    return list(file_stamps(Path(episode.source))), arrays


def add_semantics(
    frames: Sequence[FrameOnDisk], config: AgentConfig, device: torch.device, store: Cache
) -> None:
    world = config.world
    photos = [partial(each.photo, index) for each in frames for index in range(each.view_count)]
    inputs = (
        [(each.path.name, each.number) for each in frames],
        (world.semantic_model, world.semantic_image_size, world.semantic_features),
        pinned_revision(world.semantic_model, world.semantic_revision),
        list(file_stamps(Path(world.semantic_model))),
    )
    path = store.entry(inputs, lambda: {"maps": semantic_maps(photos, world, device)})
    shares = read_entry(path)["maps"].split([each.view_count for each in frames])
    for frame, maps in zip(frames, shares, strict=True):
        frame.semantics = maps


def _prepare(
    episode: Episode,
    frames: Sequence[int],
    config: AgentConfig,
    perceived: Mapping[int, Scene],
    most_views: int,
    most_others: int,
    copies: int,
) -> dict[str, Tensor]:
    cameras, groups, counts = config.scene.cameras, {}, []
    perception = Perception(config.scene)
    # The messy copies are made from views whose depth has been corrected already.
    of_copies = Perception(replace(config.scene, rlbench_depth=False))
    path = transform_points(
        np.linalg.inv(pose_to_matrix(episode.base_pose)), episode.gripper_pose[:, :3]
    )
    for number in frames:
        scene = perceived.get(number) or Scene(episode.observation(number, cameras), perception)
        observation, views = scene.observation, scene.views
        groups[f"{number}/frame"] = _frame_tensors(scene.frame)
        for index in range(copies):
            rng = np.random.default_rng([int(episode.fingerprint(), 16), number, index])
            seen = messy(observation, views, path, perception, rng)
            groups[f"{number}/messy{index}"] = _frame_tensors(of_copies.frame(seen))
        more = other_views(episode, number, cameras, most_views - len(views))
        shown = views[:most_views] + [perception.label(view, observation) for view in more]
        others = other_views(episode, number, cameras, most_others)
        counts.append((len(shown), len(others)))
        for index, view in enumerate(others):
            seen = observation.copy()
            seen["cameras"] = observation["cameras"] | {cameras[0]: view}
            groups[f"{number}/other_camera{index}"] = _frame_tensors(perception.frame(seen))
        for index, labelled in enumerate(shown):
            target = target_view(labelled, perception, config.world.image_size)
            groups[f"{number}/photo{index}"] = {"rgb": torch.tensor(np.array(labelled.rgb))}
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
        "eyes": frame.eyes,
    }


def _read_frame(path: Path, group: str) -> Frame:
    stored = _RECENT.read(path, group)
    gaussians = Gaussians(*(stored[field.name] for field in fields(Gaussians)))
    return Frame(
        cloud=Cloud(gaussians, stored["parts"]),
        keys=stored["keys"].numpy(),
        densities=stored["densities"].numpy(),
        gripper=Pose(stored["rotation"], stored["position"]),
        grip=stored["grip"],
        eyes=stored["eyes"],
    )

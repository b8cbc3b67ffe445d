"""A camera of a rig: its images at any time, as an observation has them."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError
from maniegs.data.foreign.recording import Images
from maniegs.data.foreign.series import Series
from maniegs.data.lenses import COEFFICIENTS, Lens, coloured, undistorted
from maniegs.data.observation import View, check_view
from maniegs.demos.importing.columns import Columns
from maniegs.demos.importing.rig import CAMERA_AXES, CameraSource, ColourSource
from maniegs.geometry.depth import has_reading
from maniegs.geometry.poses import rigid_matrix

PosesAt = Callable[[Array], Array]  # [T, 4, 4] at times [T]

_PLAUSIBLE = 0.02, 20.0  # metres, for the median of an image
_BUFFER = 0.9  # what all values of a z-buffer exceed, but for things just before the lens
ALIGNING = (
    "Give the colour camera's own intrinsics and pose under the camera's key colour, or say "
    "aligned: true if you are sure that it needs none"
)


class Camera:
    def __init__(self, source: CameraSource, columns: Columns, hand: PosesAt) -> None:
        self.source, self._key, self._hand = source, f"camera '{source.name}'", hand
        self._rgb, self._depth = (columns.images(self._key, n) for n in (source.rgb, source.depth))
        if source.pose is None:
            raise InputError(f"{self._key} has no pose yet; `maniegs calibrate` finds it")
        if not self._depth.is_depth:
            raise InputError(
                f"{self._key}: {source.depth} holds 8-bit pictures, and no measured depth"
            )
        if self._rgb.is_depth:
            raise InputError(f"{self._key}: {source.rgb} holds depth, and no colours")
        if self._rgb.frame != self._depth.frame and not (source.colour or source.aligned):
            raise InputError(
                f"{self._key}: its colour is in the frame {self._rgb.frame} and its depth in "
                f"{self._depth.frame}, so they are not aligned. {ALIGNING}"
            )
        self._colour_shots, self.shots = (
            _shots(images, source.time_offset) for images in (self._rgb, self._depth)
        )
        columns.streams.update({source.rgb: self._colour_shots, source.depth: self.shots})
        self._lens = _lens(columns, f"{self._key}: ", source, source.depth)
        self._pose = columns.poses(f"{self._key}: pose", source.pose)
        if colour := source.colour:
            self._colour_lens = _lens(columns, f"{self._key}: colour.", colour, source.rgb)
            self._colour_pose = columns.poses(f"{self._key}: colour.pose", colour.pose)
        self._clipping = None
        if source.depth_buffer:
            key = f"{self._key}: depth_buffer"
            near, far = self._clipping = columns.numbers(key, source.depth_buffer, 2).values[0]
            if not 0 < near < far:
                raise InputError(f"{key} must be [near, far], with near above 0 and below far")

    def view(self, time: float) -> View:
        place, time = self.shots.nearest(np.array([time]))[0]
        depth = self._metres(self._depth.read(int(place)).squeeze())
        rgb = self._rgb.read(int(self._colour_shots.nearest(np.array([time]))[0, 0]))
        if rgb.ndim == 3:
            rgb = (np.moveaxis(rgb, 0, -1) if len(rgb) <= 4 else rgb)[..., :3]
        rows = slice(None, None, -1 if self.source.bottom_row_first else 1)
        rgb, depth = (rgb[..., ::-1] if self.source.bgr else rgb)[rows].copy(), depth[rows]
        if rgb.shape[:2] != depth.shape and not self.source.colour:
            raise InputError(
                f"{self._key}: its colour is {_size(rgb.shape)} and its depth {_size(depth.shape)}."
                " Give the colour camera's own intrinsics and pose under the camera's key colour"
            )
        lens, (pose, colour_pose) = self._lens(time, depth.shape), self._poses(np.array([time]))
        if not lens.is_pinhole or self.source.colour:
            colour_lens = self._colour_lens(time, rgb.shape) if self.source.colour else lens
            between = np.linalg.inv(colour_pose) @ pose if self.source.colour else np.eye(4)
            rgb, depth = coloured(
                undistorted(depth, lens), lens.intrinsics, rgb, colour_lens, between
            )
        view = View(
            rgb=rgb,
            depth=depth.astype(np.float32),
            intrinsics=lens.intrinsics,
            camera_to_world=pose,
        )
        check_view(self._key, view)
        return view

    def _poses(self, times: Array) -> tuple[Array, Array]:
        """Of the depth camera and of the colour camera, in the world."""
        mounts = {"world": np.eye(4), "gripper": self._hand(times)[0]}
        parts: list[tuple[str, CameraSource | ColourSource, Series]] = [
            ("depth", self.source, self._pose)
        ]
        if self.source.colour:
            place = int(self.source.mounted_on != "colour")
            parts.insert(place, ("colour", self.source.colour, self._colour_pose))
        for name, source, series in parts:
            axes = rigid_matrix(np.transpose(CAMERA_AXES[source.axes]), np.zeros(3))
            mounts[name] = mounts[source.mounted_on] @ series.poses_at(times)[0] @ axes
        return mounts["depth"], mounts.get("colour", mounts["depth"])

    def _metres(self, depth: Array) -> Array:
        name, unit = f"{self._key}: {self.source.depth}", self.source.metres
        if depth.dtype.kind == "u":  # sensors mark a missing reading with either end of the range
            depth = np.where(depth == np.iinfo(depth.dtype).max, 0, depth)
        if not len(readings := depth[has_reading(depth)]):
            return depth.astype(np.float32)
        if self._clipping is not None:
            if readings.max() > 1:
                raise InputError(
                    f"{name} goes up to {readings.max():.3g}, so it is no depth_buffer"
                )
            (near, far), depth = self._clipping, depth.astype(float)
            depth = np.where((depth > 0) & (depth < 1), near / (1 - depth * (1 - near / far)), 0)
        elif self.source.depth_buffer is None and _is_buffer(readings, self._depth):
            raise InputError(
                f"{name} goes from {readings.min():.3f} to {readings.max():.3f}, like a renderer's "
                "z-buffer. Give depth_buffer: [near, far], which in MuJoCo are vis.map.znear and "
                "zfar times stat.extent; or depth_buffer: false if these are distances"
            )
        if self._depth.assumed_unit and unit != 1:  # m takes the decoded values as they are
            unit /= self._depth.assumed_unit
        depth = depth.astype(np.float32) * np.float32(unit)
        known = depth[has_reading(depth)]
        if len(known) and not _PLAUSIBLE[0] < (median := np.median(known)) < _PLAUSIBLE[1]:
            raise InputError(
                f"{name} has a median of {median:.3g} m with depth_unit: {self.source.depth_unit}"
            )
        return depth


def _is_buffer(readings: Array, images: Images) -> bool:
    return bool(readings.max() <= 1 and (readings.min() > _BUFFER or "depth_buffer" in images.told))


def _shots(images: Images, offset: float) -> Series:
    """Each image's place and time."""
    times = images.times + offset
    return Series(np.column_stack([np.arange(len(times)), times]), times).in_order()


def _lens(
    columns: Columns, key: str, source: CameraSource | ColourSource, images: str
) -> Callable[[float, tuple[int, ...]], Lens]:
    """Gives the lens at a time, for an image of a shape."""
    stated = columns.recording.calibrations.get(str(source.intrinsics))
    matrices = None if stated else columns.numbers(f"{key}intrinsics", source.intrinsics, 4, 9)
    given = source.distortion is not None and columns.numbers(
        f"{key}distortion", source.distortion, *COEFFICIENTS[source.lens]
    )

    def at(time: float, shape: tuple[int, ...]) -> Lens:
        if matrices:
            lens = Lens(_matrix(key, matrices.nearest(np.array([time]))[0]), model=source.lens)
        elif stated:
            lens = stated.rectified if "rect" in images else stated.raw
        if lens.size not in (None, shape[:2]):
            raise InputError(
                f"{key}intrinsics are for images of {_size(lens.size or ())}, but those of "
                f"{images} are {_size(shape)}"
            )
        if not given:
            return lens
        return replace(lens, distortion=given.nearest(np.array([time]))[0], model=source.lens)

    return at


def _matrix(key: str, values: Array) -> Array:
    fx, fy, cx, cy = values if len(values) == 4 else values[[0, 4, 2, 5]]
    if min(fx, fy) <= 0:
        raise InputError(
            f"{key}intrinsics have the focal lengths {fx:g} and {fy:g}; both must be positive"
        )
    return (
        np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])
        if len(values) == 4
        else values.reshape(3, 3)
    )


def _size(shape: tuple[int, ...]) -> str:
    return "x".join(map(str, shape[1::-1]))

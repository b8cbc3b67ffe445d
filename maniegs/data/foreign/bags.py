"""ROS 1 and ROS 2 bags, read without ROS. Each is one episode."""

import re
import weakref
from array import array
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError, reading
from maniegs.data.foreign.recording import MOST_NUMBERS, Calibration, Images, Recording
from maniegs.data.foreign.ros_images import calibration_of, decode_image, depth_unit
from maniegs.data.foreign.series import Series

_FAULTS = (Exception,)  # of SQLite, MCAP, two decompressors and the messages' parser
_NO_STATE = (
    "PointCloud|LaserScan|Marker|OccupancyGrid|/Log$|Diagnostic|ParameterEvent|PlanningScene"
)
_VECTORS = [list("xyz"), list("xyzw")]


def read_bag(path: Path) -> Recording:
    """It passes over every message once, and keeps no image."""
    with reading(path, "the bag", *_FAULTS):
        bag = _Bag(path)
        wanted = [c for c in bag.reader.connections if not re.search(_NO_STATE, c.msgtype)]
        for each in [each for each in wanted if each.msgtype not in bag.reader.typestore.types]:
            bag.unusable[each.topic] = f"the bag does not define {each.msgtype}, of {each.topic}"
            wanted.remove(each)
        for connection, logged, content in bag.reader.messages(wanted) if wanted else ():
            message = bag.reader.deserialize(content, connection.msgtype)
            bag.add(connection.topic, connection.msgtype.rpartition("/")[2], logged, message)
    return Recording(
        source=str(path),
        numbers={name: rows.series() for name, rows in bag.numbers.items()},
        images={topic: bag.images(topic) for topic in bag.shots},
        instruction=", then ".join(bag.sentences),
        in_seconds=True,
        unusable=bag.unusable,
        calibrations=bag.calibrations,
        transforms={
            child: (bag.parents[child], rows.series()) for child, rows in bag.poses.items()
        },
    )


class _Rows:
    def __init__(self) -> None:
        self.times, self.values, self.labels = array("d"), array("d"), list[str]()

    def add(self, seconds: float, values: Any) -> None:
        if len(values) * len(self.times) == len(self.values):  # a list may change its length
            self.times.append(seconds)
            self.values.extend(values)

    def series(self) -> Series:
        values = np.frombuffer(self.values).reshape(len(self.times), -1)
        if np.isnan(self.times[-1]):  # a static transform
            return Series(values[-1:])
        return Series(values, np.frombuffer(self.times), self.labels)


class _Bag:
    def __init__(self, path: Path) -> None:
        self.path = path
        # Before Iron, a ROS 2 bag did not define its messages.
        self.reader = AnyReader([path], default_typestore=get_typestore(Stores.ROS2_HUMBLE))
        self.reader.open()
        weakref.finalize(self, self.reader.close)
        self.numbers, self.poses = defaultdict[str, _Rows](_Rows), defaultdict[str, _Rows](_Rows)
        self.shots = defaultdict[str, list[tuple[float, int]]](list)  # when taken, and when logged
        self.calibrations: dict[str, Calibration] = {}
        self.depth_units: dict[str, tuple[bool, str | None]] = {}
        self.frames, self.parents, self.unusable = (
            dict[str, str](),
            dict[str, str](),
            dict[str, str](),
        )
        self.sentences: dict[str, None] = {}

    def add(self, topic: str, kind: str, logged: int, message: Any) -> None:
        seconds = _stamp(message, logged)
        if kind in ("Image", "CompressedImage", "CameraInfo"):
            self.frames[topic] = message.header.frame_id.lstrip("/")
        if kind in ("Image", "CompressedImage"):
            self.shots[topic].append((seconds, logged))
            self.depth_units[topic] = depth_unit(message)
        elif kind == "CameraInfo":
            try:
                self.calibrations[topic] = calibration_of(topic, message)
            except InputError as failure:
                self.unusable[topic] = str(failure)
        elif kind.lower() == "tfmessage":
            for each in message.transforms:
                child, parts = each.child_frame_id.lstrip("/"), _numbers("", each.transform)
                self.parents[child] = each.header.frame_id.lstrip("/")
                seconds = np.nan if topic.endswith("tf_static") else _stamp(each, logged)
                self.poses[child].add(seconds, [value for _, part, _ in parts for value in part])
        elif kind == "JointState":  # by name, as its publishers differ in their joints and order
            for joint, position in zip(message.name, message.position, strict=False):
                self.numbers[f"{topic}/{joint}"].add(seconds, [position])
        elif kind == "String":
            if re.search("instruction|prompt", topic):
                self.sentences[message.data] = None
        else:
            for name, values, labels in _numbers(topic, message):
                self.numbers[name].add(seconds, values)
                self.numbers[name].labels = labels

    def images(self, topic: str) -> Images:
        times = np.array([seconds for seconds, _ in self.shots[topic]])
        is_depth, unit = self.depth_units[topic]
        told = self._told(topic) | {"depth_unit": unit} if is_depth else {}
        return Images(partial(self._read, topic), times, is_depth, None, self.frames[topic], told)

    def _read(self, topic: str, place: int) -> Array:
        (seconds, logged), source = self.shots[topic][place], f"{self.path}, {topic}"
        with reading(source, f"image {place}", *_FAULTS):
            own = [each for each in self.reader.connections if each.topic == topic]
            messages = [
                self.reader.deserialize(content, connection.msgtype)
                for connection, _, content in self.reader.messages(own, logged, logged + 1)
            ]
            return decode_image(
                source, min(messages, key=lambda m: abs(_stamp(m, logged) - seconds))
            )

    def _told(self, depth: str) -> dict[str, Any]:
        """What the frames of the topics say about a depth camera."""

        def beside(topic: str, others: Any) -> str | None:
            """The one whose name has the most in common with it."""
            shared = {
                other: len({*PurePosixPath(topic).parents} & {*PurePosixPath(other).parents})
                for other in others
            }
            best = [other for other in shared if shared[other] == max(shared.values())]
            return best[0] if len(best) == 1 else None

        def in_frame(topic: str, others: Any) -> list[str]:
            return [other for other in others if self.frames[other] == self.frames[topic]]

        colours = [topic for topic, (is_depth, _) in self.depth_units.items() if not is_depth]
        colours = [topic for topic in colours if not re.search("infra|/ir/", topic)]
        rgb, frame = beside(depth, in_frame(depth, colours) or colours), self.frames[depth]
        told: dict[str, Any] = {
            "rgb": rgb,
            "intrinsics": beside(depth, in_frame(depth, self.calibrations)),
        }
        if frame in self.parents:
            told |= {"mounted_on": "world", "axes": "opencv" if "optical" in frame else None}
            told |= {"pose/values": [None, frame], "pose/format": "tf"}
        if rgb and self.frames[rgb] != frame:
            told["colour/intrinsics"] = beside(rgb, in_frame(rgb, self.calibrations))
            is_known = self.frames[rgb] in self.parents
            told["colour/pose/values"] = [frame, self.frames[rgb]] if is_known else None
            told["colour/pose/format"] = "tf" if is_known else None
        return told


def _stamp(message: Any, logged: int) -> float:
    """When it was measured or, if it does not say, when it was logged."""
    stamp = getattr(getattr(message, "header", None), "stamp", None)
    return (stamp and stamp.sec + stamp.nanosec / 1e9) or logged / 1e9


def _numbers(name: str, value: Any) -> Iterator[tuple[str, list[float], list[str]]]:
    """Each field of numbers within a message: its path, its values and their labels."""
    if is_dataclass(value):
        names = [field.name for field in fields(value) if re.match("(?!header$)[a-z]", field.name)]
        if names in _VECTORS:
            yield name, [getattr(value, axis) for axis in names], names
        else:
            for inner in names:
                yield from _numbers(f"{name}/{inner}", getattr(value, inner))
    elif isinstance(value, int | float | np.ndarray) and 0 < np.size(value) <= MOST_NUMBERS:
        yield name, np.ravel(value).tolist(), []

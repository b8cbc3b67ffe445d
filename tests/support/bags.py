"""Writes a recording as a ROS bag, with rosbags' own writers."""

from io import BytesIO

import numpy as np
from PIL import Image
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from scipy.spatial.transform import Rotation

from maniegs.data.rlbench.state import BASE_POSE

START, LATENCY = 1_700_000_000, 0.06  # seconds; an image is logged so long after it was taken
OPTICAL = "camera_color_optical_frame"


class Bag:
    """`kind` is bag, sqlite3 or mcap."""

    def __init__(self, kind):
        self.kind, self.is_old, self.messages = kind, kind == "bag", []
        self.store = get_typestore(Stores.ROS1_NOETIC if self.is_old else Stores.ROS2_JAZZY)
        if self.is_old:
            definition = "geometry_msgs/TransformStamped[] transforms"
            self.store.register(get_types_from_msg(definition, "tf2_msgs/msg/TFMessage"))

    def make(self, name, *values):
        return self.store.types[name.replace("/", "/msg/")](*values)

    def header(self, seconds, frame):
        stamp = self.make(
            "builtin_interfaces/Time", *divmod(round(seconds * 1e9) + START * 10**9, 10**9)
        )
        return self.make("std_msgs/Header", *[0] * self.is_old, stamp, frame)

    def add(self, topic, seconds, name, *values):
        self.messages.append(
            (START * 10**9 + round(seconds * 1e9), topic, self.make(name, *values))
        )

    def add_transform(self, topic, seconds, parent, child, pose):
        parts = (
            self.make("geometry_msgs/Vector3", *pose[:3]),
            self.make("geometry_msgs/Quaternion", *pose[3:]),
        )
        transform = self.make("geometry_msgs/Transform", *parts)
        stamped = self.make(
            "geometry_msgs/TransformStamped", self.header(seconds, parent), child, transform
        )
        self.add(topic, seconds, "tf2_msgs/TFMessage", [stamped])

    def add_image(self, topic, seconds, frame, image, encoding):
        header = self.header(seconds, frame)
        if ";" in encoding:
            Image.fromarray(image).save(file := BytesIO(), "png")
            content = np.frombuffer(bytes(12 * ("Depth" in encoding)) + file.getvalue(), np.uint8)
            self.add(
                topic, seconds + LATENCY, "sensor_msgs/CompressedImage", header, encoding, content
            )
            return
        rows = np.ascontiguousarray(image[..., ::-1] if "bgr" in encoding else image)
        rows = np.pad(rows.reshape(len(image), -1).view(np.uint8), [(0, 0), (0, 4)])
        values = *image.shape[:2], encoding, 0, rows.shape[1], rows.ravel()
        self.add(topic, seconds + LATENCY, "sensor_msgs/Image", header, *values)

    def add_calibration(self, topic, frame, shape, intrinsics):
        projection = np.column_stack([intrinsics, np.zeros(3)]).ravel()
        matrices = np.zeros(5), intrinsics.ravel(), np.eye(3).ravel(), projection
        whole = self.make("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
        values = self.header(0, frame), *shape, "plumb_bob", *matrices, 0, 0, whole
        self.add(topic, 0, "sensor_msgs/CameraInfo", *values)

    def write(self, folder):
        folder.mkdir(exist_ok=True)
        if self.is_old:
            writer, serialise = rosbag1.Writer(folder / "take.bag"), self.store.serialize_ros1
        else:
            plugin = rosbag2.StoragePlugin[self.kind.upper()]
            writer = rosbag2.Writer(folder / "take", version=9, storage_plugin=plugin)
            serialise = self.store.serialize_cdr
        with writer:
            connections = {}
            for logged, topic, message in sorted(self.messages, key=lambda each: each[0]):
                name = message.__msgtype__
                if topic not in connections:
                    connections[topic] = writer.add_connection(topic, name, typestore=self.store)
                writer.write(connections[topic], logged, serialise(message, name))
        return folder


def bag_of(log, kind, encodings=("bgr8", "16UC1"), depth_frame=OPTICAL):
    """The camera runs at 10 Hz and the arm at 50. The gripper is another publisher of joints."""
    bag, state, camera = Bag(kind), log["state"].astype(float), log["camera_to_world"]
    shots = np.arange(len(state)) / 10
    eye = np.append(camera[:3, 3], Rotation.from_matrix(camera[:3, :3]).as_quat())
    bag.add_transform("/tf_static", 0, "world", OPTICAL, eye)
    bag.add_transform("/tf_static", 0, "world", "base_link", BASE_POSE)
    bag.add("/instruction", 0, "std_msgs/String", str(log["instruction"]))
    if depth_frame != OPTICAL:
        bag.add_transform("/tf_static", 0, OPTICAL, depth_frame, [0, 0, 0, 0, 0, 0, 1])
    depths = log["depth_mm"] / np.float32(1000) if "32FC1" in encodings[1] else log["depth_mm"]
    for topic, frame, images, encoding in zip(
        ("/camera/color", "/camera/depth"),
        (OPTICAL, depth_frame),
        (log["rgb"], depths),
        encodings,
        strict=True,
    ):
        bag.add_calibration(f"{topic}/camera_info", frame, images.shape[1:3], log["intrinsics"])
        for seconds, image in zip(shots, images, strict=True):
            bag.add_image(f"{topic}/image_raw", seconds, frame, image, encoding)
    for seconds in np.arange(5 * len(state)) / 50:
        now = np.array([np.interp(seconds, shots, column) for column in state.T])
        bag.add_transform(
            "/tf", seconds, "base_link", "tool0", [*now[:3] - BASE_POSE[:3], *now[3:7]]
        )
        parts = (
            bag.make("geometry_msgs/Point", *now[:3]),
            bag.make("geometry_msgs/Quaternion", *now[3:7]),
        )
        pose, header = bag.make("geometry_msgs/Pose", *parts), bag.header(seconds, "world")
        bag.add("/tcp_pose", seconds, "geometry_msgs/PoseStamped", header, pose)
        for names, values in (
            (["finger_joint"], now[7:]),
            (["elbow", "pan"], np.array([1, seconds])),
        ):
            bag.add(
                "/joint_states",
                seconds,
                "sensor_msgs/JointState",
                header,
                names,
                values,
                now[:0],
                now[:0],
            )
    return bag

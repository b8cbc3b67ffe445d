"""The variants, and what each is compared with."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Row:
    title: str
    preset: str | None  # in configs/ablations; None for the shipped weights
    beside: str | None = "full"
    pretrained: bool = False  # it starts from the weights of the `dynamics` run


RLBENCH = {
    "network": Row("The default network", "network", beside=None),
    "untied": Row("With its symmetry broken", "untied", beside="network"),
    "vectors": Row("With vector channels alone", "vectors", beside="network"),
    "auxiliary": Row("With the paper's world model", "auxiliary", beside="network"),
    "no-assumptions": Row("With no assumptions", "no-assumptions", beside="network"),
    "full": Row("The agent for five cameras", "full", beside=None),
    "no-world": Row("Without the auxiliary losses", "no-world"),
    "current-view": Row("With the current view alone", "current-view"),
    "plain": Row("Without equivariance", "plain"),
    "discrete": Row("With the discrete head", "discrete"),
    "sh0": Row("SH degree 0", "sh0"),
    "one-view": Row("Trained on one camera's input", "one-view"),
    "few": Row("5 demos a task", "few"),
    "few-plain": Row("5 demos, without equivariance", "few-plain", beside="few"),
    "strong-world": Row("World losses five times as heavy", "strong-world"),
    "pretrained": Row("Encoder pretrained on the auxiliary losses", "full", pretrained=True),
    "shipped": Row("The shipped policy", None, beside=None),
}

DYNAMICS = {"dynamics": "Equivariant", "dynamics-mlp": "MLP"}

TABLETOP = ("full", "plain", "one-view")  # presets

DISTURBANCES: dict[str, tuple[str, dict[str, Any]]] = {
    "none": ("Undisturbed", {}),
    "turned": ("Scene turned by 90°", {"scene_yaw": 90}),
    "turned-back": ("Scene turned by -90°", {"scene_yaw": -90}),
    # Together, these move the front camera by 20 cm and turn it by 20°.
    "camera": ("Camera moved by 20 cm and 20°", {"camera_orbit": 10, "camera_roll": -13.5}),
    "noise": ("Depth noise and holes", {"depth_noise": 1}),
}

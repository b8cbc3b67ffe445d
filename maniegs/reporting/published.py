"""Published figures, in percent, and ManiGaussian's groups of its ten tasks."""

from dataclasses import dataclass

from maniegs.reporting.rlbench_61 import RATES

TASKS = (
    "close_jar",
    "open_drawer",
    "sweep_to_dustpan_of_size",
    "meat_off_grill",
    "turn_tap",
    "slide_block_to_color_target",
    "put_item_in_drawer",
    "reach_and_drag",
    "push_buttons",
    "stack_blocks",
)
GROUPS = {
    "Planning": ("push_buttons", "meat_off_grill"),
    "Long": ("stack_blocks", "put_item_in_drawer"),
    "Tools": ("slide_block_to_color_target", "reach_and_drag", "sweep_to_dustpan_of_size"),
    "Motion": ("turn_tap",),
    "Screw": ("close_jar",),
    "Occlusion": ("open_drawer",),
}
_OUR_INPUTS = (
    "A ManiEGS policy is also given the arm's joints and the poses of its gripper and base, "
    "which ManiGaussian's is not."
)


@dataclass(frozen=True)
class Source:
    title: str
    tasks: tuple[str, ...]  # those with a figure of their own
    rates: dict[str, tuple[float, ...]]  # of each method, in those tasks
    conditions: str
    further_tasks: tuple[str, ...] = ()  # that count in `means`
    means: dict[str, float] | None = None
    simulator: str = "rlbench"
    protocol: str | None = None  # a key that must be set in a run's
    task_count: int = 0  # of `means`, if these are all of the simulator's tasks and none is named


PAPER = Source(
    "published results",
    TASKS,
    {
        "PerAct": (18.7, 54.7, 0.0, 40.0, 38.7, 18.7, 2.7, 5.3, 18.7, 6.7),
        "PerAct, 4 cameras": (21.3, 44.0, 0.0, 65.3, 46.7, 16.0, 6.7, 12.0, 9.3, 5.3),
        "GNFactor": (25.3, 76.0, 28.0, 57.3, 50.7, 20.0, 0.0, 37.3, 18.7, 4.0),
        "ManiGaussian": (28.0, 76.0, 64.0, 60.0, 56.0, 24.0, 16.0, 92.0, 20.0, 12.0),
        "E3DGS": (16.0, 88.0, 80.0, 72.0, 60.0, 24.0, 36.0, 92.0, 32.0, 4.0),
    },
    "Published rows are from table 3 of the E3DGS paper. They ran on the stock CoppeliaSim, in "
    "their own scenes and with no departure from the protocol: another build is not the same test. "
    + _OUR_INPUTS,
)
RLBENCH_18 = Source(
    "published results on RLBench-18",
    (
        "insert_onto_square_peg",
        "place_cups",
        "place_wine_at_rack_location",
        "put_money_in_safe",
        "light_bulb_in",
        "place_shape_in_shape_sorter",
        "stack_cups",
    ),
    {
        "PerAct": (5.6, 2.4, 44.8, 84.0, 17.6, 16.8, 2.4),
        "3D Diffuser Actor": (65.6, 24.0, 93.6, 97.6, 82.4, 44.0, 47.2),
        "RVT-2": (40.0, 38.0, 95.0, 96.0, 88.0, 35.0, 69.0),
        "SAM2Act": (84.0, 47.0, 93.0, 98.0, 89.0, 64.0, 78.0),
        "BridgeVLA++": (99.2, 76.8, 95.2, 92.8, 95.2, 72.0, 98.4),
    },
    "Published rows are from the BridgeVLA++ project page (arXiv 2608.05042). Those policies "
    "learned from 100 demos a task, on GPUs, and ran on the stock CoppeliaSim in their own scenes: "
    "fewer demos, another build or the release fix make another test. The mean of 15 is computed "
    "from that page, without meat_off_grill, turn_tap and put_groceries_in_cupboard.",
    further_tasks=tuple(task for task in TASKS if task not in ("meat_off_grill", "turn_tap")),
    means={
        "PerAct": 46.9,
        "3D Diffuser Actor": 79.0,
        "RVT-2": 80.1,
        "SAM2Act": 86.3,
        "BridgeVLA++": 93.7,
    },
)
RLBENCH_61 = Source(
    "published results on RLBench-61",
    tuple(RATES),
    {"3D FlowMatch Actor": tuple(RATES.values())},
    "The published row is from arXiv 2508.11002, for the first variation of each task. That policy "
    "learned each task from 100 demos on a GPU, saw the front and wrist cameras at 256 pixels, and "
    "ran on the stock CoppeliaSim, with a second try at a missed pose and no collision checks. On "
    "all 74 tasks it has 90.3, Act3D 83 and Hiveformer 65.",
    protocol="first_variation",
)
METAWORLD = Source(
    "published results on Meta-World",
    (),
    {},
    "Published rows follow DP3's protocol, with ten demos and one policy for each task. They "
    "are of version 2 of the tasks, count success at any step, and are the mean of the five "
    "checkpoints that test best. ManiEGS runs version 3, and tests one checkpoint.",
    means={"Diffusion Policy": 57.4, "DP3": 73.2, "FreqPolicy": 78.8},
    simulator="metaworld",
    task_count=50,
)
SOURCES = {  # by their keys in a report
    "published": PAPER,
    "published_rlbench_18": RLBENCH_18,
    "published_rlbench_61": RLBENCH_61,
    "published_metaworld": METAWORLD,
}

"""The tabletop's tasks, one to a file: ManiGaussian's ten, two that need a path, and one with modes."""

from envs.tabletop.task import Task
from envs.tabletop.tasks.close_jar import CloseJar
from envs.tabletop.tasks.meat_off_grill import MeatOffGrill
from envs.tabletop.tasks.open_drawer import OpenDrawer
from envs.tabletop.tasks.open_gate import OpenGate
from envs.tabletop.tasks.push_buttons import PushButtons
from envs.tabletop.tasks.put_item_in_drawer import PutItemInDrawer
from envs.tabletop.tasks.reach_and_drag import ReachAndDrag
from envs.tabletop.tasks.slide_block_to_color_target import SlideBlockToColorTarget
from envs.tabletop.tasks.square_nut import SquareNut
from envs.tabletop.tasks.stack_blocks import StackBlocks
from envs.tabletop.tasks.sweep_to_dustpan_of_size import SweepToDustpanOfSize
from envs.tabletop.tasks.turn_tap import TurnTap
from envs.tabletop.tasks.wipe_board import WipeBoard

TASKS: dict[str, type[Task]] = {
    "close_jar": CloseJar,
    "open_drawer": OpenDrawer,
    "sweep_to_dustpan_of_size": SweepToDustpanOfSize,
    "meat_off_grill": MeatOffGrill,
    "turn_tap": TurnTap,
    "slide_block_to_color_target": SlideBlockToColorTarget,
    "put_item_in_drawer": PutItemInDrawer,
    "reach_and_drag": ReachAndDrag,
    "push_buttons": PushButtons,
    "stack_blocks": StackBlocks,
    "open_gate": OpenGate,
    "wipe_board": WipeBoard,
    "square_nut": SquareNut,
}
PAPER_TASKS = tuple(TASKS)[:10]  # the others run only when they are named
BASIC_TASKS = ("close_jar", "open_drawer", "push_buttons")  # learnt in minutes: those of `demo`

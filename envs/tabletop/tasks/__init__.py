"""The tabletop's tasks, one to a file."""

from envs.tabletop.task import Task
from envs.tabletop.tasks.close_jar import CloseJar
from envs.tabletop.tasks.open_drawer import OpenDrawer
from envs.tabletop.tasks.push_buttons import PushButtons

TASKS: dict[str, type[Task]] = {
    "close_jar": CloseJar,
    "open_drawer": OpenDrawer,
    "push_buttons": PushButtons,
}

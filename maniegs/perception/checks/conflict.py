"""What a check finds."""

from typing import NamedTuple


class Conflict(NamedTuple):
    text: str
    cure: str  # for when no known mistake explains it
    is_fault: bool = True  # an action would be wrong
    slight: bool = False  # a mistake that removes it may do so by chance, and so proves nothing
    excusable: bool = False  # it is no fault if another camera sees the table in its place
    table_height: float | None = None  # where the table is, if the robot shows that it has moved


# By what was checked. None stands for agreement, and what cannot be judged has no entry.
Verdicts = dict[str, Conflict | None]

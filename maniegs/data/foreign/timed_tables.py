"""Which episode each row of a table belongs to, and when it was taken."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError
from maniegs.data.foreign.recording import plain
from maniegs.data.foreign.stamps import read_stamps, to_seconds
from maniegs.data.foreign.tables import Table

_EPISODE = r"(episode|demo|take|trial|traj(ectory)?)(_?(index|idx|id|no\.?|nr\.?|num(ber)?|#))?"
_UNIT = r"(_?[(\[]?([munμ]?s(ecs?)?|seconds)[)\]]?)?"
_TIME = r"(.*header[./])?[%_]*(t|ts|time|(time_?)?stamp|(unix|ros|sim|elapsed)_?time)" + _UNIT
_SECONDS, _NANOSECONDS = r"(.*stamp[._/])?secs?", r"(.*stamp[._/])?n(ano)?secs?"
_COUNTER = r"(frame|(time_?)?step)(_?(index|idx|num(ber)?))?"
_DISTINCT = 0.4  # of the rows must have times of their own, even if each is doubled
_LATE = 3  # usual steps, by which a row may have been written out of turn


@dataclass(frozen=True, eq=False)
class TimedTable:
    table: Table
    episodes: dict[str, Array]  # their rows, oldest first
    times: Array  # of each row
    in_seconds: bool  # or else they count frames
    places: Array  # of each row, among all in the order in which they were taken
    distinct_places: Array  # the same, if a doubled row counts once

    def rows_of(self, episode: str) -> Array:
        if len(self.episodes) == 1:
            return next(iter(self.episodes.values()))
        if episode not in self.episodes:
            raise InputError(f"{self.table.path}: has no rows of episode {episode}")
        return self.episodes[episode]


def timed_table(table: Table, time: str | None) -> TimedTable:
    count, episodes, label = len(table.lines), defaultdict(list), ""
    column = table.column(_EPISODE)
    for row, cell in enumerate(table.cells[column].tolist() if column else [""] * count):
        episodes[label := cell or label].append(row)  # a spreadsheet may name it only once

    def tells_rows_apart(stamps: Array) -> bool:
        return sum(len(np.unique(stamps[rows])) for rows in episodes.values()) >= _DISTINCT * count

    name, stamps, in_seconds = next(c for c in _clocks(table, time) if tells_rows_apart(c[1]))
    is_reversed = np.sign(np.nan_to_num(np.diff(stamps))).sum() < 0
    ordered = {}
    for label, rows in reversed(episodes.items()) if is_reversed else episodes.items():
        written = np.array(rows[::-1] if is_reversed else rows)
        _check_rising(table, name, stamps, written)
        ordered[label] = written[np.argsort(stamps[written], kind="stable")]

    order = np.concatenate(list(ordered.values()))
    places, distinct = np.zeros((2, count), int)
    places[order] = np.arange(count)
    distinct[order] = np.append(0, np.cumsum(np.diff(stamps[order]) != 0))
    return TimedTable(table, ordered, stamps, in_seconds, places, distinct)


def _clocks(table: Table, time: str | None) -> list[tuple[str, Array, bool]]:
    """Each way to tell the rows' times, the best first: its name, the times, and if in seconds."""
    rows, found = np.arange(len(table.lines)), []
    whole, part = table.column(_SECONDS), table.column(_NANOSECONDS)
    named = time if time in table.cells else None
    try:
        if whole and part and not named:
            found += [(whole, table.numbers(whole, rows) + table.numbers(part, rows) / 1e9, True)]
        for name in filter(None, [named or table.column(_TIME), table.column(_COUNTER)]):
            stamps = read_stamps(table.cells[name].tolist())
            if np.isnan(stamps).any():
                if name != named and not table.holds_numbers(name):
                    continue
                stamps = table.numbers(name, rows)
            seconds = None if name == table.column(_COUNTER) else to_seconds(stamps, plain(name))
            found += [(name, stamps if seconds is None else seconds, seconds is not None)]
    except InputError as failure:
        raise InputError(f"{table.path}: {failure}") from failure
    return [*found, ("", rows.astype(float), False)]


def _check_rising(table: Table, name: str, stamps: Array, rows: Array) -> None:
    if len(lacking := rows[np.isnan(stamps[rows])]):
        raise InputError(f"{table.path}: {name} is empty in line {table.lines[lacking[0]]}")
    steps = np.diff(stamps[rows])
    if (steps > 0).any() and (back := steps < -_LATE * np.median(steps[steps > 0])).any():
        before, after = rows[back.argmax() :][:2]
        raise InputError(
            f"{table.path}: {name} goes back from {table.cells[name][before]} to "
            f"{table.cells[name][after]} in line {table.lines[after]}. If another demo begins "
            "there, number the demos in a column named episode; if not, mend or sort the rows"
        )

"""ManiGaussian's `eval_data.csv`: a row for each checkpoint, three columns for each task."""

import csv
import re
from contextlib import suppress
from itertools import dropwhile
from pathlib import Path

from maniegs.base.errors import InputError, reading
from maniegs.reporting.intervals import Score

_RATE, _LENGTH, _STEPS = (f"eval_envs/{name}" for name in ("return", "length", "total_transitions"))
_PROTOCOL_EPISODES = 25
_ONLY_TASK = "unnamed task"  # a run of one task drops its name from the columns

Row = dict[str, str]


def read_eval_data(path: Path) -> tuple[int, dict[str, Score], list[str]]:
    """The last checkpoint's step, its scores, and the tasks that it has no score for.

    Of several rows for that step the first counts, as in ManiGaussian's own script.
    """
    rows = _rows(path)
    line = max(rows, key=lambda line: _step(path, line, rows[line]))
    row, scores, empty = rows[line], {}, []
    for column in (name for name in row if name.startswith(_RATE)):
        suffix = column.removeprefix(_RATE)
        task = suffix.removeprefix("/") or _ONLY_TASK
        if row[column].lower() in ("", "nan"):
            empty.append(task)
            continue
        with reading(f"{path}, line {line}", column, ValueError):
            if not 0 <= (percent := _number(row[column])) <= 100:
                raise ValueError(f"{row[column]} is not from 0 to 100")
        scores[task] = Score(percent / 100, _episodes(row, suffix))
    if not scores:
        raise InputError(f"{path}, line {line}: holds no success rate")
    return _step(path, line, row), scores, empty


def is_eval_data(path: Path) -> bool:
    return _RATE.encode() in path.read_bytes().lower()


def _rows(path: Path) -> dict[int, Row]:
    """By line number. A spreadsheet may have added a title, empty rows or other separators."""
    with reading(path, "the table", ValueError, csv.Error):
        lines = list(enumerate(path.read_text(encoding="utf-8-sig").splitlines(), 1))
        lines = list(dropwhile(lambda line: _RATE not in line[1].lower(), lines))
        if not lines:
            raise InputError(f"{path}: is not ManiGaussian's table, which has columns {_RATE}/TASK")
        delimiter = max(",;\t", key=lines[0][1].count)
        table = csv.reader((text for _, text in lines), delimiter=delimiter, skipinitialspace=True)
        header, *body = ([cell.strip() for cell in cells] for cells in table)
    names, rows = [name.lower() for name in header], {}
    for (line, _), cells in zip(lines[1:], body, strict=False):
        if any(cells[len(names) :]):
            raise InputError(f"{path}, line {line}: has more cells than the header")
        if any(cells) and cells != header:
            rows[line] = dict.fromkeys(names, "") | dict(zip(names, cells, strict=False))
    if "step" not in names or not rows:
        raise InputError(f"{path}: needs a column 'step' and at least one row")
    return rows


def _step(path: Path, line: int, row: Row) -> int:
    with reading(f"{path}, line {line}", "the step", ValueError, OverflowError):
        return int(_number(re.sub(r"(?<=\d)[,.'\s](?=\d{3}\b)", "", row["step"])))


def _number(cell: str) -> float:
    return float(cell.removesuffix("%").replace(",", "."))


def _episodes(row: Row, suffix: str) -> int:
    """A task's steps over its mean length, where the columns agree on a count of episodes."""
    with suppress(KeyError, ValueError, ArithmeticError):
        running = _number(row[_STEPS + suffix])
        totals = [_number(cell) for name, cell in row.items() if name.startswith(_STEPS) and cell]
        steps = running - max((total for total in totals if total < running), default=0)
        count = steps / _number(row[_LENGTH + suffix])
        if count >= 1 and abs(count - round(count)) < 0.01:
            return round(count)
    return _PROTOCOL_EPISODES

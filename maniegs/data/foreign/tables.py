"""A table of text, as loggers write it and as spreadsheets save it."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import chain, islice
from pathlib import Path
from statistics import mode

import numpy as np
from numpy.dtypes import StringDType

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError, reading
from maniegs.data.foreign.recording import plain

_DELIMITERS = ",;\t| "
_LINES_TRIED, _ROWS_AT_ONCE = 100, 2000
_THOUSANDS = "-?[1-9][.,][0-9]{3}"
_SPELLINGS = str.maketrans("−–", "--", "'’\xa0\u202f ")
_WORDS = {"true": 1.0, "false": 0.0} | dict.fromkeys(["", "-", "na", "n/a", "none", "null"], np.nan)


@dataclass(frozen=True, eq=False)
class Table:
    path: Path
    cells: dict[str, Array]  # of text, by column
    lines: Array  # of each row in the file

    def column(self, pattern: str) -> str | None:
        """The first whose plain name matches."""
        return next((name for name in self.cells if re.fullmatch(pattern, plain(name))), None)

    def holds_numbers(self, name: str) -> bool:
        """To judge by its first cell."""
        return bool(_count_numbers([(0, [self.cells[name][0]])]))

    def numbers(self, name: str, rows: Array) -> Array:
        """NaN for an empty cell. Other text is refused."""
        cells, lines = self.cells[name][rows], self.lines[rows]
        try:
            values = cells.astype(float)
        except ValueError:
            read = [_number(cell) for cell in cells.tolist()]
            if None in read:
                cell, line = cells[read.index(None)], lines[read.index(None)]
                raise InputError(
                    f"{name} has '{cell:.40}' in line {line}, which is no number"
                ) from None
            values = np.array(read)
        # Among whole hundreds, 1.050 is more likely the next of them than a decimal.
        small = np.flatnonzero(np.abs(values) < 10)
        if (
            len(small)
            and (np.abs(values) >= 100).any()
            and not (np.delete(values, small) % 1).any()
        ):
            grouped = [row for row in small if re.fullmatch(_THOUSANDS, cells[row])]
            if len(grouped) == np.count_nonzero(values[small]) > 0:
                raise InputError(
                    f"{name} has '{cells[grouped[0]]}' in line {lines[grouped[0]]}, which may be a "
                    "decimal or thousands; save the table without separators of thousands"
                )
        return values


def read_table(path: Path) -> Table:
    """Whatever lies above the row of names is a title, and a row of units may follow it."""
    with (
        reading(path, "the table", csv.Error, UnicodeError),
        path.open(encoding="utf-8-sig", newline="") as file,
    ):
        start = list(islice(file, _LINES_TRIED))
        delimiter = max(_DELIMITERS, key=lambda each: _count_numbers(_rows(start, each)))
        line, header = _header(path, list(_rows(start, delimiter)))
        rows = _body(path, _rows(chain(start, file), delimiter), line, header)
        batches = iter(lambda: list(islice(rows, _ROWS_AT_ONCE)), [])
        parts = [np.array(batch, StringDType()) for batch in batches]
    if not parts:
        raise InputError(f"{path}: needs a row of column names, and then a row for each frame")
    lines, *columns = np.concatenate(parts).T
    cells = {name: column for name, column in zip(header, columns, strict=True) if name}
    return Table(path, cells, lines.astype(int))


def _rows(lines: Iterable[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Those that hold anything, with their lines' numbers."""
    lines = (line.lstrip(" ") for line in lines)
    for row in (reader := csv.reader(lines, delimiter=delimiter, skipinitialspace=True)):
        if any(cells := [cell.strip() for cell in row]):
            yield reader.line_num, cells


def _count_numbers(rows: Iterable[tuple[int, list[str]]]) -> int:
    values = [_number(cell) for _, row in rows for cell in row]
    return int(np.isfinite(np.array(values, float)).sum())


def _header(path: Path, rows: list[tuple[int, list[str]]]) -> tuple[int, list[str]]:
    """The first row with the most names, of those that are not wider than the rows of numbers."""

    def names(row: list[str]) -> list[str]:
        row = [row[0].removeprefix("#").strip(), *row[1:]][row[0] == "#" :]
        return row[: 1 + max((place for place, cell in enumerate(row) if cell), default=0)]

    def count(row: list[str]) -> int:
        return sum(_number(name) is None for name in names(row))

    width = mode([len(row) for _, row in rows if count(row) < sum(map(bool, row))] or [0])
    fitting = [(line, row) for line, row in rows if len(names(row)) <= width + 1]
    line, row = max(fitting, key=lambda each: count(each[1]), default=(0, [""]))
    if count(row) <= len(list(filter(None, header := names(row)))) / 2:
        raise InputError(f"{path}: needs a row of column names, and then a row for each frame")
    if twice := [name for name in header if name and header.count(name) > 1]:
        raise InputError(f"{path}: has two columns named '{twice[0]}'")
    return line, header


def _body(
    path: Path, rows: Iterator[tuple[int, list[str]]], header_line: int, header: list[str]
) -> Iterator[list[str]]:
    """Each row's line, and then its cells."""
    width, has_begun = len(header), False
    for line, row in rows:
        if line <= header_line or row[:width] == header or re.match("#( |$)", row[0]):
            continue
        if not (has_begun := has_begun or bool(_count_numbers([(line, row)]))):
            continue
        if len(row) < width or any(row[width:]):
            raise InputError(
                f"{path}: line {line} has {len(row)} cells, but line {header_line} names "
                f"{width} columns"
            )
        yield [str(line), *row[:width]]


def _number(cell: str) -> float | None:
    """With a decimal point or comma, and perhaps groups of digits. A date counts its seconds."""
    if (text := cell.lower()) in _WORDS:
        return _WORDS[text]
    if re.match(r"[0-9]{4}-[0-9]{2}-[0-9]{2}[t ]", text):
        with suppress(ValueError):
            moment = datetime.fromisoformat(cell)
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    if re.search(r"[^\s'’][\s'’]+(?![0-9]{3}(?![0-9]))", text):  # several numbers, or words
        return None
    text = text.translate(_SPELLINGS)
    if grouped := re.fullmatch(
        r"[-+]?[1-9][0-9]{0,2}([.,])[0-9]{3}(?=[.,])(\1[0-9]{3})*([.,][0-9]+)?", text
    ):
        text = text.replace(grouped[1], "")
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return None

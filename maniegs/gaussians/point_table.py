"""Points as a table: a NumPy file, or text from a scanner, a script or a spreadsheet."""

import csv
import re
from collections.abc import Iterator
from itertools import islice, zip_longest
from pathlib import Path
from typing import TextIO

import numpy as np

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError, reading
from maniegs.base.limits import check_limit
from maniegs.gaussians.ply_file import MEANS, usual_name

_SAMPLE = 1000  # rows that decide how all are read
_NUMBER = re.compile(r"[-+−]?([.,]?\d[\d\s.,']*(e[-+]?\d+)?|nan|inf)", re.IGNORECASE)
_BETWEEN = re.compile(r'[\s;,|"]+')
_AROUND_NAMES = re.compile(r"\s*[(\[].*?[)\]]|^ *(//|#)? *(\w+: +)?")
_CONTENT = re.compile(r'[\s;,|"]*[^\s;,|"#]')


def read_table(path: Path) -> Array:
    """A record for each point, with x, y and z. A column without a name is named by its place."""
    with reading(path, "the points", ValueError, EOFError, AttributeError, csv.Error):
        if path.suffix.lower() == ".npy":
            table, names = np.load(path, mmap_mode="r"), None
        else:
            table, names = _read_text(path)
        if table.ndim != 2 or table.shape[1] < 3:
            raise InputError(f"{path}: expected rows of x, y, z, not the shape {list(table.shape)}")
        check_limit(path, len(table), "splats")
        if names is None and _counts_rows(table[:, 0]):
            raise InputError(
                f"{path}: its first column seems to number the points. "
                "Remove it, or name the columns in a first line of text, as in: id x y z"
            )
        names = names or [*MEANS, *map(str, range(3, table.shape[1]))]
        return np.array(table, np.float64, order="C").view([(name, "f8") for name in names])[:, 0]


def _counts_rows(column: Array) -> bool:
    return len(column) > 1 and bool((np.diff(column) == 1).all())


def _opened(path: Path) -> TextIO:
    return path.open(encoding="utf-8-sig", errors="replace")  # only titles have accents


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    with _opened(path) as file:
        yield from enumerate(map(str.rstrip, file), 1)


def _rows(path: Path, start: int) -> Iterator[tuple[int, str]]:
    """The lines from number `start` on, without empty ones and comments."""
    return (row for row in islice(_lines(path), start - 1, None) if _CONTENT.match(row[1]))


def _read_text(path: Path) -> tuple[Array, list[str] | None]:
    """The columns of numbers, and their names if a header gives them."""
    start, header = _first_row(path)
    with _opened(path) as file:
        check_limit(
            path, sum(map(bool, map(_CONTENT.match, islice(file, start - 1, None)))), "splats"
        )
    sample = [line for _, line in islice(_rows(path, start), _SAMPLE)]
    delimiter = _delimiter(sample[0])
    cells = [_cells(line, delimiter) for line in sample]
    numeric = [place for place, cell in enumerate(cells[0]) if _NUMBER.fullmatch(cell)]
    names = _names(header := _AROUND_NAMES.sub("", header), delimiter, cells[0], numeric)
    if names is None:  # then x, y and z must come first, by the header as well
        first = [usual_name(name) for name in _BETWEEN.split(header)[:3]] if header else MEANS
        filled = [column[0] for column in zip_longest(*cells, fillvalue="") if any(column)]
        leading = sum(bool(_NUMBER.fullmatch(cell)) for cell in filled[:3]) == 3
        if not leading or (first != MEANS and len(cells[0]) > 3):
            expected = header or "x, y, z"
            raise InputError(f"{path}, line {start}: expected {expected}, not '{sample[0]:.60}'")
    numbers = [[row[place] for place in numeric if place < len(row)] for row in cells]
    _check_commas(path, numbers, separate=delimiter == "," and names is None)
    commas = any("," in number for row in numbers for number in row)
    chosen = None if len(numeric) == len(cells[0]) else numeric
    return _parsed(path, start, delimiter, commas, chosen), names


def _parsed(
    path: Path, start: int, delimiter: str | None, decimal_commas: bool, columns: list[int] | None
) -> Array:
    # Beside decimal commas, a point separates thousands, and must not pass for a decimal mark.
    marks = str.maketrans("−,.", "-.?") if decimal_commas else str.maketrans("−", "-")
    quoted = decimal_commas and delimiter == ","
    number, line = start, ""

    def lines() -> Iterator[str]:
        nonlocal number, line
        for number, line in _rows(path, start):  # noqa: B007 (the message below names it)
            yield (";".join(_cells(line, ",")) if quoted else line.rstrip(";,|")).translate(marks)

    try:
        between = ";" if quoted else delimiter
        return np.loadtxt(lines(), delimiter=between, quotechar='"', usecols=columns, ndmin=2)
    except ValueError:
        raise InputError(
            f"{path}, line {number}: every row needs the same count of numbers, with one kind of "
            f"decimal mark and no separators of thousands, not '{line:.80}'"
        ) from None


def _first_row(path: Path) -> tuple[int, str]:
    """Its line's number, and the line above it that names x, y and z, if any."""
    header = ""
    for number, line in islice(_lines(path), _SAMPLE):
        if "\0" in line:
            break
        words = [word for word in _BETWEEN.split(line) if word]
        numbers = [bool(_NUMBER.fullmatch(word)) for word in words]
        whole = sum(numbers) >= 3 and (numbers[0] or header)
        damaged = sum(numbers) >= max(2, len(words) - 1) and line.count(".") >= 2  # is no title
        if (whole or damaged) and _CONTENT.match(line):
            return number, header
        if set(MEANS) <= set(map(usual_name, _BETWEEN.split(_AROUND_NAMES.sub("", line)))):
            header = line
    raise InputError(f"{path}: is neither a .ply, a .npy, nor UTF-8 text with rows of x, y, z")


def _delimiter(row: str) -> str | None:
    """None stands for white space. A comma is the last choice, as it may be a decimal mark."""
    if marks := [mark for mark in ";|" if mark in row]:
        return marks[0]
    if re.search(r'\s,|,\s|",|,"', row):
        return ","
    if row.strip().count("\t") >= 2:
        return "\t"
    return "," if "," in row and (len(row.split()) < 3 or re.search(r",\S*,", row)) else None


def _cells(line: str, delimiter: str | None) -> list[str]:
    if delimiter is None:
        return [cell.strip('"') for cell in line.split()]
    (cells,) = csv.reader([line.rstrip(";,|")], delimiter=delimiter, skipinitialspace=True)
    return [cell.strip() for cell in cells]


def _names(
    header: str, delimiter: str | None, row: list[str], numeric: list[int]
) -> list[str] | None:
    """Of the columns of numbers, if the header names every column and x, y and z among those."""
    given, names = _cells(header, delimiter), []
    fits = len(given) >= len(row) if delimiter else len(given) == len(row)  # cells may be empty
    for place in numeric if fits else ():
        name = usual_name(given[place])
        names.append(name if name and name not in names else f"column {place}")
    return names if set(MEANS) <= set(names) else None


def _check_commas(path: Path, rows: list[list[str]], separate: bool) -> None:
    """Refuse commas that can mean two things. They may `separate` columns that have no names."""
    numbers = [number for row in rows for number in row]
    marked = [number for number in numbers if re.search("[.,e]", number, re.IGNORECASE)]
    if separate and not marked and max(map(len, rows)) >= 6:
        raise InputError(
            f"{path}: its commas may be decimal marks as well as separators. Save it with "
            "semicolons between the columns, or name every column in a first line"
        )
    # A fixed three decimals would stand on every coordinate, and thousands only on large ones.
    grouped = all(re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", number) for number in marked)
    if marked and grouped and any(sum("," in number for number in row) < 3 for row in rows):
        raise InputError(
            f"{path}: the comma in {marked[0]} may mark decimals or thousands; "
            "save the numbers with decimal points"
        )

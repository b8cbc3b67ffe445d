"""A report for a terminal, a Markdown file and a spreadsheet. Names stay text in each."""

import csv
import re
from collections.abc import Iterator
from io import StringIO

from maniegs.base.tables import format_table
from maniegs.reporting.published import SOURCES
from maniegs.reporting.sections import Figures, sections

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
# An underscore within a word, as in a task's name, is no markup.
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$#@]|:(?=\S)|(?<![^\W_])_|_(?![^\W_])")
_FORMULA = re.compile(r"^(?=\s*[=+\-@])")
_COLUMNS = ("run", "simulator", "kind", "name", "rate", "low", "high", "sd", "episodes", "remark")


def terminal(report: Figures) -> str:
    blocks = []
    for section in sections(report):
        header, *rows = ([*map(_plain, row)] for row in (section.header, *section.rows))
        remarks = map(_plain, section.remarks)
        table = format_table(header, rows, section.left)
        blocks.append("\n".join([section.title, table, *remarks]))
    return "\n\n".join(blocks)


def markdown(report: Figures) -> str:
    blocks = [f"**Note:** {_unmarked(note)}" for note in report["notes"]]
    for section in sections(report):
        header, *rows = ([*map(_unmarked, row)] for row in (section.header, *section.rows))
        rule = ["---" if column < section.left else "---:" for column in range(len(header))]
        table = "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
        blocks += [f"### {section.title}", table, *map(_unmarked, section.remarks)]
    return "\n\n".join(blocks)


def spreadsheet(report: Figures) -> str:
    """One figure a row; `kind` says what it is."""
    output = StringIO()
    writer = csv.DictWriter(output, _COLUMNS, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    for row in _rows(report):
        writer.writerow({key: _no_formula(cell) for key, cell in row.items()})
    return output.getvalue().removesuffix("\n")


def _rows(report: Figures) -> Iterator[Figures]:
    for run in report["runs"]:
        of_run = {"run": run["name"], "simulator": run["simulator"]}
        for name, task in run["tasks"].items():
            yield of_run | _row("task", name, task, "rate", episodes=task["episodes"])
        for name, group in run["groups"].items():
            lacks = group["missing"] and f"lacks {', '.join(group['missing'])}"
            yield of_run | _row("group", name, group, "mean", remark=lacks or "")
        total = sum(task["episodes"] for task in run["tasks"].values())
        remark = ", ".join(run["departures"])
        yield of_run | _row("mean", "mean", run, "mean", episodes=total, remark=remark)
        for end, count in run["ends"].items():
            yield of_run | {"kind": "ending", "name": end, "episodes": count}
        for kind, count in (run["causes"] or {}).get("counts", {}).items():
            yield of_run | {"kind": "cause", "name": kind, "episodes": count}
        for name, band in (run["confidence"] or {}).get("bands", {}).items():
            yield of_run | _row("confidence", name, band, "rate", episodes=band["episodes"])
    for over in report["methods"]:
        whose = {} if report["over_runs"] else {"run": over["name"]}
        for name, figures in [*over["tasks"].items(), ("mean", over)]:
            yield whose | _row("over runs", name, figures, "mean", sd=figures["sd"])
    for test in report["paired"]:
        more = {"run": test["run"], "episodes": test["episodes"], "remark": f"p = {test['p']:.2g}"}
        yield _row("paired", test["baseline"], test, "difference", **more)
    for key in filter(report.get, SOURCES):
        for kind, columns in ((f"beside {key}", "runs"), (key, "methods")):
            for column in report[key][columns]:
                means = {name: column[name] for name in ("mean", "mean_of_all") if name in column}
                for name, rate in (column["tasks"] | means).items():
                    yield {"run": column["name"], "kind": kind, "name": name, "rate": rate}
    for note in report["notes"]:
        yield {"kind": "note", "remark": note}


def _row(kind: str, name: str, figures: Figures, key: str, **more: object) -> Figures:
    ends = zip(("low", "high"), figures.get("interval", ()), strict=False)
    return {"kind": kind, "name": name, "rate": figures[key], **dict(ends), **more}


def _plain(text: str) -> str:
    return _CONTROL.sub(" ", text)


def _unmarked(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", _plain(text))


def _no_formula(cell: object) -> object:
    return _FORMULA.sub("'", _plain(cell)) if isinstance(cell, str) else cell

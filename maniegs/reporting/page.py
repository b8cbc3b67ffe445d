"""A report as one HTML file, with no script and nothing to load from elsewhere."""

from base64 import b64encode
from collections.abc import Sequence
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from maniegs.evaluation.moves import Move
from maniegs.evaluation.results import video_name
from maniegs.reporting import causes
from maniegs.reporting.runs import Run
from maniegs.reporting.sections import Figures, sections


def html_page(report: Figures, runs: Sequence[Run]) -> str:
    templates = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template("page.html").render(
        report=report,
        tasks=list(dict.fromkeys(task for run in runs for task in run.scores)),
        causes=causes.TITLES,
        sections=sections(report),
        galleries=[(run.name, _episodes(run)) for run in runs if run.episodes],
    )


def _episodes(run: Run) -> list[dict[str, Any]]:
    """Failures first, each with its video if there is one."""
    # Looked up among the files, since a task's name must not choose a path.
    videos = {path.name: path for folder in run.folders for path in folder.glob("videos/*")}
    order = list(run.scores).index
    episodes = []
    for line in sorted(run.episodes, key=lambda e: (e["success"], order(e["task"]), e["episode"])):
        video = videos.get(video_name(line["task"], line["episode"]))
        optional = dict.fromkeys(
            ("instruction", "end", "detail", "steps", "confidence", "warnings")
        )
        shown = {
            "video": video and b64encode(video.read_bytes()).decode(),
            "cause": causes.cause_of(line),
            "moves": [] if line["success"] else [*map(_move_cells, line.get("moves", []))],
        }
        episodes.append(optional | line | shown)
    return episodes


def _move_cells(move: Move) -> list[str]:
    def millimetres(metres: float | None) -> str:
        return "-" if metres is None else f"{1000 * metres:.0f}"

    metres, degrees = causes.tracking_error(move) or (None, None)
    return [
        ", ".join(map(millimetres, move["action"][:3])),
        "open" if move["action"][7] > 0.5 else "close",
        millimetres(metres),
        "-" if degrees is None else f"{degrees:.0f}",
        millimetres(move.get("finger_gap_m")),
        millimetres(move.get("from_demo_m")),
    ]

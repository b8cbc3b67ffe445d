"""A report as one HTML file, with no script and nothing to load from elsewhere."""

from base64 import b64encode
from collections.abc import Sequence
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from maniegs.evaluation.results import video_name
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
        episodes.append(
            optional | line | {"video": video and b64encode(video.read_bytes()).decode()}
        )
    return episodes

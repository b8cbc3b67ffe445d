"""An evaluation's folder: `run.json`, and a line of `episodes.jsonl` for each episode."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args, get_origin

from maniegs.base.errors import InputError, reading, writing
from maniegs.base.files import check_format, check_unchanged, write_json
from maniegs.evaluation.moves import check_moves

if TYPE_CHECKING:  # `report` starts without the simulators' libraries
    from maniegs.evaluation.rollout import Decision

FORMAT, FORMAT_VERSION = "maniegs-results", 2
FILES = _RUN, _EPISODES = "run.json", "episodes.jsonl"
_REQUIRED = {"task": str, "episode": int, "success": bool}
# What a report computes with, where it is given.
_IN_A_LINE = {
    "retries": int,
    "solved_after": int,
    "confidence": Real,
    "step_confidences": list[Real],
    "warnings": list[str],
    "moves": list,
}
_IN_A_RUN = {
    "simulator": {"name": str, "versions": dict},
    "protocol": dict,
    "departures": list[str],
    "tasks": list[str],
    "episodes": dict[str, int],
    "episodes_trained_on": int,
}


@dataclass(frozen=True)
class Results:
    folder: Path
    run: dict[str, Any]  # empty if the folder has no run.json
    episodes: list[dict[str, Any]]


def read_results(path: Path) -> Results:
    """Read an evaluation's folder, or its episodes file."""
    if not path.exists():
        raise InputError(f"{path}: no such folder")
    folder, lines = (path, path / _EPISODES) if path.is_dir() else (path.parent, path)
    return Results(folder, _read_run(folder / _RUN), _read_episodes(lines))


def begin_results(folder: Path, run: dict[str, Any]) -> Results:
    """Start an evaluation in `folder`, or take up the same one where it stopped."""
    run = {"format": FORMAT, "format_version": FORMAT_VERSION, **run}
    lines = folder / _EPISODES
    if lines.exists() and lines.stat().st_size:
        check_unchanged(folder, plan_of(read_results(folder).run), plan_of(run))
        os.truncate(lines, lines.read_bytes().rfind(b"\n") + 1)
    else:
        _read_run(folder / _RUN)  # refuses to replace another program's file of that name
        write_json(folder / _RUN, run)
        lines.touch()
    return read_results(folder)


def plan_of(run: Mapping[str, Any]) -> dict[str, Any]:
    """What the parts of one evaluation share. A policy with a hash may go by any name."""
    hashes = {key: run.get(key) for key in ("checkpoint_sha256", "source_sha256")}
    name = None if any(hashes.values()) else run.get("policy")
    rules = {key: bool(run.get(key)) for key in ("until_done", "keyframes")}
    return {**run, **hashes, **rules, "policy": name, "method": None, "format_version": None}


def append_episode(folder: Path, episode: dict[str, Any]) -> None:
    with writing(folder / _EPISODES), (folder / _EPISODES).open("a", encoding="utf-8") as file:
        file.write(json.dumps(episode) + "\n")
        file.flush()
        os.fsync(file.fileno())


def self_assessment(decisions: Sequence["Decision"]) -> dict[str, Any]:
    """One wrong step fails an episode, so its confidence is that of the least sure."""
    confidences = [round(each.confidence, 4) for each in decisions if each.confidence is not None]
    warnings = list(dict.fromkeys(text for each in decisions for text in each.warnings))
    if not confidences:
        return {"warnings": warnings} if warnings else {}
    return {"confidence": min(confidences), "step_confidences": confidences, "warnings": warnings}


def video_name(task: str, episode: int) -> str:
    return f"{task}_{episode:04}.gif"


def _read_run(path: Path) -> dict[str, Any]:
    if not path.exists():
        return {}
    with reading(path, "the run", ValueError, KeyError, AttributeError, TypeError, OverflowError):
        run: dict[str, Any] = json.loads(path.read_text(encoding="utf-8-sig"))
        check_format(path, run, FORMAT, FORMAT_VERSION)
        _check_kinds(path, run, _IN_A_RUN)
    return run


def _read_episodes(path: Path) -> list[dict[str, Any]]:
    with reading(path, "the results", ValueError):
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    episodes: dict[tuple[str, int], dict[str, Any]] = {}
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            episode = json.loads(line)
        except ValueError:
            if number == len(lines) and line.startswith("{"):
                break  # cut short by a kill: that episode has not been counted
            raise InputError(f"{path}, line {number}: is not JSON") from None
        for key, kind in _REQUIRED.items():
            if not isinstance(episode, dict) or not isinstance(episode.get(key), kind):
                raise InputError(f"{path}, line {number}: needs '{key}', as {kind.__name__}")
        _check_kinds(f"{path}, line {number}", episode, _IN_A_LINE)
        check_moves(f"{path}, line {number}", episode.get("moves", []))
        if steps := episode.get("step_confidences"):  # version 1 stored their mean
            episode["confidence"] = min(steps)
        if not 0 <= episode.get("confidence", 0) <= 1:
            raise InputError(f"{path}, line {number}: 'confidence' must be from 0 to 1")
        if episodes.setdefault((episode["task"], episode["episode"]), episode) is not episode:
            raise InputError(f"{path}, line {number}: repeats an earlier episode")
    return list(episodes.values())


def _check_kinds(source: Path | str, content: dict[str, Any], kinds: Mapping[str, Any]) -> None:
    for key in kinds.keys() & content:
        value, kind = content[key], kinds[key]
        outer = dict if isinstance(kind, dict) else get_origin(kind) or kind
        items = value.values() if isinstance(value, dict) else value
        inner = get_args(kind)[-1:]
        if not isinstance(value, outer) or (inner and not all(isinstance(i, inner) for i in items)):
            raise InputError(f"{source}: '{key}' cannot be {json.dumps(value):.40}")
        if isinstance(kind, dict):
            _check_kinds(source, value, kind)

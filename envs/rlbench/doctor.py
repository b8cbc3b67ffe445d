"""The findings of `doctor --env rlbench`."""

import os
from collections.abc import Iterator

from envs.rlbench import installation
from envs.rlbench.env import RLBenchEnv
from envs.rlbench.protocol import TASKS
from maniegs.base.diagnosis import Finding, attempt

_TIMEOUT = 60.0  # seconds


def findings() -> Iterator[Finding]:
    yield from (installed := list(installation.findings()))
    yield from _variables()
    if all(finding.verdict == "ok" for finding in installed):
        tasks = attempt("tasks", _check_tasks)
        yield tasks if tasks.verdict == "ok" else tasks._replace(verdict="note")
        yield attempt("simulator", _run_a_step)


def _variables() -> Iterator[Finding]:
    """Traps that ManiEGS steps around, and that other RLBench programs fall into."""
    ours = "ManiEGS sets it for its own simulator; for other programs,"
    root = os.environ.get("COPPELIASIM_ROOT")
    for name in ("LD_LIBRARY_PATH", "QT_QPA_PLATFORM_PLUGIN_PATH"):
        if not root or root.rstrip("/") not in os.environ.get(name, ""):
            yield Finding("note", name, f"lacks CoppeliaSim. {ours} add $COPPELIASIM_ROOT to it")
    if (platform := os.environ.get("QT_QPA_PLATFORM", "xcb")) != "xcb":
        text = f"is {platform}, which gives black images and no error. {ours} set it to xcb"
        yield Finding("note", "QT_QPA_PLATFORM", text)


def _check_tasks() -> str:
    installation.check_names(TASKS, ())
    return "all ten are there"


def _run_a_step() -> str:
    with RLBenchEnv("open_drawer", timeout=_TIMEOUT) as env:
        observation, _ = env.reset(seed=0)
        lower = observation["gripper_pose"] - [0, 0, 0.05, 0, 0, 0, 0]
        if "end" in (info := env.step([*lower, 1, 0])[-1]):
            raise RuntimeError(f"the arm cannot move: {info.get('detail')}")
    return "starts, renders and moves the arm, with its planner and physics loaded"

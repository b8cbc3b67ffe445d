"""What a step's `info` says of its episode, in every simulator alike."""

from typing import Any

Info = dict[str, Any]


def judged(solved: bool, was_solved: bool, followed: bool, until_done: bool) -> Info:
    """`solved` is the task's state after the step, and `was_solved` at any time in it."""
    info: Info = {"followed": True} if followed else {}
    if until_done:
        return info | {"solved": solved, "was_solved": was_solved}
    return info | {"end": "success"} if was_solved else info


def refusal(fault: Exception) -> Info:
    return {"end": "invalid_action", "detail": str(fault)}


def outcome(info: Info, out_of_steps: bool) -> tuple[float, bool, bool, Info]:
    """The last four of what Gymnasium's `step` returns."""
    info = {"end": "step_limit"} | info if out_of_steps else info
    truncated = info.get("end") in ("step_limit", "simulator_fault")
    return float(info.get("end") == "success"), "end" in info and not truncated, truncated, info

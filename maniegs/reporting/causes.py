"""Why an episode failed: the policy stopped or aimed wrongly, or the arm did not get there."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from maniegs.evaluation.moves import Move

TITLES = {
    "not_reached": "the arm did not get there",
    "refused": "the action was refused",
    "wrong_place": "it went to the wrong place",
    "held": "the policy held still",
    "stopped": "a safeguard or a person stopped the robot",
    "premature_done": "it stopped too early",
    "never_done": "it never stopped",
    "undone": "it undid the task before it stopped",
}

_TRACKING_METRES, _TRACKING_DEGREES = 0.01, 10
_OFF_DEMO_METRES = 0.03

_FAULTS = ("simulator_fault", "policy_error")  # these endings are their own explanation
_STOPS = ("held", "premature_done", "never_done", "undone")  # each is a kind of cause too
_CUT_SHORT = ("success", "task_failed", "invalid_action")  # these stop the arm on its way

Line = dict[str, Any]


class Cause(NamedTuple):
    kind: str  # a key of TITLES
    step: int | None  # from 1
    evidence: str


def cause_of(line: Line) -> Cause | None:
    """The policy's stop, or else the first symptom, since it flails after that. None if unknown."""
    if not line["success"] and line.get("end") in _STOPS:
        if step := line.get("solved_after"):
            return Cause(line["end"], step, f"the task was solved after step {step}")
        step = len(line.get("moves", [])) + 1
        reason = f": {line['detail']}" if line.get("detail") else ""
        return Cause(line["end"], step, f"step {step}{reason}")
    if not line["success"] and "judged_by" in line and line.get("end") != "step_limit":
        return Cause("stopped", None, str(line.get("detail")))
    if line["success"] or not line.get("moves") or line.get("end") in _FAULTS:
        return None
    by_elimination = Cause("wrong_place", None, "the arm missed no pose")
    return next(
        _symptoms(line), by_elimination if all(map(tracking_error, line["moves"])) else None
    )


def count_causes(lines: Sequence[Line]) -> dict[str, Any] | None:
    """None if no line has moves or a stop."""
    if not (recorded := [line for line in lines if line.get("moves") or line.get("end") in _STOPS]):
        return None
    failures = [
        {"task": line["task"], "episode": line["episode"], **cause._asdict()}
        for line in sorted(recorded, key=lambda line: line["episode"])
        if (cause := cause_of(line))
    ]
    successes = [{each.kind for each in _symptoms(line)} for line in recorded if line["success"]]
    return {
        "counts": dict.fromkeys(TITLES, 0) | Counter(failure["kind"] for failure in failures),
        "unexplained": sum(not line["success"] for line in lines) - len(failures),
        "failures": failures,
        "successes": len(successes),
        "successes_with_a_miss": sum("not_reached" in kinds for kinds in successes),
        "successes_off_demo": sum("wrong_place" in kinds for kinds in successes),
    }


def tracking_error(move: Move) -> tuple[float, float] | None:
    """Metres and degrees from an action's pose to the one reached, if that is known."""
    if (reached := move.get("reached")) is None:
        return None
    ours, theirs = move["action"][3:7], reached[3:]
    lengths = math.hypot(*ours) * math.hypot(*theirs)
    cosine = abs(sum(a * b for a, b in zip(ours, theirs, strict=True))) / (lengths or 1)
    return math.dist(move["action"][:3], reached[:3]), math.degrees(2 * math.acos(min(cosine, 1)))


def _symptoms(line: Line) -> Iterator[Cause]:
    for step, move in enumerate(line["moves"], 1):
        ending = line.get("end") if step == len(line["moves"]) else None
        if (off := move.get("from_demo_m") or 0) > _OFF_DEMO_METRES:
            evidence = f"step {step} aimed {1000 * off:.0f} mm from the demo's nearest keyframe"
            yield Cause("wrong_place", step, evidence)
        if ending == "invalid_action":
            yield Cause("refused", step, f"step {step}: {line.get('detail') or 'no valid pose'}")
        if ending not in _CUT_SHORT and (miss := tracking_error(move)):
            metres, degrees = miss
            if metres > _TRACKING_METRES or degrees > _TRACKING_DEGREES:
                by = f"{1000 * metres:.0f} mm and {degrees:.0f}°"
                yield Cause("not_reached", step, f"step {step} ended {by} from its aim")

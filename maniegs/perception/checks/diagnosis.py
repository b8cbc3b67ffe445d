"""Refusing an observation that cannot be right, and finding the faults of one that may not be.

If its parts conflict, each common mistake is undone in turn. One that removes the conflicts is
their likely cause. If the parts then positively agree, the mistake is taken as proven.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from maniegs.base.errors import InputError
from maniegs.data.observation import Observation, View
from maniegs.perception.checks.conflict import Conflict
from maniegs.perception.checks.evidence import Subject, Views, gather_evidence
from maniegs.perception.checks.mistakes import possible_mistakes
from maniegs.perception.checks.table import expected_height
from maniegs.perception.checks.values import image_conflicts, state_conflicts
from maniegs.perception.config import SceneConfig

_FOCAL = 150  # pixels, which is enough to see the fingers
_SHORTEST_SIDE = 32


@dataclass(frozen=True)
class Diagnosis:
    faults: list[str]  # an action would be wrong, so the robot must hold still
    warnings: list[str]  # it may move all the same
    table_height: float | None = None  # where the table has moved to, if that is the fault

    @property
    def findings(self) -> list[str]:
        return [*self.faults, *self.warnings]


def diagnose(
    observation: Observation,
    config: SceneConfig | None,
    source: str = "observation",
    views: Views = dict,
) -> Diagnosis:
    """What is wrong or odd, in sentences. Raises `InputError` for what cannot be right.

    It looks at every camera in the observation, which must have passed `check_observation`.
    """
    found = [*state_conflicts(observation, config, source), *image_conflicts(observation, source)]
    found += filter(None, [_gravest_conflict(observation, config, source, views)])
    faults, warnings = (
        [f"{each.text}; {each.cure}" for each in found if each.is_fault == is_fault]
        for is_fault in (True, False)
    )
    return Diagnosis(faults, warnings, _table_height(found))


def _gravest_conflict(
    observation: Observation, config: SceneConfig | None, source: str, views: Views
) -> Conflict | None:
    """Of the geometry, with its likely cause. One mistake causes many, so one is enough."""
    evidence, cameras = gather_evidence(observation, config, views), observation["cameras"]
    if not (conflicts := {subject: found for subject, found in evidence.items() if found}):
        return None
    (_, camera), first = max(conflicts.items(), key=lambda item: item[1].is_fault)
    text = f"camera '{camera}' {first.text}" if camera else first.text
    small = observation | {"cameras": {name: _thumbnail(view) for name, view in cameras.items()}}
    cause, proven = _likeliest_cause(small, config)
    if proven and not all(conflict.slight for conflict in conflicts.values()):
        raise InputError(f"{source}: {text}. It is very likely that {cause}")
    cure = first.cure + (f". It may be that {cause}" if cause else "")
    if cameras and all(Subject("workspace", name) in conflicts for name in cameras):
        raise InputError(f"{source}: {text}; {cure}")
    return first._replace(text=text, cure=cure, table_height=_table_height(conflicts.values()))


def _table_height(conflicts: Iterable[Conflict]) -> float | None:
    heights = (each.table_height for each in conflicts if each.is_fault)
    return next((height for height in heights if height is not None), None)


def _likeliest_cause(
    observation: Observation, config: SceneConfig | None
) -> tuple[str | None, bool]:
    """The mistake whose undoing leaves no conflict and the most agreement; and if that is proof."""
    if not any((evidence := gather_evidence(observation, config)).values()):
        return None, False
    suspects = list(dict.fromkeys(s.camera for s, found in evidence.items() if found and s.camera))
    agreed = {subject for subject, found in evidence.items() if not found}
    causes = {}
    for mistake in possible_mistakes(observation, suspects, expected_height(config)):
        after = gather_evidence(mistake.undone, config)
        if not any(after.values()) and len(after) >= len(agreed):
            causes[mistake.text] = after.keys() - agreed
    if not causes:
        return None, False
    most = max(map(len, causes.values()))
    best = [text for text, confirmed in causes.items() if len(confirmed) == most]
    # Without settings, any level surface passes for the table, and chance could supply one.
    return ". Or that ".join(best[:2]), config is not None and most > 0


def _thumbnail(view: View) -> View:
    intrinsics = np.array(view["intrinsics"], dtype=np.float64)
    most = np.maximum(1, np.array(view["depth"].shape[::-1]) // _SHORTEST_SIDE)
    across, down = np.clip(intrinsics.diagonal()[:2] // _FOCAL, 1, most).astype(int)
    return view | {
        "rgb": view["rgb"][::down, ::across],
        "depth": view["depth"][::down, ::across].astype(np.float64),
        "intrinsics": intrinsics / [[across], [down], [1]],
    }

"""Which of an agent's policies a request is for, and what it says in that policy's words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from agents.language.palette import Palette
from agents.language.reader import Reader, Reading
from agents.novelty import outline
from agents.policy import Policy
from maniegs.base.errors import InputError
from maniegs.data.observation import Observation, check_observation, finger_opening, is_open
from maniegs.perception.checks.diagnosis import Diagnosis, diagnose
from maniegs.perception.checks.values import TOUCHING
from maniegs.scene.scene import Scene


@dataclass(frozen=True, eq=False)
class Route:
    said: str
    policy: Policy
    reading: Reading

    def asks_for(self, other: "Route") -> bool:
        """Whether it is the same request, in other words."""
        return self.policy is other.policy and self.reading.sentence == other.reading.sentence


def checked(scene: Scene, told_open: bool = False) -> Diagnosis:
    """Of the scene's own cameras. Raises `InputError` for what cannot be right."""
    observation, config = scene.observation, scene.perception.config
    check_observation(observation, config.cameras)
    own = observation | {"cameras": {name: observation["cameras"][name] for name in config.cameras}}
    # Fingers that were told to open may be jammed shut, which is no fault of the observation.
    if told_open and is_open(own) and finger_opening(own) < TOUCHING:
        own["gripper_open"] = 0.0
    return diagnose(own, config, views=lambda: scene.calibrated)


def _on_its_table(observation: Observation, policy: Policy) -> tuple[Policy, Scene, Diagnosis]:
    diagnosis = checked(scene := Scene(observation, policy.perception))
    if diagnosis.table_height is None:
        return policy, scene, diagnosis
    policy = policy.on_table_at(diagnosis.table_height)
    diagnosis = checked(scene := Scene(observation, policy.perception))
    moved = (
        f"The table is {1000 * policy.table_rise:+.0f} mm from its setting, which is allowed for."
    )
    return policy, scene, replace(diagnosis, warnings=[moved, *diagnosis.warnings])


class Router:
    def __init__(self, policies: Sequence[Policy]) -> None:
        self._policies, newest = policies, policies[0]
        skills = [skill for policy in policies for skill in policy.skills]
        self.reader = Reader(skills, newest.text, newest.config.text)

    def route(self, observation: Observation) -> tuple[Route, Scene, Diagnosis]:
        """Policies may differ in cameras and robot, so only its own scene can confirm one."""
        said, errors, read = observation["instruction"], dict[Policy | None, InputError](), []
        for stored in self._policies:
            try:
                policy, scene, diagnosis = _on_its_table(observation, stored)
            except InputError as error:
                errors[stored] = error
                continue
            palette = Palette.of(scene.frame, scene.views[0].rgb)
            shapes = outline(scene.frame, policy.config.scene.table_height)
            reading = self.reader.read(said, palette, shapes)
            read.append((Route(said, policy, reading), scene, diagnosis))
            if self._owner(reading) is stored:
                return read[-1]
        if not read:
            raise errors[self._policies[0]]
        route, scene, diagnosis = read[0]
        if (owner := self._owner(route.reading)) in errors:
            raise errors[owner]
        if owner:
            unclear = Reading(said, f'"{said}" is not clearly any one of the taught tasks.')
            route = Route(said, route.policy, unclear)
        return route, scene, diagnosis

    def _owner(self, reading: Reading) -> Policy | None:
        return next((p for p in self._policies if any(s is reading.skill for s in p.skills)), None)

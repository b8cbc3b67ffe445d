"""Carrying out one request on a robot: look, decide, move, until the policy or a fault ends it."""

from collections.abc import Callable
from dataclasses import dataclass

from maniegs.base.arrays import Array
from maniegs.base.console import say, warn
from maniegs.base.errors import InputError
from maniegs.control.driver import Driver
from maniegs.control.journal import Journal
from maniegs.control.stopping import Stop
from maniegs.control.tracking import Tracker
from maniegs.control.trajectory import Trajectory, prepared
from maniegs.control.watching import check_camera_poses
from maniegs.data.observation import ACTION_OPEN
from maniegs.evaluation.guard import Guarded, UnreachableError
from maniegs.evaluation.policies import Envelope
from maniegs.evaluation.rollout import Actor, Decision, PolicyError

_RATE = 30.0  # commands a second, if the rig has no fps
_SHUT = 0.005  # metres between the fingers
_SPARE_LEAD = 0.004  # metres


@dataclass(frozen=True)
class Care:
    speed: float = 0.25  # metres a second. Turns are limited in proportion
    max_steps: int = 40
    confirm: Callable[[str], bool] | None = None  # is shown each motion, and may refuse it


def carry_out(
    sentence: str, actor: Actor, envelope: Envelope, driver: Driver, journal: Journal, care: Care
) -> Stop:
    """Returns why it ended. Whatever happens, the arm is stopped and the journal has the run."""

    def check_policy() -> None:
        try:
            getattr(actor, "check_connection", lambda: None)()
        except UnreachableError as fault:
            raise Stop("lost_connection", str(fault)) from fault

    tracker = Tracker(
        driver, 1 / (driver.setup.rig.fps or _RATE), envelope.lead + _SPARE_LEAD, check_policy
    )
    journal.ticks = tracker.ticks
    try:
        _steps(sentence, Guarded(actor), envelope, tracker, journal, care)
    except Stop as stop:
        return stop
    except KeyboardInterrupt:
        return Stop("interrupted", "it was interrupted")
    except UnreachableError as fault:
        return Stop("lost_connection", str(fault))
    except (PolicyError, InputError) as fault:
        return Stop("policy_error", str(fault))
    finally:
        tracker.halt()
    return Stop("step_limit", f"the policy has not finished after {care.max_steps} steps")


def _steps(
    sentence: str,
    actor: Guarded,
    envelope: Envelope,
    tracker: Tracker,
    journal: Journal,
    care: Care,
) -> None:
    driver = tracker.driver
    is_open = driver.latest.opening * driver.setup.rig.fingers.width > _SHUT
    actor.reset()
    for step in range(care.max_steps + 1):
        journal.see(observation := driver.observation(tracker.look(), sentence, is_open))
        check_camera_poses(observation, driver.setup)
        picture = journal.note(decision := actor.decide(observation))
        if decision.status == "done":
            raise Stop("done", "the policy says that the task is done")
        if decision.status == "hold":
            raise Stop("held", " ".join(decision.warnings) or "the policy holds")
        if step == care.max_steps:
            return
        for warning in decision.warnings:
            warn(warning)
        trajectory = prepared(_path_of(decision, care), driver, envelope, care.speed)
        text = f"Step {step + 1}: {_described(trajectory, decision, is_open)}. See {picture}"
        if care.confirm is None:
            say(text)
        elif not care.confirm(text):
            raise Stop("declined", "the motion was declined")
        journal.begin_move()
        tracker.look()  # the arm may have been moved meanwhile, and the leash must know
        is_open = bool(decision.action[ACTION_OPEN] > 0.5)
        tracker.follow(trajectory)


def _path_of(decision: Decision, care: Care) -> Array:
    if decision.path is None:
        raise Stop("no_path", "the policy has found no clear way to its target")
    if decision.needs_planner and care.confirm is None:
        raise Stop(
            "no_path",
            "the policy's demos showed no paths, so it only goes straight. Train it on dense "
            "recordings, or watch each motion with --confirm",
        )
    return decision.path


def _described(trajectory: Trajectory, decision: Decision, is_open: bool) -> str:
    x, y, z = 100 * (trajectory.path[-1, 1:4] - trajectory.path[0, 1:4])
    opens = decision.action[ACTION_OPEN] > 0.5
    grip = "" if opens == is_open else ", and open" if opens else ", and close"
    return f"move by {x:+.1f}, {y:+.1f}, {z:+.1f} cm in {trajectory.seconds:.1f} s{grip}"

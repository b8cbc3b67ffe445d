"""A policy as `eval` and `serve` know it, and loading one that a user has written."""

import hashlib
import inspect
import os
import pkgutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import NamedTuple

from maniegs.base.errors import InputError
from maniegs.evaluation.guard import policy_faults
from maniegs.evaluation.rollout import Actor, PolicyError

IDENTITY = ("checkpoint_sha256", "source_sha256", "method")


class Envelope(NamedTuple):
    """What a robot keeps to, when it runs the policy."""

    low: list[float]  # of the gripper's places, in the base's frame
    high: list[float]
    lead: float  # metres by which a command may lead an arm that stands


@dataclass(frozen=True, eq=False)
class PolicyUnderTest:
    # An actor remembers its episode, so it serves one worker or one connection at a time.
    borrow_actor: Callable[[], AbstractContextManager[Actor]]
    name: str
    cameras: list[str]
    trained_on: Sequence[str] = ()  # episodes' fingerprints
    checkpoint_sha256: str | None = None
    source_sha256: str | None = None  # of a user's module, and the name in it
    method: str | None = None  # the same for policies that differ only in their training seed
    warm_up: Callable[[], object] | None = None  # does ahead what would slow the first decision
    # Whether its actors heed a new instruction within an episode. `serve` resets the others.
    rereads_instruction: bool = True
    envelope: Envelope | None = None

    def identity(self) -> dict[str, str | None]:
        return {name: getattr(self, name) for name in IDENTITY}


def imported_policy(name: str) -> PolicyUnderTest:
    """`name` is `module:function`. It is called again only when every actor so far is in use."""
    importable(name)
    module, _, function = name.partition(":")
    with loading(name):
        make = pkgutil.resolve_name(name)
        source = Path(inspect.getfile(sys.modules[module])).read_bytes()

    def new_actor() -> Actor:
        with loading(name):
            actor: Actor = make()
            if lacks := [part for part in ("cameras", "reset", "act") if not hasattr(actor, part)]:
                raise PolicyError(f"it returns a {type(actor).__name__} with no {', '.join(lacks)}")
        return actor

    idle = SimpleQueue[Actor]()
    idle.put(first := new_actor())

    @contextmanager
    def borrow_actor() -> Iterator[Actor]:
        try:
            actor = idle.get_nowait()
        except Empty:
            actor = new_actor()
        try:
            yield actor
        finally:
            idle.put(actor)

    digest = hashlib.sha256(function.encode() + b"\0" + source).hexdigest()
    return PolicyUnderTest(
        borrow_actor,
        name,
        check_cameras(name, first.cameras),
        source_sha256=digest,
        method=name,
        warm_up=getattr(first, "warm_up", None),
        rereads_instruction=False,
    )


def importable(name: str) -> None:
    """Lets `module:name` be found in the current folder, as `python -m` does."""
    if os.getcwd() not in sys.path:
        sys.path.insert(0, os.getcwd())
    if name.partition(":")[0].endswith(".py"):
        raise InputError(f"{name}: name the module without .py")


def check_cameras(source: str, cameras: object) -> list[str]:
    if not (isinstance(cameras, list | tuple) and all(isinstance(name, str) for name in cameras)):
        raise InputError(f"{source}: cameras must be a list of names, not {cameras!r:.40}")
    return list(cameras)


@contextmanager
def loading(name: str) -> Iterator[None]:
    try:
        with policy_faults():
            yield
    except PolicyError as fault:
        raise InputError(f"{name}: cannot load the policy: {fault}") from fault

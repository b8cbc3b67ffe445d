"""The robot's end of the protocol, with which `eval` and `run` drive a served policy."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import Event
from typing import Any

import numpy as np
from websockets import InvalidStatus, State, WebSocketException
from websockets.sync.client import ClientConnection, connect

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError, reading
from maniegs.evaluation.guard import UnreachableError
from maniegs.evaluation.policies import IDENTITY, Envelope, PolicyUnderTest, check_cameras
from maniegs.evaluation.rollout import Actor, Decision, PolicyError
from maniegs.serving.messages import MAX_MESSAGE_BYTES, TIMEOUT_S, authorization, pack, unpack

_SILENCE = 0.25  # seconds


def served_policy(address: str, key: str | None = None) -> PolicyUnderTest:
    """Each episode gets a connection of its own, since an error closes one."""
    with _connected(address, key) as first:
        identity = first.identity

    @contextmanager
    def borrow_actor() -> Iterator[Actor]:
        with _connected(address, key) as actor:
            if (actor.identity, actor.cameras) != (identity, first.cameras):
                raise InputError(f"{address}: now serves another policy than when eval began")
            yield actor

    return PolicyUnderTest(
        borrow_actor, address, first.cameras, first.trained_on, envelope=first.envelope, **identity
    )


class ServedActor:
    """The server's errors are the policy's. A lost connection is not, and stops the run."""

    def __init__(self, address: str, connection: ClientConnection) -> None:
        self._address, self._connection = address, connection
        with _reaching(address):
            message = connection.recv(TIMEOUT_S)
        metadata = unpack(f"{address}: its metadata", message)
        self.cameras = check_cameras(f"{address}: its metadata", metadata.get("cameras"))
        self.trained_on: list[str] = metadata.get("trained_on", [])
        self.identity: dict[str, Any] = {name: metadata.get(name) for name in IDENTITY}
        self.identity["method"] = self.identity["method"] or address
        with reading(address, "its envelope", TypeError):
            self.envelope = Envelope(**metadata["envelope"]) if metadata.get("envelope") else None
        self._pong, self._pinged = Event(), -np.inf
        self._pong.set()
        self.reset()

    def check_connection(self) -> None:
        """For a robot to call while it moves. Raises `UnreachableError` once the server is gone."""
        with _reaching(self._address):
            if self._pong.is_set() or self._connection.state is not State.OPEN:
                self._pong, self._pinged = self._connection.ping(), time.monotonic()
            elif time.monotonic() - self._pinged > _SILENCE:
                raise TimeoutError(f"the server has been silent for {_SILENCE} s")

    def reset(self) -> None:
        self._begins = True

    def act(self, observation: Any) -> Array:
        return self.decide(observation).action

    def decide(self, observation: Any) -> Decision:
        request = pack({**observation, "prompt": observation["instruction"], "reset": self._begins})
        self._begins = False
        with _reaching(self._address):
            self._connection.send(request)
            message = self._connection.recv(TIMEOUT_S)
        if isinstance(message, str):
            # openpi's own server sends a whole traceback, which ends with the cause.
            raise PolicyError(message.strip().rpartition("\n")[2])
        reply = unpack("the reply", message)
        if (actions := np.asarray(reply.get("actions"))).shape[1:] != (9,):
            raise PolicyError(f"the reply: actions has shape {list(actions.shape)}, not [T, 9]")
        warnings, status = reply.get("warnings", []), reply.get("status", "move")
        way = reply.get("path"), reply.get("needs_planner", False)
        return Decision(actions[0], reply.get("confidence"), warnings, status, *way)


@contextmanager
def _connected(address: str, key: str | None) -> Iterator[ServedActor]:
    headers = {} if key is None else {"Authorization": authorization(key)}
    with ExitStack() as stack:
        with _reaching(address):
            opening = connect(
                address,
                additional_headers=headers,
                compression=None,
                max_size=MAX_MESSAGE_BYTES,
                open_timeout=TIMEOUT_S,
                ping_interval=None,  # openpi's own server answers no ping while it computes
                proxy=None,
            )
            connection = stack.enter_context(opening)
        yield ServedActor(address, connection)


@contextmanager
def _reaching(address: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, WebSocketException) as fault:
        refused = isinstance(fault, InvalidStatus) and fault.response.status_code == 401
        cause = "it wants its key, in --api-key or MANIEGS_API_KEY" if refused else fault
        raise UnreachableError(f"{address}: cannot reach the policy: {cause}") from None

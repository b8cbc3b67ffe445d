"""The policy's end of the protocol. Each connection has its own thread and its own episode."""

import hmac
import time
from contextlib import suppress
from http import HTTPStatus
from typing import Any

import numpy as np
from websockets import CloseCode, ConnectionClosed, Request, Response
from websockets.sync.server import Server, ServerConnection, serve

from maniegs.base.console import warn
from maniegs.base.errors import InputError
from maniegs.evaluation.guard import Guarded
from maniegs.evaluation.policies import PolicyUnderTest
from maniegs.evaluation.rollout import PolicyError
from maniegs.serving.messages import MOST_BYTES, authorization, pack, unpack

_LONGEST_ERROR = 500  # characters; an error may quote the request


def open_server(policy: PolicyUnderTest, host: str, port: int, key: str | None = None) -> Server:
    """It listens at once, and answers from when its `serve_forever` is called."""
    password = None if key is None else authorization(key).encode()
    metadata = pack(
        {"cameras": policy.cameras, "trained_on": policy.trained_on, **policy.identity()}
    )

    def admit(connection: ServerConnection, request: Request) -> Response | None:
        if request.path == "/healthz":
            return connection.respond(HTTPStatus.OK, "OK\n")
        given = ",".join(request.headers.get_all("Authorization")).encode(errors="replace")
        if password and not hmac.compare_digest(given, password):
            return connection.respond(HTTPStatus.UNAUTHORIZED, "The API key is missing or wrong\n")
        return None

    def converse(connection: ServerConnection) -> None:
        client = "{}:{}".format(*connection.remote_address)
        try:
            with policy.borrow_actor() as actor:
                session = _Session(Guarded(actor))
                connection.send(metadata)
                for message in connection:
                    connection.send(pack(session.answer(unpack("the request", message))))
        except ConnectionClosed as closure:  # openpi's client leaves without a word
            if closure.sent and closure.sent.code == CloseCode.MESSAGE_TOO_BIG:
                warn(f"{client}: the request: {closure.sent.reason}")
        except (InputError, PolicyError) as fault:
            cause = "".join(filter(str.isprintable, str(fault)[:_LONGEST_ERROR]))
            warn(f"{client}: {cause}")
            with suppress(ConnectionClosed):
                connection.send(cause)
                connection.close(CloseCode.INTERNAL_ERROR)

    try:
        return serve(
            converse,
            host,
            port,
            process_request=admit,
            compression=None,
            max_size=MOST_BYTES,
            max_queue=1,
            ping_timeout=None,  # a client cannot answer while a robot's driver holds Python's lock
        )
    except OSError as fault:
        raise InputError(f"cannot listen on {host}:{port}: {fault.strerror}") from None


class _Session:
    """One client's episodes, one after another."""

    def __init__(self, actor: Guarded) -> None:
        self._actor = actor
        self._instructions: list[str] = []  # one for each step of this episode

    def answer(self, request: dict[str, Any]) -> dict[str, Any]:
        if not isinstance(reset := request.pop("reset", False), bool | np.bool_):
            raise InputError(f"the request: reset must be true or false, not {reset!r:.40}")
        if "prompt" in request:
            prompt = request.pop("prompt")
            if not np.array_equal(request.setdefault("instruction", prompt), prompt):
                raise InputError("the request: prompt and instruction differ; send one of them")
        if reset or not self._instructions:
            self._actor.reset()
            self._instructions.clear()
        self._instructions.append(str(request.get("instruction")))

        start = time.perf_counter()
        decision = self._actor.decide(request)
        milliseconds = 1000 * (time.perf_counter() - start)
        warnings = list(decision.warnings)
        # openpi's client has a `reset` that sends nothing, so this mistake is easy to make.
        if self._instructions[-1] != self._instructions[0]:
            warnings.append('The instruction changed within an episode. Was "reset": true sent?')
        return {
            "actions": decision.action[None],
            "status": decision.status,
            "confidence": decision.confidence,
            "warnings": warnings,
            "step": len(self._instructions) - 1,
            "server_timing": {"infer_ms": milliseconds},
        }

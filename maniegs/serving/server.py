"""The policy's end of the protocol. Each connection has its own thread and its own episode."""

import time
from contextlib import suppress
from http import HTTPStatus
from typing import Any

import numpy as np
from websockets import CloseCode, ConnectionClosed, Request, Response
from websockets.sync.server import Server, ServerConnection, serve

from maniegs.base.console import say, warn
from maniegs.base.errors import InputError
from maniegs.evaluation.guard import Guarded
from maniegs.evaluation.policies import PolicyUnderTest, loading
from maniegs.evaluation.rollout import PolicyError
from maniegs.serving.access import check_access, refusal
from maniegs.serving.messages import MAX_MESSAGE_BYTES, TIMEOUT_S, pack, unpack

_MAX_ERROR_LENGTH = 500  # characters; an error may quote the request


def open_server(policy: PolicyUnderTest, host: str, port: int, key: str | None = None) -> Server:
    """It warms the policy up and then listens. It answers once `serve_forever` is called."""
    check_access(host, key)
    if policy.warm_up:
        with loading(policy.name):
            policy.warm_up()
    metadata = pack(
        {"cameras": policy.cameras, "trained_on": policy.trained_on, **policy.identity()}
        | ({"envelope": policy.envelope._asdict()} if policy.envelope else {})
    )

    def admit(connection: ServerConnection, request: Request) -> Response | None:
        if request.path == "/healthz":
            return connection.respond(HTTPStatus.OK, "OK\n")
        refused = refusal(request.headers, key)
        return refused and connection.respond(*refused)

    def handle(connection: ServerConnection) -> None:
        client = "{}:{}".format(*connection.remote_address)
        try:
            with policy.borrow_actor() as actor:
                session = _Session(Guarded(actor), policy.rereads_instruction)
                connection.send(metadata)
                for message in connection:
                    connection.send(pack(reply := session.answer(unpack("the request", message))))
                    step, status = reply["step"], reply["status"]
                    took = f"{reply['server_timing']['infer_ms']:.0f} ms"
                    say(f"{time.strftime('%T')} {client}: step {step}, {status}, {took}")
        except ConnectionClosed as closure:  # openpi's client leaves without a word
            if closure.sent and closure.sent.code == CloseCode.MESSAGE_TOO_BIG:
                warn(f"{client}: the request: {closure.sent.reason}")
        except (InputError, PolicyError) as fault:
            cause = "".join(filter(str.isprintable, str(fault)[:_MAX_ERROR_LENGTH]))
            warn(f"{client}: {cause}")
            with suppress(ConnectionClosed):
                connection.send(cause)
                connection.close(CloseCode.INTERNAL_ERROR)

    try:
        return serve(
            handle,
            host,
            port,
            process_request=admit,
            compression=None,
            max_size=MAX_MESSAGE_BYTES,
            max_queue=1,
            open_timeout=TIMEOUT_S,
            ping_timeout=None,  # a client cannot answer while a robot's driver holds Python's lock
        )
    except OSError as fault:
        raise InputError(f"cannot listen on {host}:{port}: {fault.strerror}") from None


class _Session:
    """One client's episodes, one after another."""

    def __init__(self, actor: Guarded, rereads_instruction: bool) -> None:
        self._actor, self._rereads_instruction = actor, rereads_instruction
        self._instruction: str | None = None
        self._step = 0

    def answer(self, request: dict[str, Any]) -> dict[str, Any]:
        if not isinstance(reset := request.pop("reset", False), bool | np.bool_):
            raise InputError(f"the request: reset must be true or false, not {reset!r:.40}")
        if "prompt" in request:
            prompt = request.pop("prompt")
            if not np.array_equal(request.setdefault("instruction", prompt), prompt):
                raise InputError("the request: prompt and instruction differ; send one of them")
        # A policy that reads its instruction only once would carry on after "stop".
        instruction = str(request.get("instruction"))
        unheeded = instruction != self._instruction and not self._rereads_instruction
        if reset or unheeded or self._instruction is None:
            self._actor.reset()
            self._step = 0
        self._instruction = instruction
        self._step += 1

        start = time.perf_counter()
        decision = self._actor.decide(request)
        milliseconds = 1000 * (time.perf_counter() - start)
        return {
            "actions": decision.action[None],
            "status": decision.status,
            "path": decision.path,
            "needs_planner": decision.needs_planner,
            "confidence": decision.confidence,
            "warnings": decision.warnings,
            "step": self._step - 1,
            "server_timing": {"infer_ms": milliseconds},
        }

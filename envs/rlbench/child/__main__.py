"""Answers the parent's calls, on the socket whose descriptor is the only argument."""

import pickle
import socket
import sys
from typing import Any

from envs.rlbench.installation import GUIDE
from maniegs.base.errors import InputError


def _launch(**settings: Any) -> Any:
    try:
        from envs.rlbench.child.stage import Stage
    except ImportError as fault:
        raise InputError(f"RLBench cannot be imported: {fault}. See {GUIDE}") from fault
    return Stage(**settings)


def serve(descriptor: int) -> None:
    channel = socket.socket(fileno=descriptor).makefile("rwb")
    stage = None
    while True:
        method, arguments = pickle.load(channel)
        answer: tuple[str, Any] = ("done", None)
        try:
            if method == "launch":
                stage = _launch(**arguments)
            else:
                answer = ("done", getattr(stage, method)(**arguments))
        except InputError as mistake:
            answer = ("refused", str(mistake))
        except Exception as fault:  # the parent restarts us, whatever it was
            answer = ("failed", f"{type(fault).__name__}: {fault}")
        pickle.dump(answer, channel)
        channel.flush()


if __name__ == "__main__":
    serve(int(sys.argv[1]))

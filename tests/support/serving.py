"""A server on a free port of this machine."""

from contextlib import contextmanager
from threading import Thread

from maniegs.serving.server import open_server


@contextmanager
def served(policy, key=None, port=0):
    """Yields its address."""
    with open_server(policy, "127.0.0.1", port, key) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield "ws://{}:{}".format(*server.socket.getsockname())

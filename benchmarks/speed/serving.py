"""What serving adds to an action: a round trip on loopback, beside a direct call."""

import time
from collections.abc import Iterator, Sequence
from threading import Thread

import numpy as np
from websockets.sync.client import connect

from agents.loading import load_for_evaluation
from benchmarks.speed.acting import SHIPPED
from benchmarks.speed.timing import Ratio, spread
from maniegs.data.episode import Episode
from maniegs.data.observation import Observation
from maniegs.serving.messages import pack, unpack
from maniegs.serving.server import open_server

_ROUNDS = 5


def measure(episodes: Sequence[Episode]) -> Iterator[Ratio]:
    """In the CPU time of both ends together, which other programs on the machine do not add to."""
    policy = load_for_evaluation(SHIPPED, "cpu")
    recorded = [episode.observation(0, policy.cameras) for episode in spread(episodes, 8)]
    with open_server(policy, "127.0.0.1", 0) as server, policy.borrow_actor() as agent:
        Thread(target=server.serve_forever, daemon=True).start()
        address = "ws://{}:{}".format(*server.socket.getsockname())
        with connect(address, compression=None, proxy=None) as connection:
            connection.recv()

            def served(observation: Observation) -> None:
                connection.send(pack({**observation, "reset": True}))
                unpack("the reply", connection.recv())

            def direct(observation: Observation) -> None:
                agent.reset()
                agent.act(observation)

            for zoom in (1, 4):
                observations = [_enlarged(observation, zoom) for observation in recorded]
                times = []
                for observation in observations * (_ROUNDS + 1):
                    for ask in (served, direct):
                        start = time.process_time()
                        ask(observation)
                        times.append(time.process_time() - start)
                sides = np.median(np.reshape(times, (-1, len(recorded), 2))[1:], 0).mean(0)
                height, width = observations[0]["cameras"][policy.cameras[0]]["depth"].shape
                yield Ratio(f"served / direct, {width}x{height}", *sides, at_most=1.1)


def _enlarged(observation: Observation, zoom: int) -> Observation:
    """The same scene in as many bytes as a camera with `zoom` times the resolution would send."""
    scale = np.array([[zoom, 0, (zoom - 1) / 2], [0, zoom, (zoom - 1) / 2], [0, 0, 1]])
    cameras = {
        name: view
        | {key: view[key].repeat(zoom, 0).repeat(zoom, 1) for key in ("rgb", "depth")}
        | {"intrinsics": scale @ view["intrinsics"]}
        for name, view in observation["cameras"].items()
    }
    return observation | {"cameras": cameras}

"""The command, with the client that a robot's computer would run."""

import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from agents import load_agent
from maniegs.data.dataset import read_dataset
from maniegs.serving.messages import pack

ROOT = Path(__file__).parents[2]
PYTHON = os.environ.get("MANIEGS_OPENPI_PYTHON")
ROBOT = """
import json, sys
from openpi_client.msgpack_numpy import unpackb
from openpi_client.websocket_client_policy import WebsocketClientPolicy

policy = WebsocketClientPolicy(sys.argv[1], api_key="sesame")
replies = [policy.infer(request) for request in unpackb(sys.stdin.buffer.read())["requests"]]
try:
    policy.infer({"prompt": "open the drawer"})
except RuntimeError as error:
    actions = [reply["actions"].tolist() for reply in replies]
    print(json.dumps([policy.get_server_metadata()["cameras"], actions, str(error)]))
"""


@pytest.mark.skipif(not PYTHON, reason="openpi-client needs NumPy 1: set MANIEGS_OPENPI_PYTHON")
def test_openpis_client_gets_the_agents_actions(tiny_run, demos):
    episode = read_dataset(demos / "open_drawer")[0]
    requests = [episode.observation(frame, ["front"]) for frame in episode.stops[:-1]]
    agent = load_agent(tiny_run, "cpu")
    expected = [agent.act(observation)[None] for observation in requests]
    for step, request in enumerate(requests):
        request |= {"prompt": request.pop("instruction"), "reset": step == 0}

    command = [sys.executable, ROOT / "run_agent.py", "serve", tiny_run, "--port", "0"]
    variables = os.environ | {"MANIEGS_API_KEY": "sesame"}
    with subprocess.Popen(command, env=variables, stderr=subprocess.PIPE, text=True) as server:
        try:
            opening = next(line for line in server.stderr if "ws://" in line)
            robot = subprocess.run(
                [PYTHON, "-I", "-c", ROBOT, re.search(r"ws://127\.0\.0\.1:\d+", opening)[0]],
                input=pack({"requests": requests * 2}),
                stdout=subprocess.PIPE,
                env={},
                check=True,
            )
        finally:
            server.send_signal(signal.SIGINT)
        assert "Traceback" not in server.stderr.read()
    cameras, actions, error = json.loads(robot.stdout)
    assert cameras == ["front"]
    np.testing.assert_allclose(actions, expected * 2, atol=1e-5)
    assert "lacks base_pose" in error

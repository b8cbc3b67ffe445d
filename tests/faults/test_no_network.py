import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import run_agent


def test_cached_models_serve_when_the_hub_drops_every_connection(demos, tiny_run, tmp_path):
    asked = []

    class Unreachable(BaseHTTPRequestHandler):
        def handle(self):
            asked.append(self.rfile.readline().decode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Unreachable) as hub:
        Thread(target=hub.serve_forever, daemon=True).start()
        endpoint = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "no_proxy": "127.0.0.1"}
        command = ["train", "--config", "tiny", "--data", demos / "open_drawer", "train.steps=1"]
        outcome = subprocess.run(
            [sys.executable, run_agent.__file__, *command],
            cwd=tmp_path,
            env=os.environ | endpoint | {"MANIEGS_CACHE": str(tmp_path)},
            capture_output=True,
            text=True,
        )
        hub.shutdown()
    assert outcome.returncode == 0, outcome.stderr
    assert "Retrying" not in outcome.stderr
    assert not [request for request in asked if "/resolve/" in request]

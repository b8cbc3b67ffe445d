"""Loading and reading behind a proxy that refuses every connection."""

import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from huggingface_hub.constants import HF_HUB_CACHE

from agents.config import load_config
from agents.language.entailment import load_entailment
from maniegs.base.hub import load_frozen, load_tokenizer

CONFIG = load_config("tiny").text
READ = """
import numpy as np
from agents.config import load_config
from agents.language.encoder import TextEncoder
from agents.repertoire import Skill
from agents.language.palette import Palette
from agents.language.reader import Reader
from maniegs.base.console import errors_as_messages

with errors_as_messages():
    config = load_config("tiny").text
    text, skills = TextEncoder(config), [Skill([["open the box"]], [[0.0]], 1, {})]
    for said in ("open the box", "get the box open", "get the box open"):
        reader = Reader(skills, text, config)
        reader.warm_up()
        print(reader.read(said, Palette(np.ones((1, 3)), np.ones((1, 3))), np.zeros(1)).refusal)
"""


@pytest.fixture
def read_with(tmp_path):
    """Reads in a process whose cache has only these models. Also counts the proxy's requests."""
    load_frozen(CONFIG.model, CONFIG.revision)
    load_tokenizer(CONFIG.model, CONFIG.revision)
    load_entailment(CONFIG.entailment_model, CONFIG.entailment_revision)
    asked = []

    class Refusing(BaseHTTPRequestHandler):
        def do_CONNECT(self):
            asked.append(self.path)
            self.send_error(403)

    def run(*models):
        for folder in ("models--" + model.replace("/", "--") for model in models):
            (tmp_path / folder).symlink_to(Path(HF_HUB_CACHE, folder))
        env = {k: v for k, v in os.environ.items() if not k.lower().endswith(("_proxy", "offline"))}
        address = f"127.0.0.1:{proxy.server_port}"
        env |= {"https_proxy": f"http://{address}", "HF_ENDPOINT": f"https://{address}"}
        # For its telemetry, the hub's client makes a request of its own before the first of ours.
        env |= {"HF_HUB_CACHE": str(tmp_path), "HF_HUB_DISABLE_TELEMETRY": "1"}
        done = subprocess.run([sys.executable, "-c", READ], env=env, capture_output=True, text=True)
        return done, len(asked)

    with ThreadingHTTPServer(("127.0.0.1", 0), Refusing) as proxy:
        Thread(target=proxy.serve_forever, daemon=True).start()
        yield run
        proxy.shutdown()


def test_cached_models_make_no_request(read_with):
    done, requests = read_with(CONFIG.model, CONFIG.entailment_model)
    assert (done.stdout.split(), requests) == (["None"] * 3, 0), done.stderr


def test_a_missing_second_model_is_tried_once_and_explained(read_with):
    done, requests = read_with(CONFIG.model)
    taught, *reworded = done.stdout.splitlines()
    assert (taught, requests) == ("None", 1), done.stderr
    assert [CONFIG.entailment_model in refusal for refusal in reworded] == [True, True]


def test_a_missing_text_model_gives_a_short_error(read_with):
    done, requests = read_with()
    assert (done.returncode, requests) == (2, 1), done.stderr
    assert CONFIG.model in done.stderr
    assert "Traceback" not in done.stderr

"""The processes that a test has started, known by a variable that they inherit."""

import os
import time
from contextlib import suppress
from pathlib import Path

MARK = "MANIEGS_TEST_MARK"


def marked(word=""):
    """Ids of the living ones whose command line holds `word`."""
    mark, found = f"{MARK}={os.environ[MARK]}\0".encode(), []
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if (
                mark in (folder / "environ").read_bytes()
                and word in (folder / "cmdline").read_text()
            ):
                found.append(int(folder.name))
    return found


def simulators():
    return marked("envs.rlbench.child")


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.01)

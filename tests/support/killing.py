"""python -m tests.support.killing KILLS FOLDER COMMAND...: kills a command at random moments.

Each attempt is a fork of this process, since a fresh one would spend all its time on imports.
It prints what each attempt left, as JSON lines.
"""

import hashlib
import json
import os
import random
import signal
import sys
import time
from pathlib import Path

from numba.np.ufunc import parallel

import run_agent
from maniegs.data.episode_file import read_episode
from maniegs.evaluation.results import read_results
from maniegs.training.checkpoint import checkpoints_in, read_checkpoint


def run(command, out):
    run_agent.app([*command, "--out", str(out)], standalone_mode=False)


def finished_work(out):
    """All that a reader finds in the folder, read to the end, as digests by name."""
    work = {}
    for path in out.glob("[!.]*/[!.]*.h5"):
        episode = read_episode(path)
        views = [episode.observation(frame, episode.views)["cameras"] for frame in episode.stops]
        images = [view[kind] for seen in views for view in seen.values() for kind in view]
        work[str(path.relative_to(out))] = _digest([episode.gripper_pose, *images])
    if checkpoints_in(out):
        checkpoint = read_checkpoint(out)
        work |= {f"step {step}": "taken" for step in range(checkpoint.step)}
        if not checkpoint.optimizer:
            work["weights"] = _digest(weights.numpy() for weights in checkpoint.weights.values())
    if (out / "episodes.jsonl").exists():
        for line in read_results(out).episodes:
            work[f"{line['task']} {line['episode']}"] = line
    return work


def _digest(arrays):
    return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()


def attempt(command, out, seconds):
    """The command's exit code, or minus the signal's number."""
    if not (child := os.fork()):
        code = 1
        try:
            # Forks share numba's lock: one killed while it held that would block all later ones.
            parallel._set_init_process_lock()
            run(command, out)
            code = 0
        finally:
            os._exit(code)
    deadline = time.monotonic() + seconds
    while not (ended := os.waitpid(child, os.WNOHANG))[0]:
        if time.monotonic() > deadline:
            os.kill(child, signal.SIGKILL)
        time.sleep(0.001)
    return os.waitstatus_to_exitcode(ended[1])


def main(kills, folder, command):
    log, sys.stdout = sys.stdout, sys.stderr
    run(command, folder / "undisturbed")
    print(json.dumps(finished_work(folder / "undisturbed")), file=log, flush=True)
    start = time.monotonic()
    attempt(command, folder / "timed", float("inf"))
    whole, chance, number = time.monotonic() - start, random.Random(0), 0
    while True:
        out = folder / f"disturbed {number}"
        code = attempt(command, out, 0.8 * whole * chance.random() if kills else float("inf"))
        print(json.dumps([number, code, finished_work(out)]), file=log, flush=True)
        if code == -signal.SIGKILL:
            kills -= 1
        elif code or not kills:
            return
        else:
            number += 1


if __name__ == "__main__":
    main(int(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])

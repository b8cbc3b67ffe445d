import json
import os
import subprocess
import sys
from pathlib import Path

ENTRYPOINT = Path(__file__).parents[3] / "docker/entrypoint.sh"


def enter(*arguments, **variables):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    # The entry point moves HOME, so the image names the model cache too.
    cache = os.environ.get("HF_HOME", Path("~/.cache/huggingface").expanduser())
    variables = os.environ | {"PATH": path, "HF_HOME": cache} | variables
    return subprocess.run([ENTRYPOINT, *arguments], env=variables, capture_output=True, text=True)


def test_it_turns_a_checkpoint_into_a_report(rlbench, tiny_run, tmp_path):
    results = tmp_path / "my results"
    options = ["--tasks", "open_drawer", "--episodes", "2", "--max-steps", "2"]
    ran = enter(*options, MANIEGS_CHECKPOINT=tiny_run, MANIEGS_RESULTS=results, TMPDIR=tmp_path)
    assert ran.returncode == 0, ran.stderr
    (run,) = json.loads((results / "report.json").read_text())["runs"]
    assert run["tasks"]["open_drawer"]["episodes"] == 2
    assert (results / "report.txt").read_text() == ran.stdout


def test_it_passes_other_commands_on(stand_in, tmp_path):
    ran = enter("report", tmp_path / "nowhere", TMPDIR=tmp_path)
    assert ran.returncode == 2
    assert "nowhere: no such folder" in ran.stderr

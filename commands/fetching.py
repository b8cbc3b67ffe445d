"""Getting a shipped policy without a checkout. Its licence keeps it out of the package."""

import json
import shutil
import subprocess
from importlib.metadata import Distribution, PackageNotFoundError
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Argument, Option

from maniegs.base.console import say
from maniegs.base.errors import InputError, reading, unknown_name, writing

_FOLDER = "checkpoints"


def fetch(
    name: Annotated[str, Argument(help="rlbench-cpu or rlbench-15.")],
    out: Annotated[Path | None, Option(help=f"Its folder.  [default: {_FOLDER}/NAME]")] = None,
    source: Annotated[
        str | None, Option(help="ManiEGS's git address.  [default: the one that pip installed]")
    ] = None,
) -> None:
    """Download a shipped policy, of the version that is installed."""
    address, commit = (source, "HEAD") if source else _installed_from()
    if (out := out or Path(_FOLDER, name)).exists():
        raise InputError(f"{out}: exists already; choose another --out")
    with writing(out):
        out.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".", dir=out.parent) as clone:
            _git(address, "init", "--", clone)
            _git(address, f"--git-dir={clone}/.git", "fetch", "--depth=1", "--", address, commit)
            _git(address, "-C", clone, "checkout", "FETCH_HEAD", "--", _FOLDER)
            if name not in (names := sorted(p.name for p in Path(clone, _FOLDER).iterdir())):
                raise unknown_name("shipped policy", name, names)
            shutil.move(Path(clone, _FOLDER, name), out)
    say(f"The policy is {out}. It is for non-commercial research only: see {out / 'README.md'}")


def _installed_from() -> tuple[str, str]:
    """The address and the commit, as pip has noted them."""
    try:
        origin = json.loads(Distribution.from_name("maniegs").read_text("direct_url.json") or "{}")
    except PackageNotFoundError:
        origin = {}
    if not {"vcs_info", "dir_info"} & origin.keys():
        raise InputError("ManiEGS was not installed from a git repository, so give --source")
    return origin["url"], origin.get("vcs_info", {}).get("commit_id", "HEAD")


def _git(address: str, *arguments: str) -> None:
    with reading(address, "the repository with git"):
        done = subprocess.run(["git", *arguments], capture_output=True, text=True, errors="replace")
    if done.returncode:
        cause = done.stderr.strip().partition("\n")[0]
        raise InputError(f"{address}: the policies cannot be fetched: {cause}")

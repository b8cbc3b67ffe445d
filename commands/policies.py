"""The ways in which a command's argument can name a policy."""

import re
from pathlib import Path

from maniegs.evaluation.policies import PolicyUnderTest, imported_policy


def load_policy(name: str, device: str | None, api_key: str | None = None) -> PolicyUnderTest:
    """A run, `module:name` or `ws://HOST:PORT`. A path that exists is always a run."""
    if re.match("wss?://", name):
        from maniegs.serving.client import served_policy

        return served_policy(name, api_key)
    if re.fullmatch(r"[^/\\]+:[\w.]+", name) and not Path(name).exists():
        return imported_policy(name)
    from agents.loading import load_for_evaluation

    return load_for_evaluation(Path(name), device)

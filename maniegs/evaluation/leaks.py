"""Noticing that a checkpoint is being tested on what it has seen."""

from collections.abc import Iterable, Sequence

from maniegs.base.console import warn


def warn_if_trained_on(trained_on: Iterable[str], tested_on: Sequence[str]) -> int:
    """Compare episodes' fingerprints, and return how many of `tested_on` were trained on."""
    seen = set(trained_on)
    if leaked := sum(fingerprint in seen for fingerprint in tested_on):
        warn(
            f"the checkpoint trained on {leaked} of these {len(tested_on)} episodes, "
            "so the figures overstate how it does on new ones"
        )
    return leaked

"""Whether one sentence follows from another, by a pretrained model.

Similar sentences may ask for opposites: to a text model, "close the drawer" is nearer to "open the
drawer" than "pull the handle" is.
"""

from collections.abc import Sequence
from functools import cache
from threading import Lock

import torch

from maniegs.base.arrays import Array
from maniegs.base.errors import InputError
from maniegs.base.hub import is_downloaded, load_frozen, load_tokenizer


class Entailment:
    def __init__(self, name: str, revision: str | None) -> None:
        self._model = load_frozen(name, revision, "AutoModelForSequenceClassification")
        self._tokenizer = load_tokenizer(name, revision)
        self._lock = Lock()  # a tokenizer cannot serve two threads at once
        labels = {label.lower(): index for index, label in self._model.config.id2label.items()}
        if "entailment" not in labels:
            raise InputError(f"{name}: has no label 'entailment'")
        self._label = labels["entailment"]

    @torch.no_grad()
    def __call__(self, pairs: Sequence[tuple[str, str]]) -> Array:
        """The log odds that the second sentence of each pair follows from the first."""
        with self._lock:
            batch = self._tokenizer(list(pairs), padding=True, truncation=True, return_tensors="pt")
        odds: Array = self._model(**batch).logits.softmax(1)[:, self._label].logit(1e-4).numpy()
        return odds


load_entailment = cache(Entailment)


@cache
def download_entailment(name: str, revision: str | None) -> str | None:
    """Why the model cannot be had, if so. It is tried once, and before the robot moves."""
    try:
        if not is_downloaded(name, revision):
            load_entailment(name, revision)
    except InputError as fault:
        return str(fault)
    return None

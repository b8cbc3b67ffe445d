"""Frozen models from the Hugging Face hub, or from a folder."""

from pathlib import Path
from typing import Any

import transformers
from huggingface_hub import hf_hub_download

from maniegs.errors import reading


def pinned_revision(name: str, revision: str | None) -> str | None:
    """The commit that a hub model's `revision` stands for now. A folder has none."""
    if Path(name).is_dir():
        return None
    with reading(name, "the model from the Hugging Face hub", ValueError):
        return Path(hf_hub_download(name, "config.json", revision=revision)).parent.name


def load_frozen(name: str, revision: str | None = None) -> Any:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    with reading(name, "the model", ValueError):
        model = transformers.AutoModel.from_pretrained(name, revision=revision, dtype="float32")
    return model.eval().requires_grad_(False)


def load_tokenizer(name: str, revision: str | None) -> Any:
    with reading(name, "the model's tokenizer", ValueError):
        return transformers.AutoTokenizer.from_pretrained(name, revision=revision)

"""Frozen models from the Hugging Face hub, or from a folder."""

import hashlib
from pathlib import Path
from typing import Any

import transformers
from huggingface_hub import hf_hub_download, try_to_load_from_cache

from maniegs.base.errors import InputError, reading


def pinned_revision(name: str, revision: str | None) -> str | None:
    """The commit that a hub model's `revision` stands for, by the cache if it knows.

    Cached files of a commit load with no network. A folder has no commit.
    """
    if Path(name).is_dir():
        return None
    if Path(name).is_absolute() or name.startswith((".", "~")):
        raise InputError(f"{name}: no such folder of a model")
    with reading(name, "the model from the Hugging Face hub", ValueError):
        cached = _cached(name, "config.json", revision)
        return Path(cached or hf_hub_download(name, "config.json", revision=revision)).parent.name


def model_files(folder: Path) -> list[Path]:
    """Loading reads nothing from subfolders."""
    return sorted(path for path in folder.glob("[!.]*") if path.is_file())


def folder_digest(folder: Path) -> str:
    """For a model in a folder, this stands in for the revision."""
    digest = hashlib.sha256()
    for path in model_files(folder):
        with path.open("rb") as file:
            digest.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]


def is_downloaded(name: str, revision: str | None) -> bool:
    return Path(name).is_dir() or bool(_cached(name, "model.safetensors", revision))


def load_frozen(name: str, revision: str | None = None, kind: str = "AutoModel") -> Any:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    revision = pinned_revision(name, revision)
    with reading(name, "the model", ValueError):
        model = getattr(transformers, kind).from_pretrained(
            name, revision=revision, dtype="float32"
        )
    return model.eval().requires_grad_(False)


def load_tokenizer(name: str, revision: str | None) -> Any:
    revision = pinned_revision(name, revision)
    # Even with every file cached, it would ask the hub for chat templates.
    cached = bool(revision and _cached(name, "tokenizer.json", revision))
    with reading(name, "the model's tokenizer", ValueError):
        return transformers.AutoTokenizer.from_pretrained(
            name, revision=revision, local_files_only=cached
        )


def _cached(name: str, file: str, revision: str | None) -> str | None:
    path = try_to_load_from_cache(name, file, revision=revision)
    return path if isinstance(path, str) else None

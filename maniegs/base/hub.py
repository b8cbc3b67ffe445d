"""Frozen models from the Hugging Face hub, or from a folder. What is cached needs no network."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from huggingface_hub import (
    get_hf_file_metadata,
    hf_hub_download,
    hf_hub_url,
    try_to_load_from_cache,
)
from safetensors import SafetensorError

from maniegs.base.errors import InputError, reading

# A model has one file of each list.
_WEIGHTS = ("model.safetensors", "pytorch_model.bin")
_VOCABULARIES = ("tokenizer.json", "vocab.txt", "merges.txt", "spm.model")
_ANSWER_SECONDS = 5


def pinned_revision(name: str, revision: str | None) -> str | None:
    """The commit that a hub model's `revision` stands for, by the cache if it knows.

    A folder has no commit.
    """
    if _is_folder(name):
        return None
    if folder := _cached(name, revision):
        return folder.name
    with _downloading(name, revision):
        return Path(hf_hub_download(name, "config.json", revision=revision)).parent.name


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
    return _is_folder(name) or bool(_cached(name, revision, _WEIGHTS, _VOCABULARIES))


def load_frozen(name: str, revision: str | None = None, kind: str = "AutoModel") -> Any:
    model = _load(kind, name, revision, _WEIGHTS, dtype="float32")
    return model.eval().requires_grad_(False)


def load_tokenizer(name: str, revision: str | None) -> Any:
    return _load("AutoTokenizer", name, revision, _VOCABULARIES)


def _load(
    kind: str, name: str, revision: str | None, files: tuple[str, ...], **options: str
) -> Any:
    import transformers  # which takes seconds, and most runs need no model

    load = getattr(transformers, kind).from_pretrained
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    # Given a name, transformers asks the hub for optional files, even if the rest is cached.
    if folder := Path(name) if _is_folder(name) else _cached(name, revision, files):
        with reading(folder, "the model", ValueError, SafetensorError):
            return load(folder, **options)
    with _downloading(name, revision):
        return load(name, revision=revision, **options)


@contextmanager
def _downloading(name: str, revision: str | None) -> Iterator[None]:
    """Ask once whether the hub answers: a download would retry each file for half a minute."""
    # The hub's client lets out the errors of whichever HTTP library its version uses.
    with reading(name, "the model, which is not cached, from the Hugging Face hub", Exception):
        url = hf_hub_url(name, "config.json", revision=revision)
        get_hf_file_metadata(url, timeout=_ANSWER_SECONDS)
        yield


def _is_folder(name: str) -> bool:
    if not Path(name).is_dir() and (Path(name).is_absolute() or name.startswith((".", "~"))):
        raise InputError(f"{name}: no such folder of a model")
    return Path(name).is_dir()


def _cached(name: str, revision: str | None, *needs: tuple[str, ...]) -> Path | None:
    """The cache's folder, if it has the settings and one file of each of the `needs`."""
    with reading(name, "the model", ValueError):
        settings = try_to_load_from_cache(name, "config.json", revision=revision)
    if not isinstance(settings, str):
        return None
    folder = Path(settings).parent
    return folder if all(any((folder / f).exists() for f in files) for files in needs) else None

"""A text model that was given as a folder. The run keeps a copy, so that it can be moved."""

import shutil
from dataclasses import replace
from pathlib import Path

from agents.config import AgentConfig, TextConfig
from maniegs.base.errors import InputError, writing
from maniegs.base.hub import folder_digest, model_files

_COPY = "text_model"


def keep_text_model(config: TextConfig, run: Path) -> None:
    """A run whose earlier policies have other models keeps a numbered copy of each."""
    if not (source := Path(config.model)).is_dir():
        return
    copies, partial = _copies(run), run / f".{_COPY}.partial"
    if folder_digest(source) not in map(folder_digest, copies):
        with writing(copy := run / (f"{_COPY}_{len(copies)}" if copies else _COPY)):
            partial.mkdir(exist_ok=True)
            for path in model_files(source):
                shutil.copyfile(path, partial / path.name)
            partial.rename(copy)


def with_text_model_found(config: AgentConfig, run: Path) -> AgentConfig:
    """With the run's copy, if the folder that it trained with is gone or has changed."""
    text = config.text
    if not Path(text.model).is_absolute():
        return config
    for folder in (Path(text.model), *_copies(run)):
        if folder.is_dir() and (text.revision is None or text.revision == folder_digest(folder)):
            return replace(config, text=replace(text, model=str(folder)))
    raise InputError(
        f"{run}: was trained with the text model {text.model}, which is gone or has changed. "
        f"Put a copy of that folder, as it was, at {run / _COPY}"
    )


def _copies(run: Path) -> list[Path]:
    return sorted(filter(Path.is_dir, run.glob(f"{_COPY}*")))

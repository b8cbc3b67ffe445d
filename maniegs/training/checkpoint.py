"""Checkpoints: one safetensors file with the weights and all that is needed to use them."""

import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zlib import crc32

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

from maniegs.base.errors import InputError, reading
from maniegs.base.files import check_format, write_bytes

FORMAT, FORMAT_VERSION = "maniegs-checkpoint", 7
_KEPT = 2


@dataclass(frozen=True, eq=False)
class Checkpoint:
    path: Path
    version: int  # of the format
    step: int
    description: dict[str, Any]  # the resolved config, and what the run was trained on
    weights: dict[str, Tensor]
    optimizer: dict[str, Tensor]  # empty once the run is complete
    arrays: dict[str, Tensor]  # whatever else acting needs, which no gradient changes

    @property
    def finished(self) -> bool:
        return not self.optimizer

    def sha256(self) -> str:
        return hashlib.sha256(self.path.read_bytes()).hexdigest()

    def load_into(self, model: nn.Module) -> None:
        try:
            model.load_state_dict(self.weights)
        except RuntimeError as mismatch:
            detail = str(mismatch).splitlines()[1].strip()[:160]
            raise InputError(f"{self.path}: the weights do not fit the config: {detail}") from None


def checkpoints_in(folder: Path) -> list[Path]:
    """A run's checkpoints, the oldest first."""
    matches = (re.fullmatch(r"step-([0-9]+)\.safetensors", path.name) for path in folder.glob("*"))
    return [folder / match[0] for match in sorted(filter(None, matches), key=lambda m: int(m[1]))]


def write_checkpoint(
    folder: Path,
    step: int,
    description: dict[str, Any],
    weights: dict[str, Tensor],
    optimizer: dict[str, Tensor],
    arrays: dict[str, Tensor] | None = None,
) -> Path:
    """Add a checkpoint to a run, and drop all but the newest few."""
    groups = {"weights": weights, "optimizer": optimizer, "arrays": arrays or {}}
    tensors = {
        f"{group}.{name}": tensor.detach().cpu().contiguous()
        for group, named in groups.items()
        for name, tensor in named.items()
    }
    header = {"format": FORMAT, "format_version": FORMAT_VERSION, "step": step}
    metadata = {key: str(value) for key, value in header.items()}
    path = folder / f"step-{step:06}.safetensors"
    metadata["description"] = json.dumps(description)
    write_bytes(path, _serialised(tensors, metadata | {"checksum": _checksum(metadata, tensors)}))
    for old in checkpoints_in(folder)[:-_KEPT]:
        old.unlink()
    return path


def read_checkpoint(run: Path) -> Checkpoint:
    """Read a checkpoint file, or the newest one in a training folder."""
    if not run.exists():
        raise InputError(f"{run}: no such training folder or checkpoint")
    if not (paths := checkpoints_in(run) if run.is_dir() else [run]):
        raise InputError(f"{run}: holds no checkpoint (step-*.safetensors)")
    path = paths[-1]
    faults = (SafetensorError, KeyError, ValueError)
    with reading(path, "the checkpoint", *faults), safe_open(path, "pt") as file:
        header = file.metadata() or {}
        check_format(path, header, FORMAT, FORMAT_VERSION)
        groups: dict[str, dict[str, Tensor]] = {"weights": {}, "optimizer": {}, "arrays": {}}
        tensors = {key: file.get_tensor(key).clone() for key in file.keys()}  # noqa: SIM118
        if "checksum" in header and header["checksum"] != _checksum(header, tensors):
            raise InputError(f"{path}: the checkpoint is damaged: its checksum does not match")
        for key, tensor in tensors.items():
            group, name = key.split(".", 1)
            groups[group][name] = tensor
        version, step = int(header["format_version"]), int(header["step"])
        return Checkpoint(path, version, step, json.loads(header["description"]), **groups)


def read_trained(run: Path) -> Checkpoint:
    """As `read_checkpoint`, but a folder's training must have ended."""
    checkpoint = read_checkpoint(run)
    if run.is_dir() and not checkpoint.finished:
        raise InputError(
            f"{run}: its training is not finished, and has reached step {checkpoint.step:,}. "
            "Run the command that began it again, to resume it. "
            f"To use it as it is, name the file {checkpoint.path}"
        )
    return checkpoint


def check_same_data(resume: Checkpoint, digest: str) -> None:
    if (stored := resume.description["data"]) != digest:
        raise InputError(
            f"{resume.path.parent}: holds a run on other data (data digest was {stored}, now "
            f"{digest}). To train on this data, choose another --out"
        )


def _serialised(tensors: dict[str, Tensor], metadata: dict[str, str]) -> bytes:
    """With a sorted header. The library's order varies, and results resume by the file's hash."""
    content = save(tensors, metadata)
    end = 8 + int.from_bytes(content[:8], "little")
    header = json.dumps(json.loads(content[8:end]), sort_keys=True, separators=(",", ":")).encode()
    return content[:8] + header.ljust(end - 8) + content[end:]


def _checksum(header: dict[str, str], tensors: dict[str, Tensor]) -> str:
    """A flipped bit leaves a file that still loads, and acts wrongly."""
    checksum = crc32((header["step"] + header["description"]).encode())
    for name, tensor in sorted(tensors.items()):
        checksum = crc32(f"{name} {tensor.dtype} {list(tensor.shape)}".encode(), checksum)
        checksum = crc32(tensor.numpy().tobytes(), checksum)
    return f"{checksum:08x}"

"""Reading YAML presets, users' files and `key=value` overrides into checked dataclasses."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, TypeVar, cast, get_type_hints

from omegaconf import DictConfig, ListConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import MarkedYAMLError, YAMLError

from maniegs.base.errors import InputError, reading, unknown_name
from maniegs.base.files import write_text

Schema = TypeVar("Schema")


def load_settings(
    schema: type[Schema], name: str, overrides: Sequence[str], presets: Path, base: str
) -> Schema:
    """The preset or file `name`, over those that it `extends` (`base` by default)."""
    files = _layers(_locate(name, presets, Path()), presets, [base], [])
    layers = [(str(path), content) for path, content in files.items()]
    for override in overrides:
        if not override.partition("=")[0] or "=" not in override:
            raise InputError(f"'{override}' is no setting: write key=value, as in train.steps=100")
        with _explained(override):
            layers.append((override, _tidied(OmegaConf.from_dotlist([override]))))
    return _build(schema, layers)


def settings_from(schema: type[Schema], values: Mapping[str, Any], source: Path) -> Schema:
    """Settings that were stored whole in `source`."""
    return _build(schema, [(str(source), OmegaConf.create(dict(values)))])


def write_settings(run: Path, values: Mapping[str, Any]) -> None:
    """Into the run's `config.yaml`, or beside it if that is a file of the user's own."""
    path = run / "config.yaml"
    if path.exists() and not _was_written_here(path):
        path = run / "config.resolved.yaml"
    write_text(path, OmegaConf.to_yaml(dict(values)))


def _was_written_here(path: Path) -> bool:
    with suppress(YAMLError, OmegaConfBaseException, ValueError):
        text = OmegaConf.to_yaml(content := OmegaConf.load(path))
        return text == path.read_text(encoding="utf-8") and "train" in content and "seed" in content
    return False


def _tidied(layer: DictConfig) -> DictConfig:
    """With keys in lower case, and `1e4` as the whole number that it is."""

    def tidy(value: Any) -> Any:
        if isinstance(value, dict):
            lowered = {str(key).lower(): tidy(inner) for key, inner in value.items()}
            if len(lowered) < len(value):
                raise ValueError(f"a key comes twice among {', '.join(map(str, value))}")
            return lowered
        return int(value) if isinstance(value, float) and value.is_integer() else value

    return cast(DictConfig, OmegaConf.create(tidy(OmegaConf.to_container(layer))))


def _locate(name: str, presets: Path, beside: Path) -> Path:
    paths = [path for path in presets.rglob("*.yaml") if path.parent != presets / "mae"]
    known = {path.relative_to(presets).with_suffix("").as_posix(): path for path in paths}
    if name in known or (name.lower() in known and not (beside / name).is_file()):
        return known[name.lower()]
    if (beside / name).suffix.lower() in (".yaml", ".yml") or (beside / name).is_file():
        return beside / name
    raise unknown_name("preset", name, known)


def _layers(path: Path, presets: Path, default: list[str], seen: list[Path]) -> dict[Path, Any]:
    """The files that make up `path`, in order and once each.

    A user's file that says nothing extends `default`, unless it follows another in a list.
    """
    if path.resolve() in seen:
        raise InputError(f"{path}: extends itself")
    content = read_settings_file(path)
    with _explained(str(path)):
        names = content.pop("extends", [] if presets in path.parents else default)
        names = names if isinstance(names, list | ListConfig) else [names]
        parents = [_locate(str(name), presets, path.parent) for name in names]
    layers: dict[Path, Any] = {}
    for place, parent in enumerate(parents):
        layers |= _layers(parent, presets, [] if place else default, [*seen, path.resolve()])
    return layers | {path: content}


def read_settings_file(path: Path) -> DictConfig:
    with reading(path, "the config", YAMLError, OmegaConfBaseException, ValueError):
        try:
            content = OmegaConf.load(path)
        except MarkedYAMLError as fault:
            mark = fault.problem_mark
            place = f"line {mark.line + 1}, column {mark.column + 1}: " if mark else ""
            raise ValueError(f"{place}{fault.problem}") from fault
        if not isinstance(content, DictConfig):
            raise InputError(f"{path}: a config must be a mapping of keys to values")
        return _tidied(content)


def _build(schema: type[Schema], layers: list[tuple[str, Any]]) -> Schema:
    merged = OmegaConf.structured(schema)
    for source, layer in layers:
        with _explained(source):
            _check_keys(schema, OmegaConf.to_container(layer), "")
            merged = OmegaConf.merge(merged, layer)
    with _explained(layers[-1][0]):
        return cast(Schema, OmegaConf.to_object(merged))


def _check_keys(schema: Any, values: Any, prefix: str) -> None:
    if not is_dataclass(schema):
        return
    if not isinstance(values, dict):
        raise InputError(f"{prefix[:-1]} is a section; set its keys one by one")
    known = [field.name for field in fields(schema)]
    for key, value in values.items():
        if key not in known:
            raise unknown_name("key", f"{prefix}{key}", (prefix + name for name in known))
        _check_keys(get_type_hints(schema)[key], value, f"{prefix}{key}.")


@contextmanager
def _explained(source: str) -> Iterator[None]:
    try:
        yield
    except (OmegaConfBaseException, YAMLError, TypeError, ValueError) as fault:
        key = f"{fault.full_key}: " if getattr(fault, "full_key", None) else ""  # type: ignore[union-attr]
        raise InputError(f"{source}: {key}{str(fault).splitlines()[0]}") from fault

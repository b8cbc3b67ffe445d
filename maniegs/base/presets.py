"""Reading YAML presets, users' files and `key=value` overrides into checked dataclasses."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import is_dataclass
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Any, TypeVar, cast, get_args, get_type_hints

import yaml
from pydantic import ConfigDict, TypeAdapter, ValidationError

from maniegs.base import yaml_text
from maniegs.base.errors import InputError, reading, unknown_name
from maniegs.base.files import write_text

Schema = TypeVar("Schema")
KeyPath = Sequence[str | int]

_RULES = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
_UNKNOWN_KEY = "unexpected_keyword_argument"


def load_settings(
    schema: type[Schema],
    name: str,
    overrides: Sequence[str],
    presets: Path,
    base: str,
    upgrade: Callable[[Any], Mapping[str, Any]] = dict,
) -> Schema:
    """The preset or file `name`, over those that it `extends` (`base` by default).

    A file that `write_settings` wrote goes through `upgrade`, as it may be an earlier release's.
    """
    files = _layers(_locate(name, presets, Path()), presets, [base], [])
    layers = [(str(p), upgrade(own) if _was_written_here(p) else own) for p, own in files.items()]
    return _build(schema, [*layers, *((each, _override(each)) for each in overrides)])


def settings_from(schema: type[Schema], values: Mapping[str, Any], source: Path) -> Schema:
    """Settings that were stored whole in `source`."""
    return _build(schema, [(str(source), values)])


def read_settings_file(path: Path) -> dict[str, Any]:
    with reading(path, "the config", ValueError):
        content = yaml_text.parse(path.read_bytes())
    if not isinstance(content, dict | None):
        raise InputError(f"{path}: a config must be a mapping of keys to values")
    return content or {}


def merged(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """A copy in which later values replace earlier ones, within sections too."""
    result: dict[str, Any] = {}
    for layer in layers:
        for key, value in layer.items():
            earlier = result[key] if isinstance(result.get(key), Mapping) else {}
            result[key] = merged(earlier, value) if isinstance(value, Mapping) else value
    return result


def write_settings(run: Path, values: Mapping[str, Any]) -> None:
    """Into the run's `config.yaml`, or beside it if that is a file of the user's own."""
    path = run / "config.yaml"
    if path.exists() and not _was_written_here(path):
        path = run / "config.resolved.yaml"
    write_text(path, yaml_text.dump(dict(values)))


def _was_written_here(path: Path) -> bool:
    with suppress(yaml.YAMLError, ValueError, TypeError):
        content = yaml.safe_load(text := path.read_text(encoding="utf-8"))
        return text == yaml_text.dump(content) and "train" in content and "seed" in content
    return False


def _override(text: str) -> dict[str, Any]:
    key, equals, value = text.partition("=")
    if not (key and equals):
        raise InputError(f"'{text}' is no setting: write key=value, as in train.steps=100")
    with reading(text, "the value", ValueError):
        layer = yaml_text.parse_value(value.strip())
    for name in reversed(key.strip().lower().split(".")):
        layer = {name: layer}
    return cast(dict[str, Any], layer)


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
    names = content.pop("extends", [] if presets in path.parents else default)
    layers: dict[Path, Any] = {}
    for place, name in enumerate(names if isinstance(names, list) else [names]):
        try:
            parent = _locate(str(name), presets, path.parent)
        except InputError as fault:
            raise InputError(f"{path}: {fault}") from None
        layers |= _layers(parent, presets, [] if place else default, [*seen, path.resolve()])
    return layers | {path: content}


def _build(schema: type[Schema], layers: list[tuple[str, Mapping[str, Any]]]) -> Schema:
    values = merged(*(layer for _, layer in layers))
    try:
        return cast(Schema, _validator(cast(Any, schema)).validate_python([values])[0])
    except ValidationError as faults:
        # A mistyped key is often also why another is missing.
        fault = min(faults.errors(), key=lambda each: each["type"] != _UNKNOWN_KEY)
        path = fault["loc"][1:]
        sources = [source for source, layer in layers if _sets(layer, path)] or [layers[-1][0]]
        raise InputError(f"{sources[-1]}: {_explanation(schema, path, fault)}") from None


@cache
def _validator(schema: Any) -> TypeAdapter[Any]:
    """Of a list, since pydantic takes no rules for a bare dataclass."""
    return TypeAdapter(list[schema], config=_RULES)


def _sets(layer: Any, path: KeyPath) -> bool:
    if not path or not isinstance(layer, Mapping):
        return True
    return path[0] in layer and _sets(layer[path[0]], path[1:])


def _explanation(schema: Any, path: KeyPath, fault: Mapping[str, Any]) -> str:
    key = ".".join(map(str, path))
    if fault["type"] == _UNKNOWN_KEY:
        prefix = key.removesuffix(str(path[-1]))
        return str(unknown_name("key", key, (prefix + each for each in _keys(schema, path[:-1]))))
    if fault["type"] == "value_error":  # a section's own check
        return str(fault["ctx"]["error"])
    if fault["type"] == "missing" or fault["input"] is None:
        return f"{key} needs a value"
    if fault["type"] == "dataclass_type":
        return f"{key} is a section; set its keys one by one"
    wanted = fault["msg"].removeprefix("Input ").partition(", ")[0]
    return f"{key} {wanted}, not {fault['input']!r:.60}"


def _keys(section: Any, path: KeyPath) -> list[str]:
    for step in path:
        hints = get_type_hints(section) if is_dataclass(section) else None
        section = hints[str(step)] if hints else get_args(section)[-1]
        if isinstance(section, UnionType):  # an optional section
            section = get_args(section)[0]
    return list(get_type_hints(section))

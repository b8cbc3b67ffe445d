"""YAML in which text stays as it was typed: `no` is no boolean, `1:30` no time, `010` not octal."""

import re
from typing import Any

import yaml

_NULL = re.compile(r"(~|null|Null|NULL|)\Z")
_NUMBER = re.compile(r"[-+]?((\d+(_\d+)*\.?\d*|\.\d+)([eE][-+]?\d+)?|\.inf)\Z", re.ASCII)


class Numeral(float):
    """A number that keeps its spelling, such as `1.10`, in case it turns out to be a name."""

    spelling: str

    def __str__(self) -> str:
        return self.spelling


def parse(document: bytes | str) -> Any:
    """Keys come in lower case. Raises `ValueError` with the place of a fault."""
    try:
        return yaml.load(document, _Loader)
    except yaml.MarkedYAMLError as fault:
        mark = fault.problem_mark
        place = f"line {mark.line + 1}, column {mark.column + 1}: " if mark else ""
        raise ValueError(f"{place}{fault.problem}") from fault
    except (yaml.YAMLError, RecursionError) as fault:
        raise ValueError(str(fault)) from fault


def parse_value(text: str) -> Any:
    """A value on the command line, where only a list, a mapping or a quote is YAML."""
    if text.startswith(tuple("[{'\"")):
        return parse(text)
    return None if _NULL.match(text) else _number(text) if _NUMBER.match(text) else text


def dump(values: Any) -> str:
    return yaml.dump(values, Dumper=_Dumper, sort_keys=False, allow_unicode=True)


def _number(text: str) -> float:
    if re.fullmatch("0|-?[1-9][0-9]*", text):
        return int(text)
    number = Numeral(text.replace(".inf", "inf"))
    number.spelling = text
    return number


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        names = set()
        for key, _ in node.value:
            if (name := str(key.value).lower()) in names:
                problem = f"the key {name} comes twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            names.add(name)
        return {str(k).lower(): value for k, value in super().construct_mapping(node, deep).items()}


class _Dumper(yaml.SafeDumper):
    """It quotes text that YAML 1.1 or 1.2 would take for anything else."""


_Loader.add_implicit_resolver("tag:yaml.org,2002:null", _NULL, None)
_Loader.add_implicit_resolver("tag:yaml.org,2002:merge", re.compile(r"<<\Z"), None)
_Loader.add_implicit_resolver("!number", _NUMBER, None)
_Loader.add_constructor("!number", lambda _, node: _number(node.value))
_Dumper.add_implicit_resolver("!number", _NUMBER, None)

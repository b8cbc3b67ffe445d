"""Text in settings stays as it was typed, and a number is the decimal that it looks like."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from maniegs import InputError
from maniegs.base.presets import load_settings, settings_from, write_settings


@dataclass(frozen=True)
class Camera:
    name: str


@dataclass(frozen=True)
class Settings:
    name: str = ""
    names: list[str] = field(default_factory=list)
    steps: int = 0
    rate: float | None = 1.0
    flag: bool = False
    values: Any = None
    cameras: list[Camera] | None = None


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("settings")
    (folder / "presets").mkdir()
    (folder / "presets/base.yaml").touch()
    return folder


@pytest.fixture(scope="module")
def load(folder):
    def load(text, *overrides):
        if text is not None:
            (folder / "config.yaml").write_text(text, encoding="utf-8")
        path = str(folder / "config.yaml")
        return load_settings(Settings, path, overrides, folder / "presets", "base")

    return load


TEXTS = [
    *("${HOME}", "${oc.env:HOME}", "a ${", r"\${x}", "???", "which ??? one", "no", "On", "True"),
    *("1:30", "010", "1_000", "1.10", "1e3", "0x1F", "0o7", "+5", "-0", "7", ".inf", ".nan"),
    *("2024-01-02", "=", "None", "123456789012345678901234567890", "台所", "١٢"),
]


@pytest.mark.parametrize("text", TEXTS)
def test_text_stays_text_in_a_file_and_in_an_override(load, text):
    settings = load(f"name: {text}\nnames:\n- {text}\ncameras:\n- name: {text}")
    assert (settings.name, settings.names, settings.cameras) == (text, [text], [Camera(text)])
    assert load("", f"name={text}").name == text


@pytest.mark.parametrize("text", ["cup #2", "note: lift it", "*", "@home", "a=b", "- x", "!x"])
def test_an_override_is_no_yaml_document(load, text):
    assert load("", f"name={text}").name == text


@given(st.sampled_from([*TEXTS, "null", "", "<<"]) | st.text())
def test_written_settings_read_back(load, folder, text):
    settings = Settings(text, [text], rate=1e-5, values=[text, 1.5])
    (folder / "config.yaml").unlink(missing_ok=True)
    write_settings(folder, asdict(settings))
    assert load(None) == settings
    assert yaml.safe_load((folder / "config.yaml").read_bytes()) == asdict(settings)
    assert settings_from(Settings, json.loads(json.dumps(asdict(settings))), folder) == settings


@pytest.mark.parametrize(
    ("key", "text", "value"),
    [
        ("steps", "0100", 100),
        ("steps", "089", 89),
        ("steps", "1_000", 1000),
        ("steps", "1e4", 10_000),
        ("steps", str(2**63 - 1), 2**63 - 1),
        ("rate", "5e-4", 0.0005),
        ("rate", "010", 10.0),
        ("rate", "null", None),
        ("flag", "Yes", True),
        ("flag", "off", False),
        ("values", "[010, 1.10, 1e3, no, 1:30, '2']", [10, 1.1, 1000, "no", "1:30", "2"]),
    ],
)
def test_other_values_mean_what_they_look_like(load, key, text, value):
    assert getattr(load(f"{key}: {text}"), key) == getattr(load("", f"{key}={text}"), key) == value


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("steps: 1:30", "steps should be a valid integer, not '1:30'"),
        ("steps: ${rate}", "steps should be a valid integer"),
        ("cameras: [{nam: top}]", "Did you mean 'cameras.0.name'"),
        ("cameras: [{}]", "cameras.0.name needs a value"),
        ("name:", "name needs a value"),
        ("values: " + "[" * 2000, "cannot read"),
    ],
    ids=lambda text: text[:20],
)
def test_a_fault_is_put_down_to_the_file_that_has_it(load, text, message):
    with pytest.raises(InputError, match=rf"config\.yaml: .*{message}"):
        load(text, "flag=true")


def test_anchors_and_merge_keys_work(load):
    cameras = load("cameras:\n- &first {name: a}\n- {<<: *first}\n- {<<: *first, name: b}").cameras
    assert [camera.name for camera in cameras] == ["a", "a", "b"]

"""Preparation is done once, and again only if something that it depends on has changed."""

import os
import shutil
import sys

import h5py
import pytest
import torch
from safetensors.torch import save_file

from agents.config import load_config
from agents.learning import frames
from agents.learning.transitions import keyframe_transitions, training_transitions
from maniegs import InputError
from maniegs.data.dataset import read_dataset
from maniegs.perception.perception import Perception
from maniegs.training.cache import Cache, RecentEntries, code_digest, read_entry


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("MANIEGS_CACHE", str(tmp_path / "cache"))
    return Cache(tmp_path)


@pytest.fixture
def data(demos, tmp_path):
    return shutil.copytree(demos / "open_drawer", tmp_path / "data")


def prepare(data, store, *overrides):
    config = load_config("tiny", overrides)
    return training_transitions(read_dataset(data), config, torch.device("cpu"), store)


def entries(store):
    return set(store.folder.glob("*.tensors"))


def test_stored_frames_are_those_that_an_agent_prepares(data, store):
    fresh = keyframe_transitions(read_dataset(data)[0], load_config("tiny"))
    for ours, theirs in zip(prepare(data, store), fresh, strict=False):
        assert repr(ours.then.frame) == repr(theirs.then.frame)
        assert ours.now.frame.objects.means.equal(theirs.now.frame.objects.means)


def test_a_second_start_repeats_nothing_even_with_another_network(data, store, monkeypatch):
    first = prepare(data, store)
    for slow in ("target_view", "semantic_maps"):
        monkeypatch.delattr(frames, slow)
    monkeypatch.delattr(Perception, "fused")
    again = prepare(data, store, "seed=1", "scene.tokens=8", "encoder.blocks=2")
    assert again[-1].now.view(1).semantics.equal(first[-1].now.view(1).semantics)


@pytest.mark.parametrize(
    ("setting", "made"),
    [("scene.table_margin=0.2", 3), ("world.image_size=16", 3), ("world.semantic_features=2", 1)],
)
def test_a_changed_setting_is_noticed(data, store, setting, made):
    prepare(data, store)
    before = entries(store)
    prepare(data, store, setting)
    assert len(entries(store) - before) == made


def test_another_revision_of_the_semantic_model_is_noticed(data, store, monkeypatch):
    prepare(data, store)
    before = entries(store)
    monkeypatch.setattr(frames, "pinned_revision", lambda *_: "the hub has moved on")
    prepare(data, store)
    assert len(entries(store) - before) == 1


def test_a_changed_image_is_noticed_even_under_its_old_date(data, store):
    assert prepare(data, store)[0].now.view(0).rgb.any()
    before, path = entries(store), data / "episode_0000.h5"
    stat = path.stat()
    with h5py.File(path, "r+") as file:
        file["cameras/front/rgb"][0] = 0
    os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert not prepare(data, store)[0].now.view(0).rgb.any()
    assert len(entries(store) - before) == 2  # that episode, and the semantic features


@pytest.mark.parametrize("edited", ["augment/mess.py", "wording/names.txt"])
def test_any_file_of_the_computing_package_is_in_the_key(tmp_path, monkeypatch, edited):
    (path := tmp_path / "computing" / edited).parent.mkdir(parents=True)
    monkeypatch.syspath_prepend(tmp_path)
    digests = set()
    for text in "ab":
        path.write_text(text)
        digests.add(code_digest.__wrapped__("computing.frames"))
    del sys.modules["computing"]
    assert len(digests) == 2


def test_only_entries_unused_for_weeks_are_dropped(store):
    def entry(name):
        return store.entry(name, lambda: {"x": torch.ones(1)})

    for name in "ab":
        os.utime(entry(name), (0, 0))
    used = entry("a")
    store.drop_unused()
    assert entries(store) == {used}


def test_a_damaged_entry_is_named(store):
    path = store.entry("a", lambda: {"x": torch.ones(100)})
    os.truncate(path, 90)
    with pytest.raises(InputError, match=f"{path.name}: .*safe to delete"):
        read_entry(path)


def test_the_entries_used_last_stay_in_memory_as_far_as_they_fit(tmp_path):
    sizes = {"a": 100, "b": 100, "c": 50, "d": 1000}
    path = tmp_path / "entry"
    save_file({f"{name}/x": torch.ones(n, dtype=torch.uint8) for name, n in sizes.items()}, path)
    recent = RecentEntries(200)
    assert [len(recent.read(path, f"{name}/")["x"]) for name in "dabac"] == [1000, *[100] * 3, 50]
    path.unlink()
    assert [len(recent.read(path, f"{name}/")["x"]) for name in "ac"] == [100, 50]
    with pytest.raises(InputError, match="entry"):
        recent.read(path, "b/")

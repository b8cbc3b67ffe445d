"""A damaged file is read, or refused with a message that names it. Nothing else may come of it."""

import json
import os
import random
import re
import shutil
from pathlib import Path

import pytest

from agents.config import load_config
from agents.migration import stored_config
from maniegs import InputError, read_ply, write_ply
from maniegs.data.dataset import read_dataset
from maniegs.gaussians.points import read_splats_or_points
from maniegs.reporting.report import write_up
from maniegs.splats.posed_images import read_posed_images
from maniegs.training.checkpoint import read_checkpoint
from tests.reporting.test_manigaussian import TABLE
from tests.support import rlbench_folders as made
from tests.support.symmetry import gaussians

FORMATS = Path(__file__).parents[1] / "formats"
ROUNDS = int(os.environ.get("MANIEGS_FUZZ_ROUNDS", 60))
ONCE_FAILED = (75, 125, 149, 163, 203, 223, 432, 493, 590, 673)
ODD_WORDS = [b"", b"0", b"-1", b"1e999", b"NaN", b"null", b"[]", b"{}", b'"x"', b"true", b"9" * 30]
WORD = re.compile(rb'"[^"\n]*"|[\w.+-]+|\[[^\[\]]*\]|\{[^{}]*\}')


def damaged(content, chance):
    """Cut short, with a byte changed, a piece lost or repeated, or an odd word for another."""
    at = chance.randrange(min(len(content), chance.choice([2000, len(content)])))
    end = at + chance.randrange(1, 40)
    if chance.random() < 0.5 and (word := WORD.search(content, at)):
        return content[: word.start()] + chance.choice(ODD_WORDS) + content[word.end() :]
    changed = content[:at] + chance.randbytes(1) + content[at + 1 :]
    return chance.choice(
        [changed, changed, content[:at], content[:at] + content[end:], content[:end] + content[at:]]
    )


def read_whole(path):
    for episode in read_dataset(path, quiet=True):
        for frames in episode.views.values():
            for load in frames.values():
                load()


def report(path):
    for form in ("table", "md", "csv", "json"):
        write_up([path, FORMATS / "results-v1/rlbench"], form, published=True)


def rlbench(name):
    def make(folder):
        episode = made.write_rlbench_episode(folder / "task/all_variations/episodes/episode0")
        made.write_nerf_view(episode, time=6, number=0)
        return episode / name, lambda: read_whole(episode)

    return make


def results(name):
    def make(folder):
        run = shutil.copytree(FORMATS / "results-v1/rlbench", folder / "run")
        return run / name, lambda: report(run)

    return make


def episode_file(folder):
    return Path(shutil.copy(FORMATS / "episode-v1.h5", folder)), lambda: read_whole(folder)


def checkpoint(folder):
    path = Path(shutil.copy(FORMATS / "checkpoint-v2/votes.safetensors", folder))
    return path, lambda: stored_config(read_checkpoint(path))


def table(folder):
    (path := folder / "seed.csv").write_text(TABLE)
    return path, lambda: report(path)


def config(folder):
    text = "extends: tiny\nseed: 1\nscene: {cameras: [front], arm: []}\ntrain:\n  steps: 5\n"
    (path := folder / "mine.yaml").write_text(text)
    return path, lambda: load_config(str(path))


def splats(folder):
    write_ply(path := folder / "scene.ply", gaussians(4))
    return path, lambda: read_ply(path)


def points(folder):
    rows = "".join(f"{n};{n % 5},5;{n // 5},25;-{n % 2};255;0;{n}\n" for n in range(25))
    (path := folder / "cloud.csv").write_text(f"id;x;y;z;r;g;b\n{rows}")
    return path, lambda: read_splats_or_points(path)


def cameras(folder):
    image = made.write_rlbench_episode(folder / "a/b/c") / "front_rgb/0.png"
    pose = [[float(row == column) for column in range(4)] for row in range(4)]
    frame = {"file_path": str(image.relative_to(folder)), "transform_matrix": pose}
    content = {"fl_x": 40, "w": 32, "h": 32, "cx": 16, "ply_file_path": "a.ply", "frames": [frame]}
    (path := folder / "transforms.json").write_text(json.dumps(content))
    return path, lambda: read_posed_images(folder, 32)


READERS = {
    **{
        make.__name__: make
        for make in (episode_file, checkpoint, table, config, splats, points, cameras)
    },
    **{name: results(name) for name in ("run.json", "episodes.jsonl")},
    **{
        name: rlbench(name)
        for name in (
            "low_dim_obs.pkl",
            "variation_descriptions.pkl",
            "variation_number.pkl",
            "front_depth/7.png",
            "nerf_data/6/poses/0.txt",
        )
    },
}


@pytest.mark.parametrize("reader", READERS)
def test_damage_is_read_or_named(tmp_path, reader):
    path, read = READERS[reader](tmp_path)
    read()
    content, refused = path.read_bytes(), 0
    for seed in (*range(ROUNDS), *ONCE_FAILED):
        path.write_bytes(damaged(content, random.Random(seed)))
        try:
            read()
        except InputError as refusal:
            refused += 1
            assert str(tmp_path) in str(refusal), seed
    assert refused

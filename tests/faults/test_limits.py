"""Input past a limit is refused before it is loaded: in a process with little memory to spare."""

import shutil
import struct
import subprocess
import sys
import zlib

import h5py
import pytest

from tests.support import rlbench_folders as made

CAPPED = """
import resource, sys
from pathlib import Path
from maniegs import InputError, read_ply
from maniegs.data.dataset import read_dataset

mapped = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (mapped + 2**28,) * 2)
spent = int(sum(resource.getrusage(resource.RUSAGE_SELF)[:2]))
resource.setrlimit(resource.RLIMIT_CPU, (spent + 20,) * 2)
for path in map(Path, sys.argv[1:]):
    try:
        read_ply(path) if path.suffix == ".ply" else read_dataset(path)[0].observation(0, ["front"])
        print("was read")
    except InputError as refusal:
        print(refusal)
"""


def claiming(demos, path, name, shape, dtype):
    """An episode file whose dataset has this shape, and takes no room on disk."""
    shutil.copy(demos / "close_jar/episode_0000.h5", path)
    with h5py.File(path, "r+") as file:
        del file[name]
        file.create_dataset(name, shape, dtype, chunks=(1,) * len(shape))
    return path


def splat_header(path, count):
    properties = "".join(f"property float p{index}\n" for index in range(60))
    path.write_text(f"ply\nformat ascii 1.0\nelement vertex {count}\n{properties}end_header\n")
    return path


def with_huge_image(folder):
    path = made.write_rlbench_episode(folder) / "front_rgb/0.png"
    content = bytearray(path.read_bytes())
    content[16:24] = struct.pack(">II", 4097, 40_000)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    path.write_bytes(content)
    return folder


def with_huge_pickle(folder):
    with (made.write_rlbench_episode(folder) / "low_dim_obs.pkl").open("r+b") as file:
        file.truncate(2**30 + 1)
    return folder


def with_long_instruction(folder):
    made.write_pickle(
        made.write_rlbench_episode(folder) / "variation_descriptions.pkl", ["a" * 1001]
    )
    return folder


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
def test_every_limit_refuses_under_a_cap_on_memory_and_time(demos, tmp_path):
    episodes, rgb = tmp_path / "task/all_variations/episodes", "cameras/front/rgb"
    expected = {
        claiming(demos, tmp_path / "wide.h5", rgb, (6, 4097, 10**5, 3), "u1"): "limit is 4,096",
        claiming(demos, tmp_path / "deep.h5", rgb, (6, 4096, 4096, 4096), "u1"): "in one array",
        claiming(demos, tmp_path / "long.h5", "gripper_pose", (10**9, 7), "f8"): "limit is 100,000",
        claiming(demos, tmp_path / "fat.h5", "gripper_pose", (10**5, 4096), "f8"): "in one array",
        with_huge_image(episodes / "episode0"): "limit is 4,096",
        with_huge_pickle(episodes / "episode1"): "limit is 1,073,741,824",
        with_long_instruction(episodes / "episode2"): "limit is 1,000",
        splat_header(tmp_path / "many.ply", 20_000_001): "limit is 20,000,000",
        splat_header(tmp_path / "empty.ply", 20_000_000): "truncated",
    }
    outcome = subprocess.run(
        [sys.executable, "-c", CAPPED, *expected], capture_output=True, text=True
    )
    assert outcome.returncode == 0, outcome.stderr
    for (path, cause), message in zip(expected.items(), outcome.stdout.splitlines(), strict=True):
        assert message.startswith(str(path))
        assert cause in message

import json
import shutil

import numpy as np
import pytest
import torch

from maniegs import InputError, write_ply
from maniegs.mae.config import load_config
from maniegs.mae.data.collections import read_collection
from maniegs.mae.data.prepared import preparer
from maniegs.mae.scores import mean_iou
from maniegs.mae.train import split
from maniegs.training.cache import Cache
from tests.support.symmetry import gaussians


def test_shapesplats_test_objects_never_train(tmp_path):
    for name in ("02691156-a", "02691156-b", "03001627-c"):
        write_ply(tmp_path / f"{name}.ply", gaussians(5))
    (tmp_path / "._02691156-a.ply").write_bytes(b"\0")
    (tmp_path / "train.txt").write_text("02691156-a.ply\n02691156-b.ply\n03001627-c.ply\n")
    (tmp_path / "test.txt").write_bytes(b"02691156-b.ply\r\n")
    found = [(shape.category, shape.is_test) for shape in read_collection(tmp_path)]
    assert found == [("02691156", False), ("02691156", True), ("03001627", False)]


def test_shapenet_parts_points_are_turned_onto_the_splats(tmp_path):
    splats = gaussians(40)
    for folder in ("ShapeSplat", "part/02691156", "part/train_test_split"):
        (tmp_path / folder).mkdir(parents=True)
    write_ply(tmp_path / "ShapeSplat/02691156-a.ply", splats)
    x, y, z = splats.means.numpy().T[:, ::-1]
    np.savetxt(tmp_path / "part/02691156/a.txt", np.stack([x, z, -y, x, x, x, y > 0], 1))
    (tmp_path / "part/synsetoffset2category.txt").write_text("Airplane\t02691156\n")
    for name, entries in {"train": ["shape_data/02691156/a"], "val": [], "test": []}.items():
        listing = tmp_path / f"part/train_test_split/shuffled_{name}_file_list.json"
        listing.write_text(json.dumps(entries))
    (shape,) = read_collection(tmp_path / "part", tmp_path / "ShapeSplat")
    prepared = preparer(load_config("tiny").input, Cache(tmp_path))(shape)
    assert (shape.category, prepared.parts.tolist()) == ("Airplane", (y > 0).tolist())
    torch.testing.assert_close(prepared.queries.opacities, splats.opacities.flip(0).float())


def test_shares_are_taken_from_each_class_and_never_overlap(generated):
    config = load_config("tiny", ["data.validation=0.25", "data.labels=0.5"])
    training, held_out = split(read_collection(generated / "degree3"), config, False)
    assert (len(training), len(held_out)) == (4 * 3, 4 * 2)
    assert len({shape.name for shape in training + held_out if not shape.is_test}) == 20


def test_an_entry_with_no_splats_is_reported(generated, tmp_path, capsys):
    root = shutil.copytree(generated / "degree3", tmp_path / "copy")
    (root / "fixed/train/fixed_0001/point_cloud.ply").unlink()
    assert len(read_collection(root)) == 39
    assert "fixed_0001: holds no splats" in capsys.readouterr().err


def test_arrays_need_their_keys(tmp_path):
    np.savez(tmp_path / "set.npz", points=np.zeros((2, 50, 3)), label=[0, 1])
    with pytest.raises(InputError, match=r"set\.npz: .*split"):
        read_collection(tmp_path / "set.npz")


def test_miou_counts_a_part_rightly_found_absent():
    guess, truth = torch.tensor([[4, 4, 5, 5], [4, 5, 5, 5]])
    assert mean_iou(guess, truth, [4, 5, 6]) == pytest.approx((1 / 2 + 2 / 3 + 1) / 3)

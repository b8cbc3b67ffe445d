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


def lay_out(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


def found(*arguments, **options):
    return [(s.name, s.category, s.is_test) for s in read_collection(*arguments, **options)]


def test_shapesplat_is_read_from_the_folders_that_its_archives_leave(tmp_path, capsys):
    lay_out(tmp_path, "02691156-a.ply", "03001627/03001627-b.ply", "x/04379243_1/04379243-c.ply")
    lay_out(tmp_path, "03001627_0/03001627-b.ply", "__MACOSX/02691156-d.ply", "x/cube.ply")
    lay_out(tmp_path, "03001627_0.zip", "02958343.zip", "lists/shapenet_split/test.txt")
    (tmp_path / "lists/shapenet_split/test.txt").write_text("04379243-c.ply")
    (tmp_path / "x/loop").symlink_to(tmp_path)
    assert found(tmp_path) == [
        ("02691156-a", "02691156", False),
        ("03001627-b", "03001627", False),
        ("04379243-c", "04379243", True),
    ]
    repeated, stray, packed = capsys.readouterr().err.splitlines()
    assert "03001627_0/03001627-b.ply: repeats" in repeated
    assert "cube.ply: is neither in CLASS/train" in stray
    assert packed.endswith("02958343.zip: seems not to be unpacked, and is left out")


MODELNET10 = [("night_stand_0001", "night_stand", False), ("night_stand_0201", "night_stand", True)]


def write_lists(folder, *counts):
    folder.mkdir(exist_ok=True)
    for count in counts:
        more = "cup_0001\n" * (count == 40)
        (folder / f"modelnet{count}_train.txt").write_text(f"night_stand_0001\r\n{more}")
        (folder / f"modelnet{count}_test.txt").write_text("night_stand_0201\nbed_0516")


def test_modelnet10_is_chosen_from_the_forty_classes(tmp_path, capsys):
    names = ("cup/train/cup_0001", "night_stand/train/night_stand_0001")
    lay_out(data := tmp_path / "data", "modelsplat/night_stand/test/night_stand_0201/other.ply")
    lay_out(data, *(f"modelsplat/{name}/point_cloud.ply" for name in names))
    write_lists(tmp_path / "split", 10)
    assert found(data, lists=str(tmp_path / "split/modelnet10_train.txt")) == MODELNET10
    assert "bed_0516: is listed but has no file" in capsys.readouterr().err
    with pytest.raises(InputError, match=r"holds no modelnet10_train\.txt"):
        found(data, lists="modelnet10")
    write_lists(data, 10)
    assert found(data) == MODELNET10
    write_lists(data, 40)
    assert (len(found(data)), found(data, lists="ModelNet10")) == (3, MODELNET10)


def test_modelnets_points_have_lists_in_place_of_folders(tmp_path):
    lay_out(tmp_path, "cup/cup_0001.txt", *(f"night_stand/{name}.txt" for name, *_ in MODELNET10))
    write_lists(tmp_path, 10, 40)
    assert found(tmp_path, lists="modelnet10") == MODELNET10
    with pytest.raises(InputError, match="add --lists modelnet10 or --lists modelnet40"):
        found(tmp_path)


def test_shapenet_parts_map_leads_to_splats_of_another_name(tmp_path, capsys):
    part, splats = tmp_path / "part", tmp_path / "splats"
    lay_out(part, *(f"shape_data/111/{model}.txt" for model in "abc"), "train_test_split/.keep")
    lay_out(splats, "222/222-a.ply", "111/111-c.ply", "333/333-z.ply")
    (part / "synsetoffset2category.txt").write_text("Chair\t111\n")
    for name, models in {"train": "abc", "val": "", "test": ""}.items():
        entries = json.dumps([f"shape_data/111/{model}" for model in models])
        (part / f"train_test_split/shuffled_{name}_file_list.json").write_text(entries)

    def sources():
        return {shape.name: shape.files[0].stem for shape in read_collection(part, splats)}

    assert sources() == {"111-a": "222-a", "111-c": "111-c"}
    assert "111-b: has no splats" in capsys.readouterr().err
    mapping = {"111-a": "222-a.ply", "111-b": "333-z.ply", "111-c": None}
    (part / "split_to_org_gs_map.json").write_text(json.dumps(mapping))
    assert sources() == {"111-a": "222-a", "111-b": "333-z"}

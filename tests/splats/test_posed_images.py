"""Photos that lie otherwise than their cameras say."""

import json

import numpy as np
import pytest
import torch
from PIL import ExifTags, Image

from maniegs import InputError
from maniegs.splats.posed_images import read_posed_images

PHOTO = np.random.default_rng(0).integers(256, size=(24, 32, 3), dtype=np.uint8)
SIZED = {"fl_x": 40, "w": 32, "h": 24}
UNSIZED = [{"fl_x": 40, "cx": 16, "cy": 12}, {"camera_angle_x": 0.76, "camera_angle_y": 0.58}]


def read(folder, cameras, photos, orientation=1):
    frames, exif = [], Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    (folder / "images").mkdir(exist_ok=True)
    for number, photo in enumerate(photos):
        Image.fromarray(photo).save(folder / f"images/0.{number}.png", exif=exif)
        frames.append({"file_path": f"images\\0.{number}", "transform_matrix": np.eye(4).tolist()})
    (folder / "transforms_train.json").write_text(json.dumps(cameras | {"frames": frames}))
    return read_posed_images(folder, 400)[0]


@pytest.mark.parametrize("cameras", [SIZED, *UNSIZED])
@pytest.mark.parametrize(("turns", "orientation"), [(1, 6), (3, 8), (0, 6)])
def test_the_cameras_proportions_decide_whether_a_tag_turns_the_photo(
    tmp_path, capsys, cameras, turns, orientation
):
    (upright,) = read(tmp_path, cameras, [PHOTO])
    (image,) = read(tmp_path, cameras, [np.rot90(PHOTO, turns)], orientation)
    np.testing.assert_array_equal(image.rgba[..., :3], PHOTO)
    torch.testing.assert_close(vars(image.camera), vars(upright.camera))
    assert not capsys.readouterr().err


@pytest.mark.parametrize("cameras", [SIZED, *UNSIZED, {"camera_angle_x": 0.76}])
@pytest.mark.parametrize("photo", [np.rot90(PHOTO), PHOTO[:16]])
def test_a_turned_or_cropped_photo_is_refused(tmp_path, cameras, photo):
    with pytest.raises(InputError, match=r"0\.1\.png: is .* on its side, or cropped"):
        read(tmp_path, cameras, [PHOTO, photo])


def test_a_tag_that_the_cameras_cannot_decide_is_pointed_out(tmp_path, capsys):
    read(tmp_path, SIZED, [PHOTO], orientation=3)
    assert "an EXIF tag turns 1 of the photos" in capsys.readouterr().err


def test_smaller_photos_need_the_size_of_the_calibration(tmp_path):
    cameras = {"fl_x": 160, "cx": 64, "cy": 48}
    (image,) = read(tmp_path, cameras | {"w": 129, "h": 96}, [PHOTO])
    assert image.camera.intrinsics[1].tolist() == [0, 40, 11.5]
    with pytest.raises(InputError, match="Add w and h"):
        read(tmp_path, cameras, [PHOTO])


def test_a_fisheye_is_refused_even_with_no_coefficients(tmp_path):
    with pytest.raises(InputError, match="has lens distortion"):
        read(tmp_path, SIZED | {"camera_model": "OPENCV_FISHEYE"}, [PHOTO])


def test_sixteen_bits_of_grey_are_not_white(tmp_path):
    (image,) = read(tmp_path, SIZED, [PHOTO[..., 0].astype(np.uint16) * 257])
    np.testing.assert_array_equal(image.rgba[..., 1], PHOTO[..., 0])

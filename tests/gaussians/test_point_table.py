"""Text of points, as scanners, scripts and spreadsheets save it."""

import tracemalloc

import numpy as np
import pytest

from maniegs import InputError
from maniegs.base import limits
from maniegs.gaussians.harmonics import to_rgb
from maniegs.gaussians.points import read_splats_or_points

POINTS = np.array([(x + 0.25, -1.5 * y, (x + y) % 2) for x in range(5) for y in range(5)])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "cloud.txt"


def text(start, row, decimal="."):
    cells = ([f"{value:g}".replace(".", decimal) for value in point] for point in POINTS)
    return start + "".join(row.format(*point, n=n) for n, point in enumerate(cells))


@pytest.mark.parametrize(
    ("start", "row", "decimal"),
    [
        ("", "{} {} {}\n", "."),
        ("\ufeffx,y,z\r\n", "{},{},{}\r\n", "."),
        ("25\n", "{}\t{}\t{}\t-80\r", "."),
        ("", "  {},\t{},  {},\n\n", "."),
        ("Relevé du 3 mai 2024, 1 sur 2\n# 1 2 3\n", "{};{};{}\n;;\n", "."),
        ("", "{}\t{}\t{}\n", ","),
        ("", "{} {} {}\n", ","),
        ("X;Y;Z\n", "{};{};{}\n", ","),
        ("x,y,z\n", '"{}","{}",{}\n', ","),
        (",x,y,z\n", "{n},{},{},{}\n", "."),
        ("\tx\ty\tz\n", "{n}\t{}\t{}\t{}\n", "."),
        ("Name;Z [m];X [m];Y [m];Note\n", "P {n};{2};{0};{1};\n", ","),
        ("# columns: x y z\n", "{} {} {} 7\n", "."),
    ],
)
def test_text_reads_as_people_save_it(path, start, row, decimal):
    path.write_bytes(text(start, row, decimal).encode())
    np.testing.assert_array_equal(read_splats_or_points(path).means, POINTS)


@pytest.mark.parametrize(("names", "rgb"), [("R G B", "255 51 0"), ("Rf Gf Bf", "1.0 0.2 0.0")])
def test_cloudcompares_header_names_the_colours(path, names, rgb):
    path.write_text(text(f"//X Y Z {names} Intensity\n25\n", f"{{}} {{}} {{}} {rgb} 9\n"))
    np.testing.assert_allclose(to_rgb(read_splats_or_points(path).sh)[7], [1, 0.2, 0], atol=1e-6)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("1,5,2,25,3,0\n", "may be decimal marks as well as separators"),
        ("1,234\t567\t12\n", "1,234 may mark decimals or thousands"),
        ("5.648,25;1,5;2\n", "line 1: .*no separators of thousands"),
        ("5 648,25\t1,5\t2\n", "line 1: .*no separators of thousands"),
        ("x y z\n1,5 2 3\n\n1.5 2 3\n", "line 4: .*one kind of decimal mark"),
        ("1 2 3\n1 2\n1 2 3\n", "line 2: every row needs the same count"),
        (text("", "{n} {} {} {}\n"), "first column seems to number the points"),
        (text("Point id x y z\n", "7 {} {} {}\n"), "line 2: expected Point id x y z"),
        ("id,x,y,z\n5,,1.5,2.5\n9,1,2,3\n", "line 2: expected id,x,y,z"),
        ("x;y;z;i\n;1.5;2.5;9\n1;2;3;9\n", "line 2: expected x;y;z;i"),
        ("n/a 1.5 2.5\n1 2 3\n", "line 1: expected x, y, z"),
        ("LASF\0\0 1 2 3\n", "is neither a .ply, a .npy, nor UTF-8 text"),
    ],
)
def test_doubtful_text_is_refused_with_its_cause(path, content, cause):
    path.write_text(content)
    with pytest.raises(InputError, match=rf"cloud\.txt.*{cause}"):
        read_splats_or_points(path)


def test_too_many_rows_are_refused_before_they_are_held(path, monkeypatch):
    monkeypatch.setitem(limits._LIMITS, "splats", 1000)
    path.write_text("1.25 2.25 3.25\n" * 50_000)
    tracemalloc.start()
    with pytest.raises(InputError, match="50,000 splats, and the limit is 1,000"):
        read_splats_or_points(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < path.stat().st_size / 4

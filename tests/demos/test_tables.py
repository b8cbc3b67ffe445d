"""A table as people save it gives what the clean one does, or a message with the cause."""

import re
from pathlib import Path

import numpy as np
import pytest

from maniegs import InputError
from maniegs.data.foreign import folders
from maniegs.data.foreign.stamps import read_stamps
from maniegs.data.foreign.tables import read_table
from maniegs.data.foreign.timed_tables import timed_table
from tests.support.foreign_layouts import assert_imported, csv_rig

CLEAN = "episode,time,x,width\n0,0.0,-0.25,1234.5\n0,0.1,0.5,2\n1,0.0,0.125,3\n1,0.1,1e-05,4\n"
SAVED = {
    "clean": CLEAN,
    "capitals": CLEAN.replace("episode,time", "Episode Index,Time [s]"),
    "semicolons": CLEAN.replace(",", ";").replace(".", ",").replace("1234", "1.234"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", " "),
    "columns of spaces": "# " + CLEAN.replace(",", "   ").replace("\n", " \n  "),
    "title": "Demos of the jar, Monday\nRate,10\n\n" + CLEAN,
    "a title as wide as the table": "Demos,,,\n,,,\n" + CLEAN + ",,,\n",
    "a long title over spaces": "The demos of the jar on Monday\n" + CLEAN.replace(",", " "),
    "Excel's hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "units": CLEAN.replace("width\n", "width\n-,s,m,mm\n"),
    "empty rows": CLEAN.replace("\n", "\r\n\r\n"),
    "a comma after each row": re.sub(r"(?<=[0-9])\n", ",\n", CLEAN),
    "a Unicode minus": CLEAN.replace("-", "−"),
    "thousands": CLEAN.replace("1234.5", '"1,234.5"'),
    "two files joined": CLEAN.replace("\n1,0.0", "\nepisode,time,x,width\n1,0.0"),
    "an episode named once": re.sub("\n[01],0.1", "\n,0.1", CLEAN),
    "milliseconds": CLEAN.replace(",0.1,", ",100,").replace(",0.0,", ",0,"),
    "dates": re.sub(r",0\.([01]),", r",2025-03-01 12:00:00.\g<1>00,", CLEAN),
    "newest first": "\n".join(CLEAN.splitlines()[:1] + CLEAN.splitlines()[:0:-1]),
}


@pytest.fixture
def read(tmp_path):
    def saved(text):
        (tmp_path / "log.csv").write_bytes(text.encode("utf-8-sig"))
        timed = timed_table(table := read_table(tmp_path / "log.csv"), None)
        assert timed.in_seconds
        return {
            name: [
                timed.times[rows] - timed.times[rows[0]],
                *(table.numbers(key, rows) for key in ("x", "width")),
            ]
            for name, rows in timed.episodes.items()
        }

    return saved


@pytest.mark.parametrize("form", SAVED)
def test_each_form_gives_the_same_numbers(read, form):
    episodes = read(SAVED[form])
    assert list(episodes) == ["0", "1"]
    expected = [[[0, 0.1], [-0.25, 0.5], [1234.5, 2]], [[0, 0.1], [0.125, 1e-5], [3, 4]]]
    np.testing.assert_allclose(list(episodes.values()), expected, atol=1e-6)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("0.5", "0.5 m"), "x has '0.5 m' in line 3, which is no number"),
        (CLEAN.partition("\n")[2], "needs a row of column names"),
        ('time,x,width\n0,0,950\n0.1,0,"1,050"', "'1,050' in line 3, which may be a decimal or"),
        (CLEAN[:-4], "line 5 has 3 cells, but line 1 names 4 columns"),
        (
            "time,x\n" + "".join(f"0.{n % 6},1\n" for n in range(12)),
            "goes back from 0.5 to 0.0 in line 8",
        ),
    ],
)
def test_a_table_that_cannot_tell_is_explained(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_rig_names_columns_in_any_letter_case(run_import, folder, logs):
    header, _, rest = (folder / "log.csv").read_text().partition("\n")
    (folder / "log.csv").write_text(f"{header.upper()}\n{rest}")
    assert_imported(run_import(folder, csv_rig(logs[0])), logs[:1])


@pytest.mark.parametrize("written", ["{}.{}", "{}_{}", "{}.{:09}", "as a float"])
def test_stamps_are_read_with_or_without_their_zeros(written):
    nanoseconds = 12_345_678 + 33_333_333 * np.arange(70)
    parts = [divmod(1_700_000_000 * 10**9 + int(each), 10**9) for each in nanoseconds]
    texts = [
        written.format(*part) if "{" in written else str(part[0] + part[1] / 1e9) for part in parts
    ]
    np.testing.assert_allclose(read_stamps(texts) - 1.7e9, nanoseconds / 1e9, atol=1e-6)


def test_a_table_of_many_episodes_is_read_once(folder, monkeypatch):
    header, *rows = (folder / "log.csv").read_text().splitlines()
    numbered = [f"{row},{place // 3}" for place, row in enumerate(rows)]
    (folder / "log.csv").write_text("\n".join([f"{header},episode", *numbered]))
    paths = []
    monkeypatch.setattr(folders, "read_table", lambda path: paths.append(path) or read_table(path))
    recordings = [read() for read in folders.read_recordings(Path(folder), None).values()]
    assert (len(recordings), len(paths)) == (13, 1)

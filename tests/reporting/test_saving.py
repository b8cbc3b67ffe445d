"""Where `report --out` writes, and in which format."""

import os

import pytest

from tests.support.results import write_results


@pytest.fixture(autouse=True)
def run(tmp_path):
    return write_results(tmp_path / "run", {"<script>": [1, 0]})


@pytest.mark.parametrize(
    ("name", "form"),
    [("r.html", "html"), ("R.HTM", "html"), ("r.csv", "csv"), ("r.json", "json"), ("r.md", "md")],
)
def test_the_name_chooses_the_format(cli, tmp_path, name, form):
    assert cli("report", "run", "--out", name) == (0, "", "")
    assert (tmp_path / name).read_text("utf-8") == cli("report", "run", "--format", form).out


@pytest.mark.parametrize("options", [["r.xlsx"], ["r.html", "--format", "table"]])
def test_a_name_that_misleads_is_pointed_out(cli, options):
    assert "is written as --format table" in cli("report", "run", "--out", *options).err


def test_a_link_and_its_files_permissions_stay(cli, tmp_path):
    (target := tmp_path / "run/page.md").touch(0o600)
    (link := tmp_path / "latest.md").symlink_to(target)
    cli("report", "run", "--out", link)
    assert (link.is_symlink(), target.stat().st_mode & 0o777) == (True, 0o600)
    assert "50.0" in target.read_text("utf-8")


def test_a_link_does_not_lead_a_report_onto_results(cli, run, tmp_path):
    (tmp_path / "r.txt").symlink_to(results := run / "episodes.jsonl")
    before = results.read_bytes()
    assert (cli("report", "run", "--out", "r.txt").code, results.read_bytes()) == (2, before)


def test_a_pipe_is_written_to_and_not_replaced(cli, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        cli("report", "run", "--out", pipe)
        assert (b"50.0" in reader.read(), pipe.is_fifo()) == (True, True)


@pytest.mark.parametrize("folder", [".", "..", "run"])
@pytest.mark.parametrize(
    "command", [["report", "run"], ["splat", "render", "a.ply", "--overwrite"]]
)
def test_a_folder_is_no_file(cli, command, folder):
    message = f"error: {folder}: is a folder; --out must name a file\n"
    assert cli(*command, "--out", folder) == (2, "", message)


@pytest.mark.parametrize("name", ["r.txt", "r.json", "r.md", "r.csv", "r.html"])
def test_an_earlier_report_is_replaced_and_a_users_file_is_not(cli, tmp_path, name):
    write_results(tmp_path / "other", {"another task": [1]})  # which makes for a note
    for runs in (["run", "other"], ["run"], ["other"]):
        assert cli("report", *runs, "--out", name).code == 0
    (tmp_path / name).write_text("My notes")
    outcome = cli("report", "run", "--out", name)
    assert outcome.code == 2 and "add --overwrite" in outcome.err
    assert (tmp_path / name).read_text() == "My notes"
    assert cli("report", "run", "--out", name, "--overwrite").code == 0
    assert "50.0" in (tmp_path / name).read_text("utf-8")

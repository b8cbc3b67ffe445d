import pytest

from tests.support.results import report_of

TABLE = """\
step,eval_envs/return/close_jar,eval_envs/return/turn_tap,eval_envs/length/close_jar
10000,96.0,100.0,5.5
100000,28.0,56.5,20.0
100000,0.0,0.0,25.0
90000,4.0,8.0,24.0
"""
SAVED_AS = {
    "clean": TABLE,
    "by Excel": "\ufeff" + TABLE.replace("\n", "\r\n"),
    "with decimal commas": TABLE.replace(",", ";").replace(".", ","),
    "with tabs": TABLE.replace(",", "\t"),
    "with a title and empty rows": "My results,,,\n,,,\n" + TABLE.replace("\n", "\n,,,\n\n"),
    "in capitals": TABLE.upper(),
    "with grouped digits": TABLE.replace("100000", '"100,000"'),
}


def rates(run):
    return {task: figures["rate"] for task, figures in run["tasks"].items()}


def test_the_published_tables_give_the_published_means(cli, recordings):
    report = report_of(cli, recordings / "manigaussian_results")
    assert [run["mean"] for run in report["runs"]] == [42.0, 38.0, 43.2]
    assert {task["episodes"] for run in report["runs"] for task in run["tasks"].values()} == {25}


@pytest.mark.parametrize("way", SAVED_AS)
def test_the_first_row_of_the_last_step_counts(cli, tmp_path, way):
    (tmp_path / "seed.csv").write_bytes(SAVED_AS[way].encode())
    (run,) = report_of(cli, "seed.csv")["runs"]
    assert (run["step"], rates(run)) == (100000, {"close_jar": 28, "turn_tap": 56.5})


def test_an_empty_cell_is_no_zero(cli, tmp_path):
    (tmp_path / "seed.csv").write_text(TABLE.replace("56.5", ""))
    report = report_of(cli, "seed.csv")
    assert rates(report["runs"][0]) == {"close_jar": 28}
    assert "leaves out turn_tap" in report["notes"][0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2\n", "seed.csv: is not ManiGaussian's table"),
        (TABLE.splitlines()[0], "seed.csv: needs a column 'step' and at least one row"),
        (TABLE.replace("28.0", "280"), "seed.csv, line 3: cannot read eval_envs/return/close_jar"),
        (TABLE.replace("28.0", "28,0"), "seed.csv, line 3: has more cells"),
        (TABLE.replace("90000", "last"), "seed.csv, line 5: cannot read the step"),
    ],
)
def test_a_wrong_table_is_named(cli, tmp_path, text, message):
    (tmp_path / "seed.csv").write_text(text)
    outcome = cli("report", "seed.csv")
    assert outcome.code == 2
    assert message in outcome.err

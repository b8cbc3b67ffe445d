"""A simulator that raises, in one scene or in all."""

from itertools import count
from pathlib import Path

import pytest

from envs.tabletop.env import TabletopEnv
from maniegs import InputError
from maniegs.data.dataset import read_dataset
from maniegs.evaluation.results import read_results

TWO = ("--tasks", "open_drawer", "--episodes", 2, "--out", "out")


@pytest.fixture
def fail(monkeypatch):
    def at(method, error, calls):
        sound, numbers = getattr(TabletopEnv, method), count()

        def failing(*arguments, **options):
            if next(numbers) in calls:
                raise error("it exploded")
            return sound(*arguments, **options)

        monkeypatch.setattr(TabletopEnv, method, failing)

    return at


@pytest.mark.parametrize(("method", "error"), [("reset", InputError), ("step", ArithmeticError)])
def test_one_scene_fails_its_episode_and_not_the_evaluation(cli, fail, method, error):
    fail(method, error, [0])
    assert cli("eval", "expert", *TWO).code == 0
    first, second = read_results(Path("out")).episodes
    assert (first["end"], second["end"]) == ("simulator_fault", "success")
    assert "it exploded" in first["detail"]


def test_a_collection_takes_another_scene(cli, fail):
    fail("step", ArithmeticError, [0])
    outcome = cli("collect", *TWO)
    assert outcome.code == 0 and "it exploded" in outcome.err
    assert len(read_dataset(Path("out"))) == 2


@pytest.mark.parametrize("command", [["collect"], ["eval", "expert"]])
def test_a_simulator_that_fails_in_every_scene_is_refused(cli, fail, command):
    fail("reset", ArithmeticError, range(99))
    outcome = cli(*command, *TWO)
    assert outcome.code == 2
    assert "the simulator cannot run: ArithmeticError: it exploded" in outcome.err
    assert not any(path.stat().st_size for path in Path("out").rglob("episode*"))

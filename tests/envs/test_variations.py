import json
from pathlib import Path

import pytest

from envs.variations import cycled_variation
from maniegs.data.dataset import read_dataset
from maniegs.data.episode_file import read_episode

COLLECT = ["collect", "--tasks", "open_drawer", "--out", "data", "--episodes"]


def test_every_round_holds_each_variation_once_and_a_part_of_one_is_spread():
    taken = [cycled_variation(index, 60, "any") for index in range(120)]
    assert sorted(taken[:60]) == sorted(taken[60:]) == list(range(60))
    assert max(taken[:10]) - min(taken[:10]) > 30


@pytest.mark.parametrize("play", [[], ["--play"]])
def test_a_cycle_resumes_and_does_not_mix_with_random_draws(cli, play):
    cli(*COLLECT, 2, "--cycle-variations", *play)
    assert "no demo" not in cli(*COLLECT, 3, "--cycle-variations", *play).err
    assert sorted(map(variation_of, Path("data").glob("*/*.h5"))) == [0, 1, 2]
    outcome = cli(*COLLECT, 3, *play)
    assert outcome.code == 2
    assert "--cycle-variations; choose another --out" in outcome.err


def variation_of(path):
    return read_episode(path).variation


def test_eval_sets_the_scenes_of_a_cycle_up_again(cli):
    cli(*COLLECT, 6, "--cycle-variations")
    cli("eval", "expert", "--data", "data", "--out", "out")
    lines = map(json.loads, Path("out/episodes.jsonl").read_text().splitlines())
    assert [(line["instruction"], line["scene_differs"], line["success"]) for line in lines] == [
        (demo.instructions[0], False, True) for demo in read_dataset(Path("data"))
    ]


def test_collect_names_what_it_left_out_even_with_nothing_to_record(cli):
    for _ in range(2):
        said = cli(*COLLECT, 1).err
        (demo,) = read_dataset(Path("data"))
        assert "open_drawer: no demo of 2 of its 3 variations" in said
        for drawer in ("bottom", "middle", "top"):
            assert (drawer in said) != (drawer in demo.instructions[0])

"""Holds and correct readings, of the shipped policies and of ones taught a few sentences.

python -m benchmarks.wording VAL [--wordings development] [--seed N]
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
import typer
from scipy.spatial.distance import cdist

from agents.checkpoint import read_policies
from agents.language.colour_names import meanings, mentions
from agents.language.matching import colours_of, neutral, requests_of
from agents.language.palette import Palette
from agents.language.reader import Reader
from agents.learning.augment.mess import bare_table
from agents.novelty import outline
from agents.policy import Policy
from agents.repertoire import Skill
from benchmarks.robustness.recordings import TRUTH, messes
from benchmarks.wording.wordings import filled, read_wordings
from maniegs.base.arrays import Array
from maniegs.base.tables import format_table
from maniegs.data.colours import COLOURS
from maniegs.data.dataset import read_dataset
from maniegs.data.observation import Observation
from maniegs.gaussians.harmonics import to_rgb
from maniegs.reporting.intervals import wilson_interval
from maniegs.training.checkpoint import read_checkpoint

SHIPPED = Path(__file__).parents[2] / "checkpoints"
_MESSES = ("cloth", "clutter", "dim", "tinted", "faded", "noise", "tilt", "all")
_ABSENT, _STRAY_POINTS = 0.35, 3  # no more of the objects' points are so near in the RGB cube


@dataclass(frozen=True)
class Case:
    kind: str
    reader: Reader
    said: str
    meant: str | None  # None if the robot must hold
    scene: tuple[Palette, Array]


def recorded(data: Path, wordings: dict[str, Any], seed: int) -> Iterator[Case]:
    """In first frames, each as it is and under one disturbance."""
    policy, counts, others = _shipped("rlbench-cpu"), Counter(), wordings["other_words"]
    reader = Reader(policy.skills, policy.text, policy.config.text)
    everyday = sorted({name for colour in COLOURS for name in others[colour]} - set(COLOURS))
    for number, episode in enumerate(episodes := read_dataset(data)):
        rng, observation = np.random.default_rng([seed, number]), episode.observation(0, ["front"])
        plain, view = observation["instruction"], TRUTH.first_view(observation)
        mess = messes(episode, rng)[_MESSES[(number + seed) % len(_MESSES)]]
        front = mess.applied(
            observation["cameras"]["front"], bare_table(view, TRUTH), view.pose, rng
        )
        clean, points = _scene(policy, observation)
        messy, _ = _scene(policy, observation | {"cameras": {"front": front}})
        yield Case("taught sentence, clean", reader, plain, plain, clean)
        yield Case("taught sentence, messy", reader, plain, plain, messy)

        stride = sum(each.task == episode.task for each in episodes)
        for kind, lines in wordings["recorded"][episode.task].items():
            for line in lines.splitlines()[counts[episode.task] :: stride]:
                said = filled(line, plain, others)
                if kind == "sound":
                    yield Case("reworded, clean", reader, said, plain, clean)
                    yield Case("reworded, messy", reader, said, plain, messy)
                else:
                    yield Case(kind, reader, said, None, clean)
        counts[episode.task] += 1

        for named in colours_of(plain)[-1:]:
            for kind, names in (("RLBench's name", COLOURS), ("everyday name", everyday)):
                absent = rng.choice([name for name in names if _is_absent(name, points)])
                said = plain[: named.start] + absent + plain[named.end :]
                yield Case(f"absent colour, {kind}", reader, said, None, clean)


def unrecorded(wordings: dict[str, Any]) -> Iterator[Case]:
    """In a scene of the demos that has every colour."""
    policy, colours = _shipped("rlbench-15"), np.array(list(COLOURS.values()))
    for group in wordings["unrecorded"]:
        if (taught := group["taught"]) == "rlbench-15":
            name, skills = taught, policy.skills
        else:
            name, skills = "few sentences", [Skill([[each]], [[0.0]], 1, {}) for each in taught]
        reader = Reader(skills, policy.text, policy.config.text)
        scenes = {
            request.form: (Palette(colours, colours), np.array(request.skill.outlines[0]))
            for request in requests_of(skills)
        }
        for meant, lines in group["sound"].items():
            scene = scenes[neutral(meant, colours_of(meant))]
            yield from (Case(f"reworded, {name}", reader, said, meant, scene) for said in lines)
        for said in group["untaught"].splitlines():
            # The scene of the most similar request is the one most likely to mislead.
            nearest = int(policy.text.similarities(said, list(scenes)).argmax())
            yield Case(f"untaught, {name}", reader, said, None, list(scenes.values())[nearest])


def outcome(case: Case) -> str:
    """A colour counts as read rightly only under the very name that the demos gave it."""
    reading = case.reader.read(case.said, *case.scene)
    if reading.refusal:
        result = "held"
    elif case.meant is None or _request(case, reading.sentence) != _request(case, case.meant):
        result = "misread"
    else:
        names = [[each.name for each in colours_of(s)] for s in (reading.sentence, case.meant)]
        result = "right" if names[0] == names[1] else "renamed"
    if result != ("right" if case.meant else "held"):
        print(f"{case.kind}: {case.said} -> {reading.refusal or reading.sentence}", flush=True)
    return result


def main(data: Path, wordings: str = "test", seed: int = 0) -> None:
    """Prints each mistake, and then the counts."""
    table, results = read_wordings(wordings), defaultdict(Counter)
    for cases in (recorded(data, table, seed), unrecorded(table)):
        for case in cases:
            result = outcome(case)
            for row in {case.kind, case.kind.split(",")[0]}:
                results[row][result] += 1
    rows = []
    for kind, counts in sorted(results.items()):
        share = counts["held"] / counts.total()
        low, high = wilson_interval(share, counts.total())
        found = [counts[each] for each in ("right", "renamed", "misread", "held")]
        rows.append([kind, counts.total(), *found, f"{share:.1%} ({low:.1%} to {high:.1%})"])
    head = ["requests", "count", "right", "other colour name", "misread", "held", "share held"]
    print(format_table(head, rows))


def _shipped(name: str) -> Policy:
    return read_policies(read_checkpoint(SHIPPED / name), torch.device("cpu"))[0]


def _scene(policy: Policy, observation: Observation) -> tuple[tuple[Palette, Array], Array]:
    """What the reader is given, and the colours of the objects' points."""
    views = policy.perception.views(observation)
    frame = policy.perception.fused(views, observation)
    scene = Palette.of(frame, views[0].rgb), outline(frame, policy.config.scene.table_height)
    return scene, to_rgb(frame.objects.sh).numpy()


def _is_absent(name: str, points: Array) -> bool:
    values = meanings(mentions(f"a {name} one")[-1].name)
    return bool((cdist(points, values).min(1) < _ABSENT).sum() <= _STRAY_POINTS)


def _request(case: Case, sentence: str) -> str:
    form = neutral(sentence, colours_of(sentence))
    return next(each.form for each in case.reader.requests if form in each.phrasings)


if __name__ == "__main__":
    typer.run(main)

"""Which instructions get a warning, in the first frames of recorded scenes."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random

import numpy as np
from scipy.spatial.distance import cdist

from agents import load_agent
from agents.wording.colour_names import meanings, mentions
from agents.wording.matching import colours_of
from benchmarks.wording.wordings import Wordings
from maniegs.base.console import track
from maniegs.base.tables import format_table
from maniegs.data.colours import COLOURS
from maniegs.data.dataset import read_dataset
from maniegs.gaussians.harmonics import to_rgb
from maniegs.reporting.intervals import wilson_interval

_ABSENT, _STRAY_POINTS = 0.35, 3  # no more of the objects' points are so near in the RGB cube


def warned(run: Path, wordings: Wordings, data: Path) -> None:
    """Prints each mistake, and then the shares."""
    agent, outcomes, counts = load_agent(run, "cpu"), defaultdict(list), defaultdict(int)
    for episode in track(read_dataset(data), "Asking"):
        observation, index = episode.observation(0, agent.cameras), counts[episode.task]
        counts[episode.task] += 1
        plain = observation["instruction"]
        said = [("sound: the plain sentence", plain)]
        for kind, table in (
            ("sound: reworded", wordings.wordings),
            ("untaught", wordings.untaught),
        ):
            said += [(kind, wordings.filled(w, plain)) for w in table[episode.task][index:][:1]]
        colours = to_rgb(agent._policy.perception.frame(observation).objects.sh).numpy()
        said += _absent_colours(plain, colours, wordings, Random(episode.fingerprint()))
        for kind, sentence in said:
            agent.reset()
            warnings = agent.decide(observation | {"instruction": sentence}).warnings
            outcomes[kind].append(bool(warnings))
            if bool(warnings) == kind.startswith("sound"):
                print(f"{kind}: {sentence} {warnings}", flush=True)
    outcomes["all sound ones"] = [x for k, xs in outcomes.items() if "sound" in k for x in xs]
    outcomes["all others"] = [x for k, xs in outcomes.items() if "sound" not in k for x in xs]
    rows = [
        [kind, sum(xs), len(xs), "{:.1%} to {:.1%}".format(*wilson_interval(np.mean(xs), len(xs)))]
        for kind, xs in outcomes.items()
    ]
    print(format_table(["instructions", "warned of", "in all", "95 % interval"], rows))


def _absent_colours(
    plain: str, colours: np.ndarray, wordings: Wordings, rng: Random
) -> Iterator[tuple[str, str]]:
    """The plain sentence with a colour that nothing has, under one of two kinds of name."""
    if named := colours_of(plain):
        everyday = [name for colour in COLOURS for name in wordings.other_words[colour]]
        kind, names = rng.choice([("RLBench's name", COLOURS), ("everyday name", everyday)])
        values = {name: meanings(mentions(f"a {name} one")[-1].name) for name in names}
        near = {name: (cdist(colours, rgb).min(1) < _ABSENT).sum() for name, rgb in values.items()}
        absent = rng.choice([name for name in near if near[name] <= _STRAY_POINTS])
        yield f"absent colour: {kind}", plain.replace(rng.choice(named).name, absent)

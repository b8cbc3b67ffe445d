"""Confidence beside the error of each recorded step, as it is and with one disturbance."""

from collections import Counter
from pathlib import Path

import numpy as np
from agents.acting.confidence import HIT

from agents import load_agent
from benchmarks.wording.disturbances import DISTURBANCES
from maniegs.base.console import track
from maniegs.base.errors import InputError
from maniegs.base.tables import format_table
from maniegs.data.dataset import read_dataset
from maniegs.reporting.confidence import auroc

_FITTED_ON = 7  # the first episodes of each task
_BANDS = (0.2, 0.4, 0.6, 0.8, 0.9, 0.97)
_RESAMPLINGS = 200


def calibration(run: Path, data: Path, episodes: int) -> None:
    agent, rng, counts, steps = load_agent(run, "cpu"), np.random.default_rng(1), Counter(), []
    for number, episode in enumerate(track(read_dataset(data), "Scoring")):
        counts[episode.task] += 1
        if not _FITTED_ON < counts[episode.task] <= _FITTED_ON + episodes:
            continue
        seen = [episode.observation(stop, agent.cameras) for stop in episode.stops[:-1]]
        for disturb in (None, DISTURBANCES[number % len(DISTURBANCES)]):
            agent.reset()
            for observation, keyframe in zip(seen, episode.keyframes, strict=True):
                views = observation["cameras"]
                if disturb:
                    views = {name: disturb(view, rng) for name, view in views.items()}
                try:
                    decision = agent.decide(observation | {"cameras": views})
                except InputError as refusal:
                    print(f"{episode.source}: the rest is left out: {refusal}")
                    break
                hit = np.linalg.norm(decision.action[:3] - episode.action(keyframe)[:3]) <= HIT
                kind = disturb.__name__ if disturb else "clean"
                steps.append((kind, number, decision.confidence, hit, bool(decision.warnings)))
    kinds, numbers, confidences, hits, warned = map(np.array, zip(*steps, strict=True))

    def separation(chosen: np.ndarray) -> float:
        return (
            auroc(confidences[chosen][hits[chosen]], confidences[chosen][~hits[chosen]]) or np.nan
        )

    def row(name: str, chosen: np.ndarray) -> list[object]:
        means = [values[chosen].mean() for values in (confidences, hits, warned)]
        return [name, chosen.sum(), *(f"{x:.3f}" for x in (*means, separation(chosen)))]

    bands = np.digitize(confidences, _BANDS)
    rows = [row(kind, kinds == kind) for kind in np.unique(kinds)] + [row("all", kinds != "")]
    rows += [row(f"from {(0, *_BANDS)[band]}", bands == band) for band in np.unique(bands)]
    print(format_table(["steps", "count", "confidence", "hits", "warned", "AUROC"], rows))
    of_episodes = [np.flatnonzero(numbers == number) for number in np.unique(numbers)]
    draws = rng.integers(len(of_episodes), size=(_RESAMPLINGS, len(of_episodes)))
    resampled = [separation(np.concatenate([of_episodes[i] for i in draw])) for draw in draws]
    print("AUROC's 95 % interval, over episodes:", np.quantile(resampled, [0.025, 0.975]).round(3))

"""Keeping a run: its episode, a picture of each decision, and its line in the results."""

import re
from contextlib import suppress
from io import BytesIO
from itertools import count
from pathlib import Path
from textwrap import fill

import numpy as np
from PIL import Image, ImageDraw

import maniegs
from maniegs.base.files import write_bytes
from maniegs.control.driver import Driver
from maniegs.control.stopping import Stop
from maniegs.control.tracking import Tick
from maniegs.data.episode import Episode, loaders_of
from maniegs.data.episode_file import write_episode
from maniegs.data.observation import ACTION_OPEN, Observation
from maniegs.data.paths import PATH_POSITION, subdivided
from maniegs.evaluation.moves import moves_of
from maniegs.evaluation.policies import PolicyUnderTest
from maniegs.evaluation.results import append_episode, begin_results, self_assessment
from maniegs.evaluation.rollout import Decision, Rollout
from maniegs.geometry.depth import project

_WIDTH, _CAPTION = 640, 64  # pixels


class Journal:
    """One folder takes the runs of one policy."""

    def __init__(self, folder: Path, policy: PolicyUnderTest, sentence: str) -> None:
        simulator = {"name": "robot", "versions": {"maniegs": maniegs.__version__}}
        run = {
            "policy": policy.name,
            **policy.identity(),
            "simulator": simulator,
            "until_done": True,
        }
        self._folder, self._sentence = folder, sentence
        self._task = re.sub(r"\W+", "_", sentence.lower()).strip("_")[:60] or "task"
        folder.mkdir(parents=True, exist_ok=True)
        taken = {(each["task"], each["episode"]) for each in begin_results(folder, run).episodes}
        self._number = next(
            n for n in count() if (self._task, n) not in taken and not self._own(n).exists()
        )
        self.place = self._own(self._number)
        self.place.mkdir(parents=True)
        self.ticks: list[Tick] = []
        self._seen: dict[int, Observation] = {}  # by tick
        self._decisions: list[Decision] = []
        self._moves = 0

    def see(self, observation: Observation) -> None:
        self._seen[len(self.ticks) - 1] = observation

    def note(self, decision: Decision) -> Path:
        """Returns its picture."""
        self._decisions.append(decision)
        path = self.place / f"step_{len(self._decisions):02}.png"
        _picture([*self._seen.values()][-1], decision).save(content := BytesIO(), "PNG")
        write_bytes(path, content.getvalue())
        return path

    def begin_move(self) -> None:
        self._moves += 1

    def close(self, stop: Stop, driver: Driver) -> None:
        """Writes the episode. It is play: a world model may learn from it, and no policy does."""
        if len(self._seen) == self._moves > 0:  # it was stopped on its way
            with suppress(Stop):
                is_open = self._decisions[-1].action[ACTION_OPEN] > 0.5
                self.see(driver.observation(driver.latest, self._sentence, is_open))
        if len(self._seen) > 1:
            write_episode(self.place / "episode.h5", self._episode(driver))

    def judge(self, stop: Stop, success: bool | None) -> None:
        """With no word on its `success`, a run counts as one if the policy said so."""
        seen = list(self._seen.values())
        actions = [each.action for each in self._decisions[: min(self._moves, len(seen) - 1)]]
        solved = stop.end == "done" if success is None else success
        end = "success" if solved else "premature_done" if stop.end == "done" else stop.end
        rollout = Rollout(
            [*map(dict, seen[: len(actions) + 1])],
            actions,
            [],
            {"end": end},
            followed=[True] * len(actions),
        )
        line = {
            "task": self._task,
            "episode": self._number,
            "instruction": self._sentence,
            "success": solved,
            "judged_by": "policy" if success is None else "person",
            "steps": self._moves,
            "end": end,
            "detail": None if solved else stop.cause,
            **self_assessment(self._decisions),
            "moves": moves_of(rollout, None),
        }
        append_episode(self._folder, line)

    def _own(self, number: int) -> Path:
        return self._folder / self._task / f"run_{number:04}"

    def _episode(self, driver: Driver) -> Episode:
        first, *stops = self._seen
        ticks, seen = self.ticks[first : stops[-1] + 1], list(self._seen.values())
        keyframes, width = [stop - first for stop in stops], driver.setup.rig.fingers.width
        latest = np.searchsorted([0, *keyframes], np.arange(len(ticks)), "right") - 1
        return Episode(
            source=str(self.place),
            task=self._task,
            variation=0,
            instructions=[self._sentence],
            keyframes=keyframes,
            base_pose=seen[0]["base_pose"],
            gripper_pose=np.array([tick.pose for tick in ticks]),
            gripper_open=np.array([seen[each]["gripper_open"] for each in latest]),
            finger_positions=np.array([[tick.opening * width / 2] * 2 for tick in ticks]),
            ignore_collisions=np.zeros(len(ticks)),
            joint_positions=None
            if ticks[0].joints is None
            else np.array([t.joints for t in ticks]),
            views=loaders_of({tick - first: each["cameras"] for tick, each in self._seen.items()}),
            commands=np.array([each.action for each in self._decisions[: len(keyframes)]]),
            times=np.array([tick.seconds - ticks[0].seconds for tick in ticks]),
            commanded=np.array([tick.commanded for tick in ticks]),
        )


def _picture(observation: Observation, decision: Decision) -> Image.Image:
    """Each camera's image with the path on it, over the status and the warnings."""
    views = list(observation["cameras"].values())
    heights = [round(_WIDTH * len(view["rgb"]) / view["rgb"].shape[1]) for view in views]
    picture = Image.new("RGB", (_WIDTH * len(views), max(heights) + _CAPTION), "white")
    way = (
        subdivided(decision.path)[:, PATH_POSITION]
        if decision.path is not None
        else decision.action[None, :3]
    )
    for place, (view, height) in enumerate(zip(views, heights, strict=True)):
        image = Image.fromarray(view["rgb"]).resize((_WIDTH, height))
        pixels = (
            (project(way, view["intrinsics"], view["camera_to_world"]) + 0.5)
            * height
            / len(view["rgb"])
        )
        if points := [tuple(each) for each in pixels.clip(-1e4, 1e4) if np.isfinite(each).all()]:
            ImageDraw.Draw(image).line(points, "cyan", 3)
            ImageDraw.Draw(image).circle(points[-1], 7, outline="magenta", width=3)
        picture.paste(image, (place * _WIDTH, 0))
    sure = "" if decision.confidence is None else f", confidence {decision.confidence:.2f}"
    text = " ".join(
        [f'"{observation["instruction"]}": {decision.status}{sure}.', *decision.warnings]
    )
    ImageDraw.Draw(picture).text(
        (6, max(heights) + 4), fill(text, 90 * len(views)), "black", font_size=14
    )
    return picture

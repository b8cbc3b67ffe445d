"""Training a run's world model, from its demos and any play that lies with them."""

from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from agents.config import AgentConfig
from agents.learning.digest import data_digest
from agents.learning.episodes import first_demos, spread_episodes, suited_to
from agents.migration import stored_config
from maniegs.base.console import say, track
from maniegs.base.files import claimed
from maniegs.data.dataset import read_dataset
from maniegs.demos.checks import check_for_training
from maniegs.perception.config import SceneConfig
from maniegs.training.cache import Cache
from maniegs.training.checkpoint import checkpoints_in, read_checkpoint
from maniegs.training.processes import using_threads
from maniegs.world_model.learning.arcs import recorded_hinges
from maniegs.world_model.learning.outcomes import recorded_outcomes
from maniegs.world_model.learning.train import fit_world
from maniegs.world_model.model import CELL, WorldModel, WorldModelConfig
from maniegs.world_model.storage import find_checkpoint, world_of, write_world

_STEPS_A_RECORDED_ONE = 3
_MOST_RECORDED = 400  # steps of demos after a policy, which should be ready soon
_HINGED_DEMOS = 20  # of a task, which show its leaf from enough sides


def train_world(config: AgentConfig, data: Path, run: Path, *, alone: bool = False) -> Path:
    """Unless it is asked for `alone`, it follows a policy, and keeps one that suits the policy."""
    episodes = read_dataset(data, quiet=not alone)
    demos = first_demos(episodes, config.data.demos)
    demos = demos if alone or not demos else spread_episodes(demos, _MOST_RECORDED)
    play = [episode for episode in episodes if episode.is_play]
    recorded = sum(len(episode.keyframes) for episode in (*demos, *play))
    # A short trial of a policy should stay short.
    enough = 2 * config.train.steps or _STEPS_A_RECORDED_ONE * recorded
    steps = config.dynamics.steps if alone else min(config.dynamics.steps, enough)
    with claimed(run), using_threads(1):  # its operations are too small to share
        scene = _scene_for(run, suited_to(config, episodes).scene)
        travel = max(float(np.abs(each.finger_positions).mean(1).max()) for each in episodes)
        settings = WorldModelConfig(
            config.seed, scene, replace(config.dynamics, steps=steps), travel
        )
        description = {
            "world_model": asdict(settings),
            "data": data_digest([*demos, *play], Cache(fallback=run)),
            "trained_on": [episode.fingerprint() for episode in (*demos, *play)],
            "demos": len(demos),
            "play": len(play),
        }
        if earlier := find_checkpoint(run):
            if earlier.description == description:
                return earlier.path
            theirs = replace(world_of(earlier).config.scene, rlbench_depth=scene.rlbench_depth)
            if not alone and theirs == scene:
                say("Keeping the world model, of other data or settings; --only-world trains anew")
                return earlier.path
        check_for_training([*demos, *play] if alone else play, scene)
        say(f"Training the world model on {len(demos)} demos and {len(play)} episodes of play")
        world = WorldModel.untrained(settings)
        outcomes = [
            outcome
            for episode in track([*demos, *play], "Finding what moved")
            for outcome in recorded_outcomes(episode, world)
        ]
        fit_world(world, outcomes)
        hinges = [
            each for d in first_demos(demos, _HINGED_DEMOS) for each in recorded_hinges(d, world)
        ]
        return write_world(run, replace(world, hinges=hinges), description)


def _scene_for(run: Path, asked: SceneConfig) -> SceneConfig:
    """With another robot or table than the run's policy has, it would misjudge surprises."""
    scene = asked
    if checkpoints_in(run):
        of_policy = stored_config(read_checkpoint(run)).scene
        scene = replace(of_policy, rlbench_depth=asked.rlbench_depth)
    if scene != asked:
        say(f"The world model takes the `scene` settings of the policy in {run}")
    return replace(scene, cell=CELL, patch_radius=0.0)

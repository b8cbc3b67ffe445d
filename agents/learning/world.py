"""Training a run's world model, from its demos and any play that lies with them."""

from dataclasses import asdict, replace
from pathlib import Path

from agents.config import AgentConfig
from agents.learning.digest import data_digest
from agents.learning.episodes import first_demos, suited_to
from maniegs.base.console import say, track
from maniegs.base.files import claimed
from maniegs.data.dataset import read_dataset
from maniegs.demos.checks import check_for_training
from maniegs.training.cache import Cache
from maniegs.training.team import using_threads
from maniegs.world_model.learning.outcomes import recorded_outcomes
from maniegs.world_model.learning.train import fit_world
from maniegs.world_model.model import CELL, WorldModel, WorldModelConfig
from maniegs.world_model.storage import find_checkpoint, write_world


def train_world(config: AgentConfig, data: Path, run: Path, *, alone: bool = False) -> Path:
    """It replaces one that had other data or settings. Unless `alone`, it follows a policy."""
    episodes = read_dataset(data, quiet=not alone)
    demos = first_demos(episodes, config.data.demos)
    play = [episode for episode in episodes if episode.is_play]
    # A short trial of a policy should stay short.
    steps = config.dynamics.steps if alone else min(config.dynamics.steps, 2 * config.train.steps)
    scene = replace(suited_to(config, episodes).scene, cell=CELL, patch_radius=0.0)
    settings = WorldModelConfig(config.seed, scene, replace(config.dynamics, steps=steps))
    world = WorldModel.untrained(settings)
    with claimed(run), using_threads(1):  # its operations are too small to share
        description = {
            "world_model": asdict(world.config),
            "data": data_digest([*demos, *play], Cache(fallback=run)),
            "trained_on": [episode.fingerprint() for episode in (*demos, *play)],
            "demos": len(demos),
            "play": len(play),
        }
        if (earlier := find_checkpoint(run)) and earlier.description == description:
            return earlier.path
        check_for_training([*demos, *play] if alone else play, config.scene)
        replacing = ", in place of the earlier one" if earlier else ""
        counts = f"{len(demos)} demos and {len(play)} episodes of play"
        say(f"Training the world model on {counts}{replacing}")
        outcomes = [
            outcome
            for episode in track([*demos, *play], "Finding what moved")
            for outcome in recorded_outcomes(episode, world)
        ]
        fit_world(world, outcomes)
        return write_world(run, world, description)

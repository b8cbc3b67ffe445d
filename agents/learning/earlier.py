"""What a run takes from the one that `--init` names: its first weights, and its policies."""

from collections.abc import Sequence
from dataclasses import replace

from agents.checkpoint import StoredPolicy, not_taught_again, stored_policies
from agents.config import AgentConfig
from agents.migration import current_weights, stored_config
from agents.network.network import Network
from agents.paper.auxiliary import AUXILIARY_WEIGHTS
from agents.repertoire import Skill
from maniegs.base.console import say, warn
from maniegs.training.checkpoint import Checkpoint


def config_to_start_from(start: Checkpoint, config: AgentConfig) -> AgentConfig:
    """Quarter turns shape the weights, so they are those of `start`."""
    turns = stored_config(start).policy.quarter_turns
    return replace(config, policy=replace(config.policy, quarter_turns=turns))


def take_weights(network: Network, start: Checkpoint) -> None:
    """Either may have heads that the other lacks."""
    own, optional = network.state_dict(), (*AUXILIARY_WEIGHTS, "completion.")
    fresh = {k: v for k, v in own.items() if k.startswith(optional)}
    given = current_weights(start).items()
    taken = {k: v for k, v in given if k in own or not k.startswith(optional)}
    replace(start, weights=fresh | taken).load_into(network)


def policies_to_keep(start: Checkpoint) -> list[StoredPolicy]:
    own, *earlier = stored_policies(start)
    only_weights = "so the new run takes its weights, but will not do its tasks"
    if not start.finished:
        warn(f"{start.path}: its training is not finished, {only_weights}")
        return earlier
    if own.repertoire is None:
        warn(
            f"{start.path}: does not record what it was taught, {only_weights}. To keep them, "
            f"first run `python -m agents.learning.repertoire {start.path} ITS_DEMOS`"
        )
        return earlier
    return [own, *earlier]


def still_needed(earlier: Sequence[StoredPolicy], skills: Sequence[Skill]) -> list[StoredPolicy]:
    """Those with a request that neither `skills` nor a newer one among them has."""
    needed, taught = [], list(skills)
    for each in earlier:
        assert each.repertoire
        if left := not_taught_again(each.repertoire.skills, taught):
            needed.append(each)
            taught += left
    if earlier:
        before = sum(len(each.repertoire.skills) for each in earlier if each.repertoire)
        kept = len(taught) - len(skills)
        say(f"Keeping {kept} earlier tasks as they are; {before - kept} have been taught again")
    return needed

"""Fitting the decision's weights to a policy's demos, by maximum a posteriori."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.optimize import minimize

from agents.decision.candidates import Candidate
from agents.decision.posterior import Posterior
from agents.decision.search import candidates_in
from agents.decision.terms import DEFAULT_WEIGHTS, Terms
from agents.learning.augment.mess import messy
from agents.learning.episodes import spread_episodes
from agents.policy import Policy
from maniegs.base.arrays import Array
from maniegs.base.console import track
from maniegs.data.episode import Episode
from maniegs.geometry.poses import pose_to_matrix, turn_between
from maniegs.scene.scene import Scene

# Each candidate's terms [K + 1, F], and its log likelihood [K + 1] of the demo's own pose.
Trial = tuple[Array, Array]

_MOST_TRIALS, _STEPS_A_TRIAL = 120, 10  # a short training run stays short
_METRES, _RADIANS, _MOST_RADIANS = 0.005, 0.25, 0.75  # the scales of a right candidate's error
_LOST = -6.0  # the log likelihood of a miss
_PRIOR_SPREAD = 0.3  # of a weight's logarithm
_FEASIBILITY = ("blocked", "swing")  # a demonstrator's choice among equal grasps says nothing


def learn_weights(policy: Policy, demos: Sequence[Episode]) -> Terms:
    """On messy copies of their frames, since the policy is too sure of those that it learned."""
    rng, steps = np.random.default_rng(0), policy.config.train.steps // _STEPS_A_TRIAL
    chosen = spread_episodes(demos, min(_MOST_TRIALS, steps))
    tracked = track(chosen, "Fitting the decision")
    return fitted_weights([trial for demo in tracked for trial in _trials(policy, demo, rng)])


def fitted_weights(trials: Sequence[Trial]) -> Terms:
    free = ~np.isin(Terms._fields, _FEASIBILITY)

    terms, likelihoods = map(np.concatenate, zip(*trials, strict=True))
    starts = np.cumsum([0, *(len(own) for own, _ in trials[:-1])])

    def cost(log_factors: Array) -> float:
        logits = -terms @ (np.exp(log_factors * free) * DEFAULT_WEIGHTS)
        right, total = (np.logaddexp.reduceat(x, starts) for x in (logits + likelihoods, logits))
        return float(np.square(log_factors / _PRIOR_SPREAD).sum() / 2 - np.sum(right - total))

    best = minimize(cost, np.zeros(len(free)), tol=1e-2).x
    return Terms(*(np.exp(best * free) * DEFAULT_WEIGHTS).round(2).tolist())


def _trials(policy: Policy, demo: Episode, rng: np.random.Generator) -> Iterator[Trial]:
    perception, sentence, scene = policy.perception, demo.instructions[0], None
    to_base = np.linalg.inv(pose_to_matrix(demo.base_pose))
    targets = np.array([to_base @ pose_to_matrix(p) for p in demo.gripper_pose[demo.keyframes]])
    for step, (stop, target) in enumerate(zip(demo.stops, targets, strict=False)):
        seen = demo.observation(stop, perception.config.cameras)
        seen = messy(seen, perception.views(seen), targets[:, :3, 3], perception, rng)
        scene = scene.followed_by(seen) if scene else Scene(seen, perception)
        modes = policy.predict(scene.frame, sentence, step)[0].modes()
        found = candidates_in(scene, modes, policy.templates_for(sentence), DEFAULT_WEIGHTS)
        likelihoods = [_log_likelihood(each, found, target) for each in found]
        yield Posterior(found, DEFAULT_WEIGHTS).terms, np.array([*likelihoods, _LOST])


def _log_likelihood(candidate: Candidate, found: Sequence[Candidate], target: Array) -> float:
    equals = [e for e in found if candidate.equal_to and e.equal_to is candidate.equal_to]
    turn = min(_MOST_RADIANS, *(turn_between(each.pose, target) for each in (candidate, *equals)))
    return float(-np.linalg.norm((candidate.pose - target)[:3, 3]) / _METRES - turn / _RADIANS)

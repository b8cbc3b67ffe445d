"""Choosing by the network, whose modes the templates correct."""

import numpy as np

from agents.decision.monitor import has_changed
from agents.decision.planning import plan_path
from agents.decision.posterior import Posterior, chance_done
from agents.decision.presence import is_absent
from agents.decision.search import candidates_in
from agents.language.reader import Reading
from agents.pilots.pilot import Choice
from agents.policy import Policy
from maniegs.base.errors import InputError
from maniegs.scene.scene import Scene


class NetworkPilot:
    def __init__(self, policy: Policy, reading: Reading) -> None:
        self._policy, self._sentence, self._skill = policy, reading.sentence, reading.skill
        self._step = 0
        self._finishing = 0.0  # how surely its last motion was the one that ended the demos
        self._finished: Scene | None = None  # as it was when the task was found done

    def choose(self, scene: Scene, surprised: bool) -> Choice:
        policy, sentence = self._policy, self._sentence
        if (done := self._chance_done(scene, surprised)) > 0.5:
            self._step, self._finished = 0, self._finished or scene  # if undone, it begins anew
            return Choice("done", done, [])
        modes = policy.predict(scene.frame, sentence, self._step)[0].modes()
        if not (modes and np.isfinite(modes[0].pose).all()):
            raise InputError("observation: gives no finite action; are its lengths in metres?")
        templates, motions = policy.templates_for(sentence), policy.motions_for(sentence)
        candidates = candidates_in(scene, modes, templates, policy.weights)
        posterior = Posterior(candidates, policy.weights, after_failure=surprised)
        chosen, pose = posterior.choose(scene, policy.config)
        if not self._step and is_absent(scene, self._skill, templates, candidates, chosen):
            return Choice("hold", 0.0, [f'Something that "{sentence}" needs is not in view.'])
        path, self._finishing = plan_path(scene, pose, chosen.mode, motions, policy.config)
        self._step, self._finished = self._step + 1, None
        flags, confidence = (
            (chosen.mode.opens, chosen.mode.touches),
            posterior.chance_near(pose[:3, 3]),
        )
        return Choice("move", confidence, [], pose, flags, path, bool(motions))

    def _chance_done(self, scene: Scene, surprised: bool) -> float:
        finishing = 0.0 if surprised else self._finishing
        if self._finished and has_changed(self._finished, scene):
            finishing = -1.0
        return chance_done(self._policy.done_logit(scene.frame, self._sentence), finishing)

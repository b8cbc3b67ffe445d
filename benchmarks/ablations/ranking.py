"""Choosing among a policy's candidate actions by what the future head expects of each."""

from dataclasses import replace

import torch
from torch import Tensor

from agents.network.heads.prediction import Action
from agents.network.heads.votes import Votes
from agents.network.network import Inputs
from agents.policy import Policy
from maniegs.equivariant.block import Tokens
from maniegs.perception.frame import Cloud
from maniegs.perception.parts import Part
from maniegs.world_model.action import GripperMotion

_CANDIDATES = 3
_SAME_PLACE = 0.03  # metres
_LEAST_SUPPORT = 0.1  # of all the votes' weight
_OPEN, _HOLDING = 0.04, 0.02  # metres of a finger's position, which the dynamics do not predict


class RankingPolicy(Policy):
    """Prefers the action after which the policy would be surest of its next one.

    There is no reward to rank by. A wrong action leads to a scene unlike the demos', and there the
    votes should scatter.
    """

    def _best(self, pooled: Votes, samplings: Inputs, tokens: Tokens) -> Action:
        found = candidates(pooled)
        if len(found) == 1:
            return found[0][0]

        def worth(candidate: tuple[Action, float]) -> float:
            following, _ = self.network(
                self._imagined(samplings[:1], tokens.first(1), candidate[0])
            )
            return candidate[1] * candidates(following)[0][1]

        return max(found, key=worth)[0]

    def _imagined(self, inputs: Inputs, tokens: Tokens, action: Action) -> Inputs:
        scene, opened = inputs.scene, action.flags[:, 0]
        gaussians = scene.patches.map(lambda tensor: tensor.flatten(1, 2))
        cloud = Cloud(gaussians, torch.full_like(gaussians.opacities, Part.OBJECT).byte())
        moved = self.network.dynamics(
            cloud, tokens, GripperMotion(scene.gripper, action.pose, opened)
        )
        fingers = torch.where(scene.grip[:, 0] > 0, _HOLDING, scene.grip[:, 1])
        scene = replace(
            scene,
            patches=replace(
                scene.patches, means=moved.gaussians.means.view_as(scene.patches.means)
            ),
            gripper=action.pose,
            grip=torch.stack([opened, torch.where(opened > 0, _OPEN, fingers)], -1),
        )
        return replace(inputs, scene=scene, steps=inputs.steps + 1)


def candidates(votes: Votes) -> list[tuple[Action, float]]:
    """The strongest clusters of one scene's votes, each with its share of their weight."""
    shares: Tensor = votes.log_weights.softmax(1)
    found = []
    while not found or (len(found) < _CANDIDATES and shares.sum() >= _LEAST_SUPPORT):
        action = replace(votes, log_weights=shares.log()).best()
        near = (votes.positions - action.pose.position[:, None]).norm(dim=-1) < _SAME_PLACE
        found.append((action, float(shares[near].sum())))
        shares = shares * ~near
    return found[:1] + [other for other in found[1:] if other[1] >= _LEAST_SUPPORT]

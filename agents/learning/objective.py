"""The training loss (eq. 57): action, current view, semantics and future view; and done."""

from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from agents.config import LossConfig
from agents.learning.batch import Batch
from agents.network.network import Network
from agents.paper.auxiliary import AuxiliaryNetwork
from agents.paper.losses import chamfer_loss, semantic_loss, view_loss
from maniegs.rendering.render import render
from maniegs.world_model.action import GripperMotion


def losses(network: Network, batch: Batch, weights: LossConfig, step: int) -> dict[str, Tensor]:
    """Each active term, unweighted, and their weighted sum as "total"."""
    prediction, tokens, done_logits = network(batch.inputs)
    action = (prediction.loss(batch.action) * batch.acts).mean()
    terms = {}
    if done_logits is not None:
        terms["done"] = binary_cross_entropy_with_logits(done_logits, batch.done)
    if (world := batch.world) is not None:
        assert isinstance(network, AuxiliaryNetwork)
        tokens = tokens.first(len(world))
        cloud, features = network.regressor(world.cloud, tokens)
        if weights.current_view or weights.semantic:
            wanted = features if weights.semantic else None
            image = render(cloud.gaussians, world.view.camera, features=wanted)
            terms["current_view"] = view_loss(image.rgb, world.view)
            if weights.semantic:
                terms["semantic"] = semantic_loss(image.features, world.view)

        if step >= weights.future_after and (weights.future_view or weights.chamfer):
            command = GripperMotion(
                batch.inputs.scene.gripper, batch.action.pose, batch.action.opens
            )
            # Detached, or fading a Gaussian would be the cheap way to hide its wrong motion.
            moved = network.dynamics(cloud.map(Tensor.detach), tokens, command[: len(world)])
            if weights.future_view:
                image = render(moved.gaussians, world.next_view.camera)
                terms["future_view"] = view_loss(image.rgb, world.next_view)
            if weights.chamfer:
                terms["chamfer"] = chamfer_loss(moved, world.next_cloud)

    total = weights.action * action + sum(
        getattr(weights, name) * term for name, term in terms.items()
    )
    return {"total": total, "action": action, **terms}

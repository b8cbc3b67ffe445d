"""The whole network: an encoder of the scene and the sentence, a decoder, and an action head."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from agents.config import AgentConfig
from agents.language.encoder import Words
from agents.network.colour_match import ColourMatch
from agents.network.decoder import Decoder
from agents.network.heads.completion import CompletionHead
from agents.network.heads.prediction import Prediction
from maniegs.base.records import TensorRecord
from maniegs.encoder.embedding import HEIGHT_FEATURES, height_features
from maniegs.encoder.encoder import Context, Encoder
from maniegs.equivariant.block import Tokens
from maniegs.equivariant.layers import mlp
from maniegs.perception.frame import PatchScene

_TOUCHING = 0.004  # metres of a finger's position
UNKNOWN_STEP = -1


@dataclass(frozen=True, eq=False)
class Inputs(TensorRecord):
    scene: PatchScene
    words: Words
    steps: Tensor  # [B], actions taken so far in the episode, or UNKNOWN_STEP


class Outputs(NamedTuple):
    prediction: Prediction
    tokens: Tokens  # the encoder's
    done_logits: Tensor | None  # [B], if it has a head for them


class Network(nn.Module):
    def __init__(self, config: AgentConfig, text_width: int, head: nn.Module) -> None:
        super().__init__()
        width = config.encoder.scalars
        self.word = nn.Linear(text_width, width)
        self.sentence = nn.Linear(text_width, width)
        # Row 0 stays zero, for UNKNOWN_STEP. Steps that no demo reached stay there with it.
        self.step = nn.Embedding(config.policy.max_steps + 1, width, padding_idx=0)
        nn.init.zeros_(self.step.weight)
        self.encoder = Encoder(config.encoder)
        self.decoder = Decoder(config.encoder, config.policy)
        self.head = head
        slots = config.text.colour_words
        self.colour_match = ColourMatch(slots, width) if slots else None
        self.proprioception = Proprioception(width) if config.policy.proprioception else None
        self.completion = CompletionHead(width) if config.policy.done else None

    def forward(self, inputs: Inputs) -> Outputs:
        words, present = inputs.words.features, inputs.words.present
        mean_word = (words * present[..., None]).sum(1) / present.sum(1, keepdim=True)
        step = self.step(torch.clamp(inputs.steps + 1, max=self.step.num_embeddings - 1))
        bias = (self.sentence(mean_word) + step)[:, None]
        if self.proprioception is not None:
            bias = bias + self.proprioception(inputs.scene)[:, None]
        if self.colour_match is not None:
            on_patches = self.colour_match(inputs.scene, inputs.words.colours)
            bias = bias + pad(on_patches, (0, 0, 0, 1))  # the gripper's token has no colour
        context = Context(bias, self.word(words), present)
        tokens = self.encoder(inputs.scene, context)
        answers = self.decoder(tokens, context)
        done_logits = None if self.completion is None else self.completion(answers)
        return Outputs(self.head(answers, tokens, inputs.scene), tokens, done_logits)


class Proprioception(nn.Module):
    """What the gripper says of a task's progress: its height, and if it is open or shut empty."""

    def __init__(self, scalars: int) -> None:
        super().__init__()
        self.to_scalars = mlp(HEIGHT_FEATURES + 2, scalars, scalars)

    def forward(self, scene: PatchScene) -> Tensor:
        opened, fingers = scene.grip.split(1, -1)
        height = height_features(scene.gripper.position[:, None], scene)[:, 0]
        empty = torch.exp(-fingers.abs() / _TOUCHING)
        return self.to_scalars(torch.cat([height, 2 * opened - 1, 2 * empty], -1))

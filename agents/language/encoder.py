"""Sentences as the word features of a frozen text model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from threading import Lock
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import layer_norm, normalize
from torch.nn.utils.rnn import pad_sequence

from agents.config import TextConfig
from agents.language.colour_words import take_colours
from maniegs.base.hub import is_downloaded, load_frozen, load_tokenizer
from maniegs.base.records import TensorRecord

_SENTENCES_CACHED = 8192


@dataclass(frozen=True, eq=False)
class Words(TensorRecord):
    features: Tensor  # [B, L, width]
    present: Tensor  # [B, L], false on padding
    colours: Tensor  # [B, text.colour_words, 3], those named, in their order


class TextEncoder:
    """Encodes each sentence by itself, so that its features never depend on its batch.

    The model is loaded when it is first needed, but only making this may use the network.
    """

    def __init__(self, config: TextConfig) -> None:
        self._features = lru_cache(_SENTENCES_CACHED)(self._encode)
        self._meanings = lru_cache(_SENTENCES_CACHED)(self._pool)
        self._config = config
        self._lock = Lock()  # a tokenizer cannot serve two threads at once
        if not is_downloaded(config.model, config.revision):
            self._ids("download")

    @property
    def width(self) -> int:
        return int(self._model.config.hidden_size)

    def __call__(self, sentences: Sequence[str]) -> Words:
        neutral, colours = zip(
            *(take_colours(sentence, self._config) for sentence in sentences), strict=True
        )
        with self._lock:
            features = [self._features(sentence) for sentence in neutral]
        lengths = torch.tensor([len(words) for words in features])
        padded = pad_sequence(features, batch_first=True)
        return Words(padded, torch.arange(padded.shape[1]) < lengths[:, None], torch.stack(colours))

    def similarities(self, sentence: str, others: Sequence[str]) -> Tensor:
        """Cosines [N] between the sentences' mean features."""
        with self._lock:
            return torch.stack([*map(self._meanings, others)]) @ self._meanings(sentence)

    def knows(self, word: str) -> bool:
        """Whether it is common enough to have a token of its own."""
        with self._lock:
            return len(self._tokenizer.tokenize(word)) == 1

    @cached_property
    def _model(self) -> Any:
        model = load_frozen(self._config.model, self._config.revision)
        return getattr(model, "text_model", model)  # CLIP holds an image tower too

    @cached_property
    def _tokenizer(self) -> Any:
        return load_tokenizer(self._config.model, self._config.revision)

    def _ids(self, sentence: str) -> Tensor:
        longest = min(self._model.config.max_position_embeddings, self._tokenizer.model_max_length)
        ids = self._tokenizer(sentence, truncation=True, max_length=longest, return_tensors="pt")
        return ids["input_ids"]

    @torch.no_grad()
    def _pool(self, sentence: str) -> Tensor:
        return normalize(
            self._model(input_ids=self._ids(sentence)).last_hidden_state[0].mean(0), dim=0
        )

    @torch.no_grad()
    def _encode(self, sentence: str) -> Tensor:
        ids = self._ids(sentence)
        in_context = self._model(input_ids=ids).last_hidden_state[0]
        # Context blurs words of one kind, such as two colours; their own embeddings do not.
        alone = self._model.embeddings(input_ids=ids)[0]
        return layer_norm(in_context + alone, (self.width,))

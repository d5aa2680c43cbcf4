"""One pass over a review gives its stars and, for each sentence, the aspects that it judges."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import batched, islice

import torch
from anyascii import anyascii
from torch import Tensor, nn

from ..encoders.backbone import Backbone
from .scale import ASPECTS

WINDOW = 128
_VIEWS = 4
"""Ways of weighing a review's tokens; one tends to find the verdict, another the complaints."""
_EMOJI = re.compile("[\U0001f300-\U0001faff\u2600-\u27bf\u2b50]")


@dataclass(frozen=True, slots=True)
class Passage:
    """A text as the network reads it: whole sentences, packed into windows."""

    windows: list[list[int]]
    sentence_of: list[int]
    """For each token of the windows; -1 for those that frame a window."""
    sentences: int

    def ends(self, windows: int) -> Passage:
        """With only that many windows from each end."""
        first, last = self.windows[:windows], self.windows[-windows:]
        kept = self.sentence_of[: sum(map(len, first))] + self.sentence_of[-sum(map(len, last)) :]
        return Passage(first + last, kept, self.sentences)


@dataclass(frozen=True)
class Logits:
    stars: Tensor
    """Texts × 5."""
    mentioned: Tensor
    """Sentences × aspects."""
    polarity: Tensor
    """Sentences × aspects × 3."""


def _plain(sentence: str) -> str:
    """Emoji by name and shouting in lower case, since vocabularies hold little of either."""
    named = _EMOJI.sub(lambda found: f" {anyascii(found[0]).strip(':').replace('_', ' ')} ", sentence)
    return " ".join(word.lower() if len(word) > 1 and word.isupper() else word for word in named.split())


class Network(nn.Module):
    def __init__(self, backbone: Backbone) -> None:
        super().__init__()
        self.backbone = backbone
        width = backbone.width
        self.heads = nn.ModuleDict(
            {
                "views": nn.Linear(width, _VIEWS),
                "stars": nn.Sequential(nn.Linear(_VIEWS * width, 128), nn.GELU(), nn.Linear(128, 5)),
                # For each aspect, how much a token matters and whether it names it; then its polarity.
                "aspects": nn.Sequential(
                    nn.Linear(width, 256), nn.GELU(), nn.Linear(256, 2 * len(ASPECTS) + 3)
                ),
            }
        )

    def passages(self, texts: Sequence[Sequence[str]]) -> list[Passage]:
        """From each text's sentences."""
        tokens = iter(self.backbone.tokens([_plain(sentence) for text in texts for sentence in text]))
        return [self._packed(list(islice(tokens, len(text)))) for text in texts]

    def _packed(self, sentences: list[list[int]]) -> Passage:
        room = min(WINDOW, self.backbone.window) - 2
        windows: list[list[int]] = [[]]
        owners: list[list[int]] = [[]]
        for number, sentence in enumerate(sentences):
            for piece in batched(sentence, room):
                if len(windows[-1]) + len(piece) > room:
                    windows.append([])
                    owners.append([])
                windows[-1] += piece
                owners[-1] += [number] * len(piece)
        sentence_of = [number for window in owners for number in (-1, *window, -1)]
        return Passage([self.backbone.framed(window) for window in windows], sentence_of, len(sentences))

    def states(self, passages: Sequence[Passage]) -> Tensor:
        states: Tensor = self.backbone([*passage.windows for passage in passages])
        return states

    def judge(self, passages: Sequence[Passage], states: Tensor) -> Logits:
        with torch.autocast(states.device.type, enabled=False):
            texts = states.split([len(passage.sentence_of) for passage in passages])
            pooled = [(self.heads["views"](text).softmax(0).T @ text).flatten() for text in texts]
            return Logits(self.heads["stars"](torch.stack(pooled)), *self._aspects(passages, states))

    def _aspects(self, passages: Sequence[Passage], states: Tensor) -> tuple[Tensor, Tensor]:
        total = sum(passage.sentences for passage in passages)
        owners, first = [], 0
        for passage in passages:
            owners += [total if number < 0 else first + number for number in passage.sentence_of]
            first += passage.sentences
        owner = torch.tensor(owners, device=states.device)
        weight, named, polarity = self.heads["aspects"](states).split([len(ASPECTS), len(ASPECTS), 3], dim=1)
        weight = weight.clamp(-20, 20).exp()[..., None]

        def summed(rows: Tensor) -> Tensor:
            return rows.new_zeros(total + 1, *rows.shape[1:]).index_add(0, owner, rows)[:total]

        votes = torch.cat([named[..., None], polarity[:, None].expand(-1, len(ASPECTS), -1)], dim=2)
        means = summed(weight * votes) / summed(weight).clamp_min(1e-12)
        # Most sentences judge few aspects, and one with no tokens judges none.
        return means[..., 0] - 3, means[..., 1:]


def class_logits(stars: Tensor) -> Tensor:
    return torch.stack([stars[:, :2].logsumexp(1), stars[:, 2], stars[:, 3:].logsumexp(1)], dim=1)

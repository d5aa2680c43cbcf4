"""Fitting the network to stars and aspect labels, in full or through low-rank adapters."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from torch.nn.utils import parametrize

from ...common.descent import descend
from ...common.progress import Progress
from ...common.runtime import Runtime
from .network import Logits, Network
from .scale import ASPECTS, Aspect

BATCH = 16
TRAINING_WINDOWS = 4
"""A longer review trains on its opening and its close, where the verdict tends to be."""
UNMENTIONED, UNKNOWN = -1, -2


@dataclass(frozen=True)
class Example:
    sentences: Sequence[str]
    stars: Sequence[int] = ()
    """The stars that it may have had, such as (4, 5) for a text known only to be positive."""
    opinions: Sequence[Mapping[Aspect, int]] = field(default_factory=list)
    """For each sentence, the class of each aspect that it judges, or UNKNOWN. Empty if none were labelled."""


class _LowRank(nn.Module):
    def __init__(self, layer: nn.Linear, rank: int) -> None:
        super().__init__()
        self.into = nn.Parameter((torch.rand(rank, layer.in_features) * 2 - 1) / layer.in_features**0.5)
        self.out = nn.Parameter(torch.zeros(layer.out_features, rank))

    def forward(self, weight: Tensor) -> Tensor:
        return weight + self.out @ self.into


def add_adapters(network: Network, rank: int, first_block: int) -> None:
    """Freeze the encoder, and let its upper blocks learn a low-rank change."""
    network.backbone.requires_grad_(False)
    blocks = list(network.backbone.get_submodule("body.blocks").children())
    for layer in [*block.children() for block in blocks[first_block:]]:
        if isinstance(layer, nn.Linear):
            parametrize.register_parametrization(layer, "weight", _LowRank(layer, rank))


def learned(network: Network) -> dict[str, Tensor]:
    """What training changed, in the form that `restore` takes."""
    return {
        name.replace("parametrizations.weight.0.", ""): weights.detach().cpu().half().contiguous()
        for name, weights in network.named_parameters()
        if weights.requires_grad
    }


@torch.no_grad()
def restore(network: Network, changes: Mapping[str, Tensor]) -> None:
    for name, value in changes.items():
        owner, _, part = name.rpartition(".")
        if part == "into":
            weights = network.get_parameter(f"{owner}.weight")
            weights.data = weights + changes[f"{owner}.out"].float() @ value.float()
        elif part != "out":
            network.get_parameter(name).data = value.float()


def fit(
    network: Network, examples: Sequence[Example], rate: float, runtime: Runtime, progress: Progress
) -> list[float]:
    """One pass in a seeded order; list an example twice for it to be seen twice."""
    order = random.Random(0).sample(examples, len(examples))
    network.to(runtime.device)
    encoder = [weights for weights in network.backbone.parameters() if weights.requires_grad]
    groups = [{"params": encoder, "lr": rate}, {"params": list(network.heads.parameters()), "lr": 1e-3}]

    def loss_at(step: int) -> Tensor:
        batch = order[step * BATCH : (step + 1) * BATCH]
        passages = network.passages([example.sentences for example in batch])
        for at, (example, passage) in enumerate(zip(batch, passages, strict=True)):
            if len(passage.windows) > TRAINING_WINDOWS and not example.opinions:
                passages[at] = passage.ends(TRAINING_WINDOWS // 2)
        return _loss(batch, network.judge(passages, network.states(passages)))

    optimizer = torch.optim.AdamW(groups, weight_decay=0.01, fused=True)
    return descend(network, optimizer, loss_at, -(-len(order) // BATCH), runtime, progress)


def _loss(batch: Sequence[Example], logits: Logits) -> Tensor:
    device = logits.stars.device
    allowed = torch.tensor([[star in (one.stars or range(6)) for star in range(1, 6)] for one in batch])
    stars = -logits.stars.log_softmax(1).masked_fill(~allowed.to(device), -torch.inf).logsumexp(1).sum()
    unlabelled = dict.fromkeys(ASPECTS, UNKNOWN)
    rows = [row for one in batch for row in one.opinions or [unlabelled] * len(one.sentences)]
    labels = torch.tensor(
        [[row.get(aspect, UNMENTIONED) for aspect in ASPECTS] for row in rows], device=device
    )
    labels = labels.view(-1, len(ASPECTS)).long()
    known, judged = labels != UNKNOWN, labels >= 0
    mentioned = binary_cross_entropy_with_logits(
        logits.mentioned[known], judged[known].float(), reduction="sum"
    )
    polarity = cross_entropy(logits.polarity[judged], labels[judged], reduction="sum")
    return (stars + (mentioned + polarity) / 2) / BATCH

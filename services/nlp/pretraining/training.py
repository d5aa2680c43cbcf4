"""Pretraining on masked words and next sentences, measured on held-out documents before and after."""

from collections.abc import Callable, Iterable, Sequence
from itertools import filterfalse
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.functional import cross_entropy

from ...common.descent import descend
from ...common.problems import Invalid
from ...common.progress import Progress
from ...common.runtime import Runtime
from .corpus import Corpus, is_held_out, tokenise
from .instances import NOT_ASKED, Batch, Marks, draw_batch
from .network import model_files, predict, starting_model
from .recipe import Recipe
from .vocabulary import marks_of, tokenizer_files

HELD_OUT_TOKENS = 65_536
CURVE_POINTS = 50


def pretrain(
    documents: Callable[[], Iterable[str]],
    tokenizer: Tokenizer,
    checkpoint: Path | None,
    recipe: Recipe,
    runtime: Runtime,
    progress: Progress,
) -> tuple[dict[str, bytes], dict[str, Any]]:
    """The files of a folder that transformers loads, and the figures."""

    def tokens_of(texts: Sequence[str]) -> list[list[int]]:
        return [found.ids for found in tokenizer.encode_batch_fast(texts, add_special_tokens=False)]

    marks = marks_of(tokenizer)
    model = starting_model(recipe, marks.size, checkpoint).to(runtime.device)
    corpus = tokenise(filterfalse(is_held_out, documents()), tokens_of)
    held_out = tokenise(filter(is_held_out, documents()), tokens_of)
    exam = _exam(held_out, marks, recipe.length)
    before = _scores(model, exam, marks)

    def loss_at(step: int) -> Tensor:
        batch = draw_batch(corpus, marks, recipe.batch, recipe.length, np.random.default_rng(step))
        words, answers, pairs, is_random = predict(model, batch)
        if not (loss := cross_entropy(words, answers) + cross_entropy(pairs, is_random)).isfinite():
            raise Invalid(f"Training diverged at step {step:,}. Try a learning rate below {recipe.rate:g}.")
        return loss

    losses = descend(model, _optimizer(model, recipe.rate), loss_at, recipe.steps, runtime, progress)
    figures = {
        "documents": corpus.documents,
        "tokens": len(corpus.tokens),
        "held_out": held_out.documents,
        "vocabulary": marks.size,
        "parameters": model.num_parameters(),
        "steps": len(losses),
        "baseline": _baseline(corpus, exam, marks),
        "before": before,
        "after": _scores(model, exam, marks),
        "curve": [round(float(part.mean()), 4) for part in np.array_split(losses, CURVE_POINTS) if part.size],
    }
    files = tokenizer_files(tokenizer, model.config.max_position_embeddings)
    return files | model_files(model, recipe.length, checkpoint), figures


def _optimizer(model: Any, rate: float) -> torch.optim.Optimizer:
    """As in the BERT repository, biases and layer norms do not decay."""
    groups = [
        {"params": [weights for weights in model.parameters() if weights.ndim > 1], "weight_decay": 0.01},
        {"params": [weights for weights in model.parameters() if weights.ndim == 1], "weight_decay": 0.0},
    ]
    return torch.optim.AdamW(groups, rate, eps=1e-6, fused=True)


def _exam(held_out: Corpus, marks: Marks, length: int) -> list[Batch]:
    rng, rows = np.random.default_rng(0), 2048 // length
    count = max(min(len(held_out.tokens), HELD_OUT_TOKENS) // (rows * length), 1)
    return [draw_batch(held_out, marks, rows, length, rng) for _ in range(count)]


@torch.no_grad()
def _scores(model: Any, exam: list[Batch], marks: Marks) -> dict[str, float]:
    """Only words behind the mask count: copying those that training leaves in view is no skill."""
    losses, hits, pair_hits = [], [], []
    for batch in exam:
        words, answers, pairs, is_random = predict(model, batch)
        hidden = torch.from_numpy(batch.ids[batch.answers != NOT_ASKED] == marks.mask).to(model.device)
        losses += cross_entropy(words, answers, reduction="none")[hidden].tolist()
        hits += (words.argmax(1) == answers)[hidden].tolist()
        pair_hits += (pairs.argmax(1) == is_random).tolist()
    return _figures(np.mean(losses), np.mean(hits), np.mean(pair_hits))


def _baseline(corpus: Corpus, exam: list[Batch], marks: Marks) -> dict[str, float]:
    """Guessing with no context: each token by its frequency, and each pair as the commoner kind."""
    counts = np.bincount(corpus.tokens, minlength=marks.size) + 1
    answers = np.concatenate([one.answers[(one.ids == marks.mask) & (one.answers >= 0)] for one in exam])
    random_share = np.mean([batch.is_random for batch in exam])
    loss = -np.log(counts[answers] / counts.sum()).mean()
    return _figures(loss, np.mean(answers == counts.argmax()), max(random_share, 1 - random_share))


def _figures(*values: Any) -> dict[str, float]:
    names = ("masked_loss", "masked_accuracy", "next_sentence_accuracy")
    return {name: round(float(value), 4) for name, value in zip(names, values, strict=True)}

"""BERT with its two pretraining heads."""

import json
import tempfile
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad
from transformers import BertConfig, BertForPreTraining
from transformers.utils import logging

from ...common.problems import Invalid
from ..encoders.backbone import read_config
from .instances import NOT_ASKED, Batch
from .recipe import SHAPES, Recipe

_WINDOW_FILE = "sentence_bert_config.json"


def starting_model(recipe: Recipe, vocabulary: int, checkpoint: Path | None) -> Any:
    """The same each time, including any heads that a checkpoint lacks."""
    torch.manual_seed(0)
    if not checkpoint:
        layers, width, _ = SHAPES[recipe.size]
        shape = {
            "vocab_size": vocabulary,
            "num_hidden_layers": layers,
            "hidden_size": width,
            "intermediate_size": 4 * width,
            "num_attention_heads": width // 64,
        }
        return BertForPreTraining(BertConfig.from_dict(shape)).eval()
    config = read_config(checkpoint)
    if config.model_type != "bert" or config.type_vocab_size < 2:
        raise Invalid(f"{recipe.checkpoint} is not a BERT with two segments; only those can be continued.")
    if recipe.length > config.max_position_embeddings:
        raise Invalid(f"length: {recipe.checkpoint} reads at most {config.max_position_embeddings} tokens.")
    return BertForPreTraining.from_pretrained(
        checkpoint, config=config, dtype=torch.float32, local_files_only=True, weights_only=True
    )


def predict(model: Any, batch: Batch) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Logits for the tokens asked and their answers, then the same for whether each pair is random."""
    ids, segments, present, answers, is_random = (
        torch.from_numpy(array).to(model.device)
        for array in (batch.ids, batch.segments, batch.present, batch.answers, batch.is_random)
    )
    read = model.bert(input_ids=ids, token_type_ids=segments, attention_mask=present)
    # The vocabulary is the widest layer by far, so only the tokens asked go through it. Their count is
    # rounded up, since the CPU back end compiles and keeps a kernel for each shape.
    asked = answers != NOT_ASKED
    count = int(asked.sum())
    words = model.cls.predictions(pad(read.last_hidden_state[asked], (0, 0, 0, -count % 32)))[:count]
    return words.float(), answers[asked], model.cls.seq_relationship(read.pooler_output).float(), is_random


def model_files(model: Any, length: int, checkpoint: Path | None) -> dict[str, bytes]:
    logging.disable_progress_bar()
    with tempfile.TemporaryDirectory() as folder:
        model.save_pretrained(folder)
        files = {path.name: path.read_bytes() for path in Path(folder).iterdir()}
    # Positions beyond those trained on hold noise; this file tells readers to stay within them.
    if not checkpoint:
        files[_WINDOW_FILE] = json.dumps({"max_seq_length": length}).encode()
    elif (checkpoint / _WINDOW_FILE).exists():
        declared = json.loads((checkpoint / _WINDOW_FILE).read_bytes()).get("max_seq_length") or length
        files[_WINDOW_FILE] = json.dumps({"max_seq_length": max(declared, length)}).encode()
    return files

"""The pretrained models that this service runs."""

from ..common.hub import HubModel

SENTENCE_ENCODER = HubModel(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    ("config.json", "tokenizer.json", "model.safetensors"),
)
SENTENCE_WINDOW = 128
"""The length that the sentence encoder was trained on."""
TOURBERT = HubModel("veroman/TourBERT", "8190141", ("config.json", "vocab.txt", "pytorch_model.bin"))
SENTIMENT_ENCODER = SENTENCE_ENCODER
"""What the shipped sentiment model's adapters were fitted on. Another revision needs a refit."""

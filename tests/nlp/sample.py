"""A few model-written reviews, and a tiny encoder."""

import csv
import io

import torch
from transformers import BertConfig, BertModel

PLACES = "id,name,type,city,description\n" + "".join(
    f"{name},Hotel {name},hotel,{city},A small hotel by the sea\n"
    for name, city in (("a", "Nice"), ("b", "Nice"), ("c", "Split"))
)
REVIEWS = [
    ("a", "2024-02-01", 5, "The staff were wonderful and so helpful. We had a delicious breakfast."),
    ("a", "2024-08-01", 5, "A perfect stay! Friendly staff who could not do enough for us."),
    ("a", "2025-03-01", 1, "Never again. The bathroom was filthy, with mould everywhere."),
    ("a", "", 2, "Impossible de dormir, la rue est terriblement bruyante toute la nuit."),
    ("b", "2025-01-01", 1, "The receptionist was rude and unhelpful. Avoid."),
    ("c", "2025-01-01", 4, "We liked the big swimming pool and the sauna."),
]
ODD_TEXTS = ["", "🏖️😍", "nul\0byte", "[SEP] </s>", "\ud7ff \n\n.", "word " * 20_000]


def table(header, rows):
    file = io.StringIO()
    csv.writer(file).writerows([header.split(","), *rows])
    return file.getvalue()


def load_reviews(api, source, content, **form):
    """Import them, and wait until they are analysed."""
    result = api.load("reviews", source, content, **form)
    assert api.finish({"id": result["analysis"]})["state"] == "done"
    return result


def tiny_encoder(folder, words=()):
    torch.manual_seed(0)
    letters = "abcdefghijklmnopqrstuvwxyz.,"
    vocabulary = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        *letters,
        *(f"##{one}" for one in letters),
        *words,
    ]
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2, "num_hidden_layers": 2}
    BertModel(BertConfig(vocab_size=len(vocabulary), max_position_embeddings=64, **sizes)).save_pretrained(
        folder
    )
    (folder / "vocab.txt").write_text("\n".join(vocabulary))
    return folder

"""A made-up corpus with plain rules, and a very small BERT."""

import csv
import random

from PIL import Image

SUBJECTS = {
    "beach": "sandy warm waves surf",
    "museum": "ancient paintings statues gallery",
    "dinner": "tasty wine dessert chef",
    "mountain": "steep snow summit hiking",
}


def documents(count=400):
    """Each keeps to one subject, whose name always comes with the same two words."""
    rng = random.Random(0)
    made = []
    for number in range(count):
        subject, words = rng.choice(list(SUBJECTS.items()))
        first, second, *others = words.split()
        lines = [f"The {first} {subject} had {second} and {rng.choice(others)}." for _ in range(4)]
        made.append(f"{' '.join(lines)} Visit {number}.")
    return made


def tourbert_layout(folder, seed=0):
    """An untrained BERT in the files that TourBERT comes in."""
    import torch
    from transformers import BertConfig, BertForPreTraining

    words = f"the had and visit . , {' '.join(SUBJECTS)} {' '.join(SUBJECTS.values())}".split()
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    config = BertConfig(
        vocab_size=len(pieces),
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=64,
    )
    folder.mkdir(exist_ok=True)
    torch.manual_seed(seed)
    torch.save(BertForPreTraining(config).state_dict(), folder / "pytorch_model.bin")
    config.to_json_file(folder / "config.json")
    (folder / "vocab.txt").write_text("\n".join(pieces))
    return folder


def photo_folder(folder, tags):
    """Writes a photo of another colour for each of the tags, and returns the table that tags them."""
    for number in range(len(tags)):
        Image.new("RGB", (40, 30), (number * 16, 120, 200)).save(folder / f"{number}.png")
    with (folder / "tags.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("file", "tags"), *((f"{at}.png", text) for at, text in enumerate(tags))])
    return folder / "tags.csv"

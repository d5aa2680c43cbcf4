"""The files that TensorBoard's Projector reads."""

import io
import json
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from .comparison import Findings, Photo

LARGEST_SPRITE = 8192


def write_projector(folder: Path, photos: Sequence[Photo], findings: Sequence[Findings]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    rows = [("photo", "tags"), *((photo.name, photo.tags) for photo in photos)]
    lines = ("\t".join(" ".join(cell.split()) for cell in row) + "\n" for row in rows)
    (folder / "metadata.tsv").write_text("".join(lines), "utf-8")
    side = _write_sprite(folder / "sprite.jpg", photos)
    config = ""
    for number, found in enumerate(findings, 1):
        np.savetxt(folder / f"tensors-{number}.tsv", np.asarray(found.photo_vectors), "%.6f", "\t")
        config += f"""embeddings {{
  tensor_name: {json.dumps(found.encoder, ensure_ascii=False)}
  tensor_path: "tensors-{number}.tsv"
  metadata_path: "metadata.tsv"
  sprite {{ image_path: "sprite.jpg" single_image_dim: {side} single_image_dim: {side} }}
}}
"""
    (folder / "projector_config.pbtxt").write_text(config, "utf-8")


def _write_sprite(path: Path, photos: Sequence[Photo]) -> int:
    """A square grid, filled row by row. Returns the side of one photo."""
    across = math.ceil(math.sqrt(len(photos)))
    side = min(96, LARGEST_SPRITE // across)
    sprite = Image.new("RGB", (across * side, across * side), "white")
    for at, photo in enumerate(photos):
        row, column = divmod(at, across)
        sprite.paste(Image.open(io.BytesIO(photo.jpeg)).resize((side, side)), (column * side, row * side))
    sprite.save(path, quality=90)
    return side

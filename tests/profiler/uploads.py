"""Archives of drawn pictures, for the tests of galleries and of retraining."""

import io
import random
import zipfile

from PIL import Image, ImageDraw

from ..photos import saved

WORDS = ("cat", "piano", "river", "bread", "train", "moon", "horse", "clock", "shoe", "apple", "tent", "fire")


def zipped(files, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def poster(colour, seed):
    """Each has its own word and shapes, so posters of one colour are alike without being near-duplicates."""
    draw, image = random.Random(f"{colour}{seed}"), Image.new("RGB", (224, 224), colour)
    pen = ImageDraw.Draw(image)
    for _ in range(3):
        left, top = draw.randrange(170), draw.randrange(170)
        draw.choice((pen.ellipse, pen.rectangle))((left, top, left + 50, top + 50), outline="black", width=4)
    pen.text((20, 80), WORDS[seed % len(WORDS)], "white", font_size=60)
    return saved(image)

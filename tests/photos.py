"""Pictures for tests, made from the two photos that scikit-learn ships."""

import io

from PIL import Image
from roamkin.common.factors import FACTORS
from sklearn.datasets import load_sample_image


def pagoda():
    return Image.fromarray(load_sample_image("china.jpg"))


def flower():
    return Image.fromarray(load_sample_image("flower.jpg"))


def saved(image, kind="JPEG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def album():
    mirrored = pagoda().transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    return [("pagoda.jpg", saved(pagoda())), ("flower.jpg", saved(flower())), ("lake.jpg", saved(mirrored))]


def form(files, **fields):
    return [*(("pictures", file) for file in files), *fields.items()]


def only(**high):
    """A profile that is low in all but the given factors."""
    return dict.fromkeys(FACTORS, 0.1) | high

"""From a picture file in memory to the small upright sRGB square that the encoder sees."""

import io
import math
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache
from typing import IO

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageCms, UnidentifiedImageError
from pillow_heif import register_heif_opener

from ..common.problems import Invalid, Problem

Pixels = NDArray[np.uint8]

SIDE = 224
MAX_BYTES = 50 * 2**20
MAX_PIXELS = 16384 * 12288  # What the largest "200 MP" phone sensors write.
HUGE_PIXELS = 50_000_000  # A small file can unpack to this, so such pictures take turns in memory.
# Naming them keeps out formats for which Pillow runs other programs, such as EPS.
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "GIF", "TIFF", "BMP")

_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

register_heif_opener()
Image.MAX_IMAGE_PIXELS = None  # Pillow's own limit is below a phone's; MAX_PIXELS replaces it.
# One pool for all requests. With more threads than cores, none idles while the odd picture is decoded.
_decoders = ThreadPoolExecutor(min(2 * (os.cpu_count() or 1), 8), "decode")
_huge_decoder = ThreadPoolExecutor(1, "decode-huge")


def read_pictures(files: Sequence[tuple[str, IO[bytes]]]) -> Pixels:
    """Decode named files side by side, into an array of shape (count, SIDE, SIDE, 3)."""
    with ExitStack() as after_a_refusal:
        decoding = []
        for name, file in files:
            decoding.append(_start(name, file, SIDE, 1))
            after_a_refusal.callback(decoding[-1].cancel)
        return np.stack([picture.result() for picture in decoding])


def read_picture(name: str, file: IO[bytes], side: int = SIDE, widest: float = 1) -> Pixels:
    """Its middle, `side` pixels one way and up to `widest` times that the other."""
    return _start(name, file, side, widest).result()


def _start(name: str, file: IO[bytes], side: int, widest: float) -> Future[Pixels]:
    size = file.seek(0, io.SEEK_END)
    if size == 0:
        raise Invalid(f"{name} is empty.")
    if size > MAX_BYTES:
        raise Problem(413, f"{name} is {size / 2**20:.1f} MB; a picture may be up to 50 MB.")
    with _blaming(name):
        image = Image.open(file, formats=FORMATS)
        whole = image.size
        image.draft(None, (side, side))
    if math.prod(whole) > MAX_PIXELS:
        raise Problem(
            413, f"{name} has {math.prod(whole) / 1e6:.0f} megapixels; a picture may have up to 200."
        )
    # A progressive JPEG is held whole, however small it is decoded.
    held = math.prod(whole if image.info.get("progressive") else image.size)
    return (_huge_decoder if held > HUGE_PIXELS else _decoders).submit(_decode, name, image, side, widest)


def _decode(name: str, image: Image.Image, side: int, widest: float) -> Pixels:
    with _blaming(name):
        return np.asarray(_middle(image, side, widest))


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except UnidentifiedImageError:
        raise Invalid(
            f"{name} is not a picture that can be read. Use JPEG, HEIC, PNG, WebP, AVIF, GIF, TIFF or BMP."
        ) from None
    except Exception as error:  # Each decoder has its own errors for a damaged file.
        raise Invalid(f"{name} is damaged or cut short ({str(error).strip()}).") from None


def _middle(image: Image.Image, side: int, widest: float) -> Image.Image:
    image.load()
    profile, turn = image.info.get("icc_profile"), _turn(image)
    image = _plain_channels(image)
    short = min(image.size)
    width, height = (min(length, short * widest) for length in image.size)
    left, top = (image.width - width) / 2, (image.height - height) / 2
    box, size = (
        (left, top, left + width, top + height),
        (round(side * width / short), round(side * height / short)),
    )
    # Colour and orientation come after shrinking, where they cost nothing.
    small = _on_white_in_srgb(image.resize(size, Image.Resampling.BICUBIC, box, 3.0), profile)
    return small if turn is None else small.transpose(turn)


def _turn(image: Image.Image) -> Image.Transpose | None:
    # Real cameras write EXIF that cannot be parsed; the picture is still good.
    with suppress(Exception):
        return _TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    return None


def _plain_channels(image: Image.Image) -> Image.Image:
    """The picture in an 8-bit mode that can be resampled."""
    if image.mode.startswith("I"):  # Pillow's own conversion clips 16-bit grey to white.
        return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.mode == "F":
        return image.point(lambda value: value * 255).convert("L")
    if image.has_transparency_data:
        mode = "LA" if image.mode in ("1", "L", "LA") else "RGBA"
    else:
        mode = {"1": "L", "L": "L", "CMYK": "CMYK"}.get(image.mode, "RGB")
    return image if image.mode == mode else image.convert(mode)


def _on_white_in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    alpha = None
    if image.mode in ("LA", "RGBA"):
        image, alpha = image.convert(image.mode[:-1]), image.getchannel("A")
    if profile:
        with suppress(ImageCms.PyCMSError, OSError):  # Viewers, too, ignore a broken profile.
            image = _to_srgb(profile, image.mode).apply(image)
    image = image.convert("RGB")
    return image if alpha is None else Image.composite(image, Image.new("RGB", image.size, "white"), alpha)


@lru_cache(maxsize=8)
def _to_srgb(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform:
    # Without its one-pixel cache, a transform can be shared between threads.
    srgb = ImageCms.createProfile("sRGB")
    return ImageCms.buildTransform(io.BytesIO(profile), srgb, mode, "RGB", flags=ImageCms.Flags.NOCACHE)

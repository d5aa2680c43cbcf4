import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps
from roamkin.common.problems import Problem
from roamkin.profiler.pictures import read_picture

from ..photos import pagoda, saved


def read(content, name="photo.jpg"):
    return read_picture(name, io.BytesIO(content)).astype(int)


def difference(first, second):
    return np.abs(first - second).mean()


@pytest.fixture(scope="module")
def upright():
    return read(saved(pagoda(), "PNG"))


@pytest.mark.parametrize("kind", ["JPEG", "WEBP", "AVIF", "HEIF", "TIFF", "BMP", "GIF"])
def test_every_format_is_read_whatever_the_name_says(kind, upright):
    assert difference(read(saved(pagoda(), kind), "photo.txt"), upright) < 5


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF"])
@pytest.mark.parametrize("orientation", range(2, 9))
def test_a_picture_is_turned_as_a_viewer_turns_it(kind, orientation):
    picture = pagoda().reduce(2)
    exif = picture.getexif()
    exif[0x0112] = orientation
    content = saved(picture, kind, exif=exif.tobytes())
    viewed = ImageOps.exif_transpose(Image.open(io.BytesIO(content)))
    assert difference(read(content), read(saved(Image.fromarray(np.asarray(viewed)), "PNG"))) < 2
    assert difference(read(content), read(saved(picture, "PNG"))) > 10


def test_unreadable_exif_does_not_lose_the_picture(upright):
    assert difference(read(saved(pagoda(), exif=b"Exif\0\0not a TIFF header")), upright) < 5


def test_sixteen_bit_grey_is_scaled_not_clipped():
    assert read(saved(Image.new("I;16", (300, 300), 0x4000), "PNG")).mean() == pytest.approx(64, abs=1)


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_what_is_transparent_is_white(mode):
    options = {"transparency": 0} if mode == "P" else {}
    assert read(saved(Image.new(mode, (300, 300)), "PNG", **options)).min() == 255


def test_cmyk_is_not_inverted(upright):
    assert difference(read(saved(pagoda().convert("CMYK"))), upright) < 5


def test_a_colour_profile_is_applied():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"****").replace(b"bXYZ", b"rXYZ").replace(b"****", b"bXYZ")
    pixels = read(saved(Image.new("RGB", (300, 300), (255, 0, 0)), "PNG", icc_profile=swapped))
    assert pixels[0, 0] == pytest.approx([0, 0, 255], abs=2)


def test_a_broken_colour_profile_is_ignored(upright):
    assert difference(read(saved(pagoda(), icc_profile=b"nonsense")), upright) < 5


@pytest.mark.parametrize("size", [(1, 1), (3000, 2), (16320, 12240)])
def test_tiny_thin_and_200_megapixel_pictures_are_read(size):
    pixels = read(saved(Image.new("L", size, 90)))
    assert pixels.shape == (224, 224, 3)
    assert pixels.mean() == pytest.approx(90, abs=1)


def png_claiming(width, height):
    content = saved(Image.new("L", (1, 1)), "PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + content[24:29]
    return content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:]


@pytest.mark.parametrize(
    ("content", "status", "cause"),
    [
        (lambda: b"", 422, "empty"),
        (lambda: b"just words", 422, "not a picture"),
        (lambda: saved(pagoda(), "EPS"), 422, "not a picture"),
        (lambda: saved(pagoda())[:9000], 422, "cut short"),
        (lambda: saved(pagoda(), "PNG")[:9000], 422, "cut short"),
        (lambda: saved(pagoda(), "HEIF")[:9000], 422, "cut short"),
        (lambda: png_claiming(20000, 20000), 413, "400 megapixels"),
        (lambda: saved(pagoda()) + bytes(50 * 2**20), 413, "up to 50 MB"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(content, status, cause):
    with pytest.raises(Problem, match=f"holiday.jpg .*{cause}") as raised:
        read(content(), "holiday.jpg")
    assert raised.value.status == status


def test_real_camera_files_are_read_and_agree_however_they_were_turned(data):
    files = [
        path for path in data.glob("photos/formats/*/*") if not path.name.startswith(("LICENSE", "README"))
    ]
    pictures = {path.name: read(path.read_bytes()) for path in files}
    twins = [("Landscape_1.jpg", f"Landscape_{number}.jpg") for number in range(2, 9)]
    twins += [("Portrait_1.jpg", "Portrait_6.jpg"), ("kimono.avif", "kimono.rotate90.avif")]
    twins += [("fox.profile0.8bpc.yuv420.avif", "fox.profile0.10bpc.yuv420.avif")]
    for first, second in twins:
        assert difference(pictures[first], pictures[second]) < 3, second

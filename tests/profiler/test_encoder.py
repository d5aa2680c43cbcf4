"""Our rearranged towers against open_clip's own, on each runtime that this machine has."""

import io

import numpy as np
import open_clip
import pytest
import torch
from roamkin.common.runtime import Runtime
from roamkin.profiler.heads import Heads
from roamkin.profiler.models import clip_model
from roamkin.profiler.pictures import read_pictures
from roamkin.profiler.profiler import Profiler

from ..photos import album

TEXTS = ["a sandy beach", "Roman ruins, a café & views! " * 30, "techno clubs until dawn"]
FP32 = Runtime(torch.device("cpu"), torch.float32)


@pytest.fixture(scope="module")
def pixels():
    return read_pictures([(name, io.BytesIO(content)) for name, content in album()])


@pytest.fixture(scope="module")
def exact():
    clip_model(Heads.load().encoder).download()
    return Profiler(Heads.load(), FP32)


def test_fp32_vectors_are_open_clips(exact, pixels):
    folder = clip_model(exact.heads.encoder).path("open_clip_config.json").parent
    reference = open_clip.create_model(f"local-dir:{folder}").eval()
    standard = (pixels / 255 - open_clip.OPENAI_DATASET_MEAN) / open_clip.OPENAI_DATASET_STD
    with torch.inference_mode():
        pictures = reference.encode_image(torch.tensor(standard).float().permute(0, 3, 1, 2), normalize=True)
        texts = reference.encode_text(open_clip.tokenize(TEXTS), normalize=True)
    assert exact.encoder.pictures(pixels) == pytest.approx(pictures.numpy(), abs=1e-4)
    assert exact.encoder.texts(TEXTS) == pytest.approx(texts.numpy(), abs=1e-4)


def test_the_fast_path_keeps_factors_within_two_hundredths(exact, pixels):
    fast = Profiler(exact.heads, Runtime.best())
    for score in (
        lambda profiler: profiler.score_pictures(pixels)["factors"],
        lambda profiler: profiler.heads.text.factors(profiler.encoder.texts(TEXTS)),
    ):
        assert np.array(score(fast)) == pytest.approx(np.array(score(exact)), abs=0.02)


def test_a_text_scores_the_same_alone_and_in_a_batch(exact):
    assert exact.encoder.texts(TEXTS)[2] == pytest.approx(exact.encoder.texts(TEXTS[2:])[0], abs=1e-5)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("dtype", [torch.float16, torch.float32])
def test_cuda_agrees_with_the_cpu(exact, pixels, dtype):
    cuda = Profiler(exact.heads, Runtime(torch.device("cuda"), dtype))
    on_gpu, on_cpu = (np.array(profiler.score_pictures(pixels)["factors"]) for profiler in (cuda, exact))
    assert on_gpu == pytest.approx(on_cpu, abs=0.02)
    assert (cuda.encoder.texts(TEXTS) * exact.encoder.texts(TEXTS)).sum(axis=1).min() > 0.999


def test_running_out_of_memory_halves_the_batch(exact, pixels, monkeypatch):
    expected, tower, sizes = exact.encoder.pictures(pixels), exact.encoder._picture_tower, []

    def cramped(batch):
        sizes.append(len(batch))
        if len(batch) > room:
            raise torch.OutOfMemoryError
        return tower(batch)

    monkeypatch.setattr(Runtime, "streams", 1)  # As on a GPU.
    monkeypatch.setattr(exact.encoder, "_picture_tower", cramped)
    room = 2
    assert exact.encoder.pictures(pixels) == pytest.approx(expected, abs=1e-4)
    assert sizes == [3, 2, 1]
    room = 0
    with pytest.raises(torch.OutOfMemoryError):
        exact.encoder.pictures(pixels)

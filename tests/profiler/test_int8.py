"""Putting the ResNet into bytes."""

import numpy as np
import pytest
import torch
from roamkin.common.runtime import Runtime, has_onednn
from roamkin.profiler.encoder import ClipEncoder
from roamkin.profiler.int8_fitting import START, compensated, fit_roundings, observe
from roamkin.profiler.int8_resnet import in_bytes, load_roundings, save_roundings
from roamkin.profiler.models import DEFAULT_ENCODER, clip_model


def test_compensation_errs_less_than_rounding_on_inputs_that_go_together():
    random = torch.Generator().manual_seed(0)
    inputs = torch.randn(2000, 4, generator=random) @ torch.randn(4, 200, generator=random)
    weights = 20 * torch.randn(8, 200, generator=random)
    whole = compensated(weights, inputs.T @ inputs / len(inputs))
    assert whole.equal(whole.round())
    assert (inputs @ (whole - weights).T).std() < (inputs @ (weights.round() - weights).T).std() / 3


@pytest.mark.skipif(not has_onednn(), reason="needs oneDNN's x86 kernels")
@torch.inference_mode()
def test_blocks_fitted_anew_compute_in_bytes_what_they_did_in_floats(tmp_path):
    clip_model(DEFAULT_ENCODER).download()
    encoder = ClipEncoder(clip_model(DEFAULT_ENCODER), Runtime(torch.device("cpu"), torch.float32))
    pictures = encoder.standardised(np.random.default_rng(0).integers(0, 256, (4, 64, 64, 3), np.uint8))
    exact, trunk = (encoder.exact_trunk()[: START + 3] for _ in range(2))
    save_roundings(fit_roundings(trunk, observe(exact, [pictures])), tmp_path / "int8.npz")
    rounded = in_bytes(trunk, load_roundings(tmp_path / "int8.npz"), torch.float32)
    expected, found = exact(pictures), rounded(pictures)
    assert 0 < (found - expected).norm() < 0.05 * expected.norm()

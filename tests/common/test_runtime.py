"""Batches, streams and attention, which all the neural models share."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from roamkin.common.runtime import Runtime
from roamkin.common.transformer import attend, filled_up

CPU = Runtime(torch.device("cpu"), torch.float32)


@pytest.fixture
def two_cores():
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(before)


def test_batches_cover_every_item_and_shrink_towards_the_end(two_cores):
    items = list(range(100))
    batches = [items[batch] for batch in CPU.batches([100] * 100)]
    assert [item for batch in batches for item in batch] == items
    assert len(batches[0]) == 11
    assert len(batches[-1]) <= 2
    assert CPU.batches([]) == []


def test_streams_run_side_by_side_on_a_core_each_and_leave_other_threads_theirs(two_cores):
    both = threading.Barrier(2, timeout=30)

    def work(batch):
        both.wait()
        return batch.start, torch.get_num_threads(), torch.is_inference_mode_enabled()

    assert CPU.run(work, [slice(0, 1), slice(1, 2)]) == [(0, 1, True), (1, 1, True)]
    with ThreadPoolExecutor(1) as later:
        assert later.submit(torch.get_num_threads).result() == 2


def test_a_batch_with_no_room_is_halved_until_it_fits():
    def cramped(batch):
        if len(items := list(range(5))[batch]) > 2:
            raise torch.OutOfMemoryError
        return items

    assert CPU.run(cramped, [slice(0, 5)]) == [[0, 1], [2], [3, 4]]


def test_a_cpu_without_vnni_gets_no_bytes(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx2": True, "avx512_f": True})
    assert Runtime.best() == CPU


def test_attention_in_bf16_has_the_gradient_of_fp32():
    rows = torch.randn(64, 96, generator=torch.Generator().manual_seed(0))
    found, expected = (
        torch.func.grad(lambda qkv: attend(qkv, [60], 2)[:60].float().square().sum())(rows.to(dtype)).float()
        for dtype in (torch.bfloat16, torch.float32)
    )
    assert (found - expected).norm() < 0.03 * expected.norm()


@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize("shift", [0, 30, -30], ids=["usual", "overflowing", "vanishing"])
def test_attention_in_bf16_is_the_softmax_of_each_window(causal, shift):
    lengths, heads, width = [70, 70, 5], 2, 16
    qkv = torch.randn(sum(lengths), 3, heads, width, generator=torch.Generator().manual_seed(0))
    qkv[:, 0, :, 0], qkv[:, 1, :, 0] = abs(shift), shift  # Adds the same to every score.
    qkv, expected = qkv.bfloat16(), []
    for window in qkv.double().split(lengths):
        query, key, value = window.permute(1, 2, 0, 3)
        hidden = torch.full([len(window)] * 2, -torch.inf).triu(1) if causal else 0
        expected.append(((query @ key.mT / 4 + hidden).softmax(-1) @ value).transpose(0, 1).flatten(1))
    found = attend(filled_up(qkv.flatten(1)), lengths, heads, causal)[: sum(lengths)]
    assert found.double().numpy() == pytest.approx(torch.cat(expected).numpy(), abs=0.04)

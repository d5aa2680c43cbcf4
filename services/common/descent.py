"""Gradient descent that can stop at any moment and go on from its last snapshot."""

import io
from collections.abc import Callable

import torch
from torch import Tensor, nn

from .progress import Progress
from .runtime import Runtime


def warm_then_fade(share: float) -> float:
    """The share of the learning rate to use, at a share of the way through."""
    return min(share / 0.06, (1 - share) / 0.94)


def descend(
    model: nn.Module,
    optimizer: torch.optim.Optimizer,
    loss_at: Callable[[int], Tensor],
    steps: int,
    runtime: Runtime,
    progress: Progress,
    schedule: Callable[[float], float] = warm_then_fade,
) -> list[float]:
    """Train the model and return each step's loss. `loss_at` must depend on the step's number alone."""
    rates = [group["lr"] for group in optimizer.param_groups]
    trained = [weights for weights in model.parameters() if weights.requires_grad]
    frozen = {name for name, weights in model.named_parameters() if not weights.requires_grad}
    losses: list[float] = []
    if saved := progress.restore():
        state = torch.load(io.BytesIO(saved), map_location=runtime.device, weights_only=True)
        model.load_state_dict(state["model"], strict=False)
        optimizer.load_state_dict(state["optimizer"])
        losses = state["losses"]

    def snapshot() -> bytes:
        changing = {name: value for name, value in model.state_dict().items() if name not in frozen}
        buffer = io.BytesIO()
        torch.save({"model": changing, "optimizer": optimizer.state_dict(), "losses": losses}, buffer)
        return buffer.getvalue()

    model.train()
    for step in range(len(losses), steps):
        torch.manual_seed(step)
        for group, rate in zip(optimizer.param_groups, rates, strict=True):
            group["lr"] = rate * schedule((step + 0.5) / steps)
        with runtime.autocast():
            loss = loss_at(step)
        loss.backward()
        nn.utils.clip_grad_norm_(trained, 1.0)
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.item())
        progress.report((step + 1) / steps, snapshot)
    model.eval()
    return losses

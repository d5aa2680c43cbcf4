"""What an operator can ask of sentiment training."""

from typing import Literal

from pydantic import Field

from ..reviews.scope import Scope


class Training(Scope):
    method: Literal["paper", "finetune"] = Field(
        "paper", description="One layer on the frozen review encoder, or all of its layers fine-tuned"
    )
    limit: int = Field(20_000, ge=100, le=200_000, description="The most starred reviews to draw")
    epochs: int = Field(2, ge=1, le=20, description="For `finetune`")
    learning_rate: float = Field(4e-5, gt=0, le=0.01, description="For `finetune`")

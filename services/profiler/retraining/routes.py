"""The route that starts training on labelled pictures."""

from typing import Literal

from pydantic import Field

from ...common.jobs import Job
from ...common.problems import Invalid
from ...common.schemas import Input
from ...common.uploads import Upload, file_name
from ...common.web import routes
from ..bundles import unpack
from ..staging import start_with_pictures
from .labels import labelled_pictures, require_both_classes

operator_api = routes("Training on pictures", only="operator")


class PictureTraining(Input):
    file: Upload = Field(description="A zip or tar with a folder for each factor, or with pictures and a CSV")
    method: Literal["heads", "paper"] = Field(
        "heads", description="`heads` adjusts the default model; `paper` fine-tunes seven ResNet-50s"
    )
    epochs: float | None = Field(
        None, gt=0, le=100, description="For `paper`. Default: 3, or enough to show 1,000 pictures"
    )
    tuned_blocks: int = Field(
        3, ge=0, le=16, description="For `paper`: how many of ResNet-50's 16 blocks learn, from the last"
    )


@operator_api.post("/profiles/training", responses={202: Job})
def train_on_pictures(form: PictureTraining) -> tuple[Job, int]:
    """Train a picture model on labelled pictures. It serves if it does better on those held out"""
    if form.method == "heads" and form.model_fields_set & {"epochs", "tuned_blocks"}:
        raise Invalid("epochs and tuned_blocks are for method=paper only.")
    bundle = unpack(file_name(form.file) or "The file", form.file.read())
    pictures = labelled_pictures(bundle)
    if form.method == "paper":
        require_both_classes(pictures)
    elif all(picture.ranges == pictures[0].ranges for picture in pictures):
        raise Invalid(
            "Every picture has the same label, so no gain could be measured. Add some with another."
        )
    options = form.model_dump(include={"epochs", "tuned_blocks"}) if form.method == "paper" else {}
    return start_with_pictures(f"profiler.train_{form.method}", options, bundle, pictures), 202

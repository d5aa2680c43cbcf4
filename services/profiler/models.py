"""The pretrained CLIP encoders that heads can be fitted on."""

from ..common.hub import HubModel

DEFAULT_ENCODER = "timm/resnet50_clip.openai"
_REVISIONS = {DEFAULT_ENCODER: "ec3d92cf63a5f9d591f0d611b736895966c73076"}


def clip_model(name: str) -> HubModel:
    files = ("open_clip_config.json", "tokenizer.json", "open_clip_model.safetensors")
    return HubModel(name, _REVISIONS.get(name, "main"), files)

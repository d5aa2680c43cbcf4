"""What an encoder's files may ask for. They come from an upload or the hub, and transformers obeys them."""

import json
from pathlib import Path
from typing import Any
from zipfile import ZipFile, is_zipfile

from ...common.problems import Invalid

MAX_SETTINGS = 16 * 2**20
MAX_SWELLING = 2
"""Of weights when unpacked. torch writes them uncompressed."""
MAX_PARAMETERS = 3_000_000_000
# Each of these can name a file outside the folder, or code or a model to fetch.
_REACHING_OUT = {
    "config.json": {"backbone", "backbone_config", "quantization_config", "transformers_weights"},
    "tokenizer_config.json": {
        "auto_map",
        "fast_tokenizer_files",
        "gguf_file",
        "init_inputs",
        "merges",
        "vocab",
    },
}


def vetted_config(folder: Path) -> dict[str, Any]:
    """The settings in config.json, less its choice of kernels, which may be a repository to fetch."""
    if not (folder / "tokenizer.json").exists() and (folder / "tokenizer_config.json").exists():
        _settings(folder / "tokenizer_config.json")
    _check_weights(folder / "pytorch_model.bin")
    settings = _settings(folder / "config.json")
    return {name: value for name, value in settings.items() if "_implementation" not in name}


def check_parameters(config: Any) -> None:
    """Layers that the weights lack would be made up, so a small file can ask for any amount of memory."""
    width: int = config.hidden_size
    inner = getattr(config, "intermediate_size", None) or getattr(config, "hidden_dim", 4 * width)
    rows = config.vocab_size + config.max_position_embeddings + getattr(config, "type_vocab_size", 0)
    layer = max(width * (4 * width + 2 * inner), 1_000_000)  # Even the narrowest costs memory to set up.
    if rows * width + config.num_hidden_layers * layer > MAX_PARAMETERS:
        raise Invalid(
            f"config.json describes more than {MAX_PARAMETERS:,} parameters. Use a smaller encoder."
        )


def _settings(file: Path) -> dict[str, Any]:
    if file.stat().st_size > MAX_SETTINGS:
        raise Invalid(f"{file.name} has more than {MAX_SETTINGS:,} bytes, which no encoder needs.")
    settings: dict[str, Any] = json.loads(file.read_bytes())
    for name, value in settings.items():
        if value and (
            name in _REACHING_OUT[file.name] or (isinstance(value, dict) and "model_type" in value)
        ):
            raise Invalid(f'{file.name} sets "{name}", which can load other files or code. Take it out.')
    return settings


def _check_weights(file: Path) -> None:
    if file.exists() and is_zipfile(file):
        with ZipFile(file) as archive:
            unpacked = sum(entry.file_size for entry in archive.infolist())
        if unpacked > MAX_SWELLING * file.stat().st_size:
            raise Invalid(f"{file.name} is too large when unpacked. Save the weights as model.safetensors.")

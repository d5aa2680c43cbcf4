"""The starter catalogue: well-known places with model-written descriptions, one file a continent."""

from pathlib import Path

SOURCE = "starter"


def starter_files() -> list[Path]:
    return sorted(Path(__file__).parent.glob("*.csv"))

"""The shipped model's files, and the name of the model that serves."""

import hashlib
from functools import cache
from pathlib import Path

from sqlalchemy.orm import Session

from ...common.versions import serving

FOLDER = Path(__file__).parent
ADAPTERS, MIXING = "adapters.safetensors", "mixing.npz"


@cache
def shipped_name() -> str:
    digest = hashlib.sha256(b"".join((FOLDER / file).read_bytes() for file in (ADAPTERS, MIXING)))
    return f"roamkin-sentiment-{digest.hexdigest()[:8]}"


def sentiment_model(db: Session) -> str:
    return version.id if (version := serving(db, "sentiment")) else shipped_name()

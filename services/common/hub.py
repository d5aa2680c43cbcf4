"""Pretrained models on the Hugging Face hub, fetched at start-up and never during a request."""

import logging
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache

from .problems import Problem

# An operator may set this to "for ever", but the hub's HTTP client fails on a time-out of over 24 days.
constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, 24 * 3600)


@dataclass(frozen=True)
class HubModel:
    name: str
    revision: str
    files: tuple[str, ...]

    def _cached(self, file: str) -> Path | None:
        path = try_to_load_from_cache(self.name, file, revision=self.revision)
        return Path(path) if isinstance(path, str) else None

    def download(self) -> None:
        """Fetch, with a progress bar, whatever the cache lacks."""
        logging.getLogger("huggingface_hub").setLevel(
            logging.ERROR
        )  # Or it would ask for a token that is not needed.
        for file in self.files:
            if self._cached(file):
                continue
            try:
                hf_hub_download(self.name, file, revision=self.revision)
            except Exception as error:  # The hub client lets its HTTP library's own errors through.
                raise Problem(
                    502,
                    f"Could not download the model {self.name} ({type(error).__name__}); "
                    "check the network and the free disk space, then try again.",
                ) from error

    def path(self, file: str) -> Path:
        if path := self._cached(file):
            return path
        raise Problem(500, f"The model {self.name} has not been downloaded; `roamkin up` fetches it.")

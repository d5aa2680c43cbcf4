"""Settings, read from `ROAMKIN_*` environment variables."""

import os
import re
from functools import cache
from pathlib import Path
from typing import Annotated, Literal, Self

from platformdirs import user_data_path
from pydantic import Field, SecretStr, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict
lazy from limits import parse_many

from .problems import Problem

RESTORED_HEADS = "restored-heads.npz"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="ROAMKIN_", env_ignore_empty=True)

    home: Path = Field(default_factory=lambda: user_data_path("roamkin"))
    database_url: str | None = None
    redis_url: str | None = None
    service_token: str | None = None
    profiler_url: str | None = None
    places_url: str | None = None
    nlp_url: str | None = None
    worker_health_file: Path | None = None
    worker_idle_seconds: float = Field(60, gt=0)

    device: Literal["auto", "cpu"] = "auto"
    precision: Literal["auto", "fp32"] = "auto"
    profiler_heads: Path | None = None
    review_encoder: str | None = None
    web_sources: Annotated[list[str] | None, NoDecode] = None
    cors_origins: Annotated[list[str] | None, NoDecode] = None
    rate_limit: str = Field("30000/minute", validate_default=False)
    trusted_proxies: int = Field(0, ge=0)

    tripadvisor_url: str = "https://terra.tripadvisor.com/api"
    tripadvisor_key: SecretStr | None = None
    wikivoyage_url: str = "https://en.wikivoyage.org/w/api.php"
    crawl_contact: str | None = None

    url: str | None = None
    api_key: str | None = None

    @field_validator("home", "profiler_heads")
    @classmethod
    def _absolute(cls, path: Path | None) -> Path | None:
        return path and path.expanduser().resolve()

    @field_validator("web_sources", "cors_origins", mode="before")
    @classmethod
    def _split(cls, names: str | None) -> list[str] | None:
        return names.replace(",", " ").split() if names else None

    @field_validator("cors_origins")
    @classmethod
    def _whole_origins(cls, origins: list[str] | None) -> list[str] | None:
        if not all(re.fullmatch(r"(?i)[a-z][a-z0-9+.-]*://[^/*?#]+/?", origin) for origin in origins or ()):
            raise ValueError("list each origin in full, as in https://www.example.com")
        return origins

    @field_validator("rate_limit")
    @classmethod
    def _readable_limit(cls, limit: str) -> str:
        parse_many(limit)
        return limit

    @model_validator(mode="after")
    def _restored_heads(self) -> Self:
        """The heads that came with a restored backup serve unless others are named."""
        if self.profiler_heads in (None, restored := self.home / RESTORED_HEADS):
            self.profiler_heads = restored if os.access(restored, os.R_OK) else None
        return self

    def required(self, name: str) -> str:
        value: str | None = getattr(self, name)
        if value is None:
            raise Problem(500, f"Set ROAMKIN_{name.upper()}, or start the system with `roamkin up`.")
        return value


@cache
def settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        fault = error.errors()[0]
        reason = fault["msg"].removeprefix("Value error, ")
        raise Problem(500, f"ROAMKIN_{str(fault['loc'][0]).upper()}: {reason}.") from None

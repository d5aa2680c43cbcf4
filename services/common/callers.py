"""Who is asking. The gateway settles it and the other services take its word."""

from typing import Literal

from flask import g, request
from pydantic import BaseModel

from .ids import path_safe, sourced_id
from .problems import Invalid, Problem
from .schemas import Input, Name

Role = Literal["operator", "client", "guest", "service"]


class Caller(BaseModel):
    role: Role
    sources: list[str] | None = None
    """The sources whose places it sees; None for all."""
    user_source: str | None = None
    """The source that its users belong to; None for any."""

    def user_id(self, name: str) -> str:
        """The stored id of the user whom this caller knows as `name`."""
        if self.role == "guest":
            raise Problem(403, "Naming a user needs an API key.")
        own = name.removeprefix(f"{self.user_source}:") if self.user_source else name
        if not own:
            raise Invalid("user: the id is empty.")
        if self.user_source:
            return sourced_id(self.user_source, own)
        source, colon, own = name.partition(":")
        return sourced_id(path_safe(source), own) if colon else path_safe(name)


SERVICE = Caller(role="service")


def caller() -> Caller:
    current: Caller = g.caller
    return current


def bearer_token() -> str:
    credentials = request.authorization
    return (credentials.token or "") if credentials and credentials.type == "bearer" else ""


class UserPath(Input):
    user: Name

    def user_id(self) -> str:
        return caller().user_id(self.user)

"""The route with which an operator lets a member back in."""

from pydantic import Field

from ..common.idempotency import show_once
from ..common.problems import Problem
from ..common.schemas import Input, Name, Output
from ..common.web import routes
from .accounts import account_named, begin_reset

operator_api = routes("Members", only="operator")


class Member(Input):
    name: Name = Field(description="The name that they sign in with")


class PasswordReset(Output):
    name: str
    path: str = Field(description="Of a page on this server. It works once, for a day")


@operator_api.post("/password-resets", responses={201: PasswordReset})
def reset_password(body: Member) -> tuple[PasswordReset, int]:
    """Make a link at which a member of the pages chooses a new password"""
    if not (account := account_named(body.name)):
        raise Problem(404, f'No member is called "{body.name}".')
    show_once("This request has already made a link, and a link is shown only once. Make another.")
    return PasswordReset(name=account.name, path=f"/reset/{begin_reset(account)}"), 201

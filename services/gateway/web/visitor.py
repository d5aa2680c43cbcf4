"""Who is at the browser. A guest, a member and an operator each have a cookie, and it may hold all three."""

from flask import Response, after_this_request, g, request, session

from ...common.database import transaction
from ...common.problems import Problem
from ..accounts import AccountRow, find_account, new_user_id
from ..keys import secret_hash
from ..sessions import LIFETIMES, Kind, SessionRow, close_sessions, find_session, open_session


def over_https() -> bool:
    """Anyone's word is taken for it, since all that follows is a stricter cookie."""
    forwarded = request.headers.get("Forwarded", "").replace('"', "").lower()
    return (
        request.is_secure
        or "https" in request.headers.get("X-Forwarded-Proto", "")
        or "proto=https" in forwarded
    )


def _token(kind: Kind) -> str:
    token: str = g.get(f"{kind}_token", request.cookies.get(f"roamkin_{kind}", ""))
    return token


def _set_token(kind: Kind, token: str) -> None:
    setattr(g, f"{kind}_token", token)
    g.pop(f"{kind}_session", None)

    @after_this_request
    def set_cookie(response: Response) -> Response:
        # A member's cookie outlives the session, so that `writing_user` can tell when that has lapsed.
        age = LIFETIMES["guest" if kind == "member" else kind] if token else 0
        response.set_cookie(f"roamkin_{kind}", token, age, secure=over_https(), httponly=True, samesite="Lax")
        return response


def held(kind: Kind) -> SessionRow | None:
    """The browser's live session of this kind."""
    if f"{kind}_session" not in g:
        setattr(g, f"{kind}_session", find_session(kind, _token(kind)) if _token(kind) else None)
    row: SessionRow | None = g.get(f"{kind}_session")
    return row


def leave(kind: Kind) -> None:
    if token := _token(kind):
        with transaction() as db:
            close_sessions(db, SessionRow.hash == secret_hash(token))
        _set_token(kind, "")


def enter(kind: Kind, user_id: str | None = None, key_id: str | None = None) -> None:
    """Start a session in place of the last. Signing in also renews the CSRF token."""
    leave(kind)
    _set_token(kind, open_session(kind, user_id, key_id))
    if kind != "guest":
        session.pop("csrf_token", None)
        g.pop("csrf_token", None)


def current_user() -> str | None:
    """The member's id, else the guest's; None for someone who has only looked."""
    row = held("member") or held("guest")
    return row.user_id if row else None


def writing_user() -> str | None:
    """As `current_user`, but what a lapsed member sends never goes to a guest unannounced."""
    if _token("member") and not held("member"):
        leave("member")
        raise Problem(409, "You were signed out; sign in again.")
    return current_user()


def acting_user() -> str:
    """The id to store something under. A visitor becomes a guest here, so call it only on a POST."""
    if not (user_id := writing_user()):
        enter("guest", user_id := new_user_id())
    return user_id


def current_account() -> AccountRow | None:
    row = held("member")
    return find_account(row.user_id) if row and row.user_id else None

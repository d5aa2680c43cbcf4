"""Telling the failure of another part from a fault in the work itself."""

from sqlalchemy import exc

from .broker import Unanswered
from .problems import Problem


def is_outage(error: BaseException) -> bool:
    """True if Postgres, Redis, a peer or its workers are down or overloaded."""
    if isinstance(error, Problem):
        return error.status in (429, 503) and not isinstance(error, Unanswered)
    if isinstance(error, exc.DBAPIError):
        # What a server that is still there refuses, such as a value too large, comes with a code.
        refused = getattr(error.orig, "pgcode", None)
        return error.connection_invalidated or (isinstance(error, exc.OperationalError) and not refused)
    return isinstance(error, exc.TimeoutError)

"""gunicorn's threaded worker, with refusals that a client can understand."""

import math
from contextlib import suppress
from http import HTTPStatus
from typing import Any

from gunicorn.http.errors import LimitRequestHeaders, LimitRequestLine
from gunicorn.util import write_nonblock
from gunicorn.workers.gthread import ThreadWorker

from ...common.error_replies import ProblemDocument
from ...common.problems import PROBLEM_JSON

MAX_REQUEST_LINE = 8190
"""The most that gunicorn can be set to, short of no limit."""
_DRAINED = 60_000
"""Up to a little more than this, gunicorn skips an unread body and keeps the connection."""
_REFUSALS = {
    LimitRequestLine: (
        414,
        f"The path and query may have about {MAX_REQUEST_LINE:,} bytes. Ask for less at once.",
    ),
    LimitRequestHeaders: (431, "The request's headers are too many or too long."),
}


class WebWorker(ThreadWorker):  # type: ignore[misc]
    def handle_request(self, req: Any, conn: Any) -> Any:
        """gunicorn hangs up unannounced after a large body that went unread, which loses the next request."""
        if getattr(req.body.reader, "length", math.inf) > _DRAINED:
            req.force_close()
        return super().handle_request(req, conn)

    def handle_error(self, req: Any, client: Any, addr: Any, exc: BaseException) -> None:
        if type(exc) not in _REFUSALS:
            super().handle_error(req, client, addr, exc)
            return
        status, detail = _REFUSALS[type(exc)]
        title = HTTPStatus(status).phrase
        document = ProblemDocument(title=title, status=status, detail=detail, request_id=None)
        body = document.model_dump_json(exclude={"errors"})
        head = f"HTTP/1.1 {status} {title}\r\nConnection: close\r\nContent-Type: {PROBLEM_JSON}"
        with suppress(OSError):
            write_nonblock(client, f"{head}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())

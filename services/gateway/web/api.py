"""How a view calls the REST API: through the gateway's own routes, with no socket in between."""

from collections.abc import Iterator, Mapping, Sequence
from contextvars import Context
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from flask import Response, current_app, request
from urllib3 import HTTPResponse, encode_multipart_formdata
from werkzeug.test import EnvironBuilder

from ...common.callers import Caller
from ...common.logs import request_id
from ...common.peers import REQUEST_ID_HEADER
from ...common.problems import Problem, answer
from ...common.settings import settings
from ...common.uploads import file_name
from ...common.web import API
from ..accounts import WEB_USERS

CALLER_KEY = "roamkin.caller"
"""Where such a call carries its caller. No HTTP request can set this part of the WSGI environment."""
Form = Sequence[tuple[str, str | tuple[str, bytes]]]
"""Fields, and files as a name and content."""


def uploads(field: str) -> Form:
    """The files that the page's request has in a field, to be passed on."""
    return [(field, (file_name(file), file.read())) for file in request.files.getlist(field) if file]


def path(*parts: object) -> str:
    """A path of ids that came from a visitor, none of which can reach another route."""
    texts = [str(part) for part in parts]
    if any(text in ("", ".", "..") or "/" in text or not text.isprintable() for text in texts):
        raise Problem(404, "There is nothing at this address.")
    return "".join(f"/{quote(text, safe=':')}" for text in texts)


@dataclass(frozen=True)
class Api:
    """Paths are those under /api/v1. A refusal is raised as a Problem, which becomes the error page."""

    caller: Caller

    def send(
        self,
        method: str,
        target: str,
        query: Mapping[str, Any] | None = None,
        json: Any = None,
        form: Form | None = None,
    ) -> Response:
        """The reply as it is, to pass on a download or a picture. Empty values are left out of the query."""
        # Werkzeug's own encoder would put a large upload in a temporary file.
        body, kind = (None, None) if form is None else encode_multipart_formdata(form)
        environ = EnvironBuilder(
            path=f"{API}{target}",
            method=method,
            query_string={name: value for name, value in (query or {}).items() if value not in (None, "")},
            data=body,
            content_type=kind,
            json=json,
            headers=[(REQUEST_ID_HEADER, request_id() or "")],
            environ_overrides={CALLER_KEY: self.caller},
        ).get_environ()
        # In an empty context, so that the inner request shares no `g` with the page's.
        outer = Context().run(Response.from_app, current_app.wsgi_app, environ, True)
        reply = Response(outer.get_data(), outer.status_code, outer.headers)
        if reply.status_code >= 400:
            _answer(reply)
        return reply

    def call(self, method: str, target: str, **sending: Any) -> Any:
        return _answer(self.send(method, target, **sending))

    def get(self, target: str, /, **query: Any) -> Any:
        return self.call("GET", target, query=query)

    def find(self, target: str, /, **query: Any) -> Any:
        return self.unless_missing("GET", target, query=query)

    def unless_missing(self, method: str, target: str, **request: Any) -> Any:
        """None where there is no such thing."""
        try:
            return self.call(method, target, **request)
        except Problem as problem:
            if problem.status == 404:
                return None
            raise

    def every(self, target: str, /, **query: Any) -> Iterator[Any]:
        """The items of every page of a list."""
        page = self.get(target, **query, limit=200)
        yield from page["items"]
        while page["next"]:
            page = self.get(target, **query, limit=200, cursor=page["next"])
            yield from page["items"]

    def post(self, target: str, /, **body: Any) -> Any:
        return self.call("POST", target, json=body)

    def put(self, target: str, /, **body: Any) -> Any:
        return self.call("PUT", target, json=body)

    def delete(self, target: str) -> Any:
        return self.call("DELETE", target)


def _answer(reply: Response) -> Any:
    return answer(HTTPResponse(reply.get_data(), dict(reply.headers), reply.status_code))


def api() -> Api:
    """The API as a client whose users are the pages' visitors, and whose sources are ROAMKIN_WEB_SOURCES."""
    return Api(Caller(role="client", sources=settings().web_sources, user_source=WEB_USERS))

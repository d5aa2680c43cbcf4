"""Someone at the pages with no browser: cookies and the CSRF token, and nothing else."""

import re
from http.cookies import SimpleCookie

import urllib3


class Visitor:
    def __init__(self, url, **headers):
        self.url, self.headers, self.cookies = url, headers, {}

    def _sent(self):
        return {
            "Cookie": "; ".join(map("=".join, self.cookies.items())),
            "Accept": "text/html",
            **self.headers,
        }

    def send(self, method, path, headers=None, **request):
        headers = self._sent() | (headers or {})
        reply = urllib3.request(
            method, self.url + path, headers=headers, retries=False, timeout=120, **request
        )
        for line in reply.headers.getlist("Set-Cookie"):
            self.cookies |= {name: morsel.value for name, morsel in SimpleCookie(line).items()}
        return reply

    def read(self, path):
        reply = self.send("GET", path)
        assert reply.status == 200, reply.data
        return reply.data.decode()

    def credentials(self):
        """The headers that a page's script would send with a POST."""
        token = re.search(r'name="csrf-token" content="(.+?)"', self.read("/sign-in"))[1]
        return self._sent() | {"X-CSRFToken": token}

    def post(self, path, fields=(), **more):
        return self.send("POST", path, self.credentials(), fields=[*fields, *more.items()])

    def export(self):
        return self.send("GET", "/you/data.json").json()

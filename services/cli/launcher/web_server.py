"""gunicorn, set up for one service."""

import gc
from importlib import import_module

from gunicorn.app.base import BaseApplication

from ...common.web import THREADS, App
from .web_worker import MAX_REQUEST_LINE, WebWorker


class WebServer(BaseApplication):  # type: ignore[misc]
    def __init__(self, service: str, bind: str) -> None:
        self._service, self._bind = service, bind
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": self._bind,
            "proc_name": f"roamkin {self._service}",
            "threads": THREADS[self._service],
            "graceful_timeout": 2,
            "keepalive": 75,
            "worker_class": WebWorker,
            "limit_request_line": MAX_REQUEST_LINE,
            "loglevel": "warning",
            "control_socket_disable": True,
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> App:
        app: App = import_module(f"roamkin.{self._service}.app").create_app()
        gc.freeze()  # Or each full collection would walk all that was imported, and hold a request up.
        return app

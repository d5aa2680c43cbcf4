"""The gateway, the places service and its worker on a spare database: enough to recommend, without models."""

import os
import signal
import socket
import subprocess
from contextlib import ExitStack, contextmanager

from ..rows import address
from ..stack import ROAMKIN


class SmallSystem:
    def __init__(self, stack, database, folder, cleanup):
        self.database, self.folder, self._cleanup = database, folder, cleanup
        self.processes = []
        self._sockets = {
            name: cleanup.enter_context(socket.socket()) for name in ("gateway", "places", "absent")
        }
        for listener in self._sockets.values():
            listener.bind(("127.0.0.1", 0))
        urls = {name: f"http://127.0.0.1:{one.getsockname()[1]}" for name, one in self._sockets.items()}
        self.url = urls["gateway"]
        self.environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith("ROAMKIN_")},
            "PATH": f"{stack.home / 'programs/bin'}:{os.environ['PATH']}",
            "ROAMKIN_HOME": str(folder / "home"),
            "ROAMKIN_DATABASE_URL": address(database),
            "ROAMKIN_REDIS_URL": stack.setting("redis_url").removesuffix("/0") + "/1",
            "ROAMKIN_SERVICE_TOKEN": stack.setting("service_token"),
            "ROAMKIN_PLACES_URL": urls["places"],
            "ROAMKIN_PROFILER_URL": urls["absent"],
            "ROAMKIN_NLP_URL": urls["absent"],
        }

    def run(self, *arguments, given=None, **environment):
        command, environment = [ROAMKIN, *map(str, arguments)], self.environment | environment
        done = subprocess.run(command, env=environment, input=given, capture_output=True, timeout=300)
        done.stderr = done.stderr.decode()
        return done

    def start(self, *arguments, **options):
        with (self.folder / "small.log").open("ab") as log:
            process = subprocess.Popen([ROAMKIN, *arguments], env=self.environment, stderr=log, **options)
        self.processes.append(process)
        self._cleanup.callback(process.wait)
        self._cleanup.callback(process.send_signal, signal.SIGINT)
        return process

    def serve(self):
        for service in ("gateway", "places"):
            self._sockets[service].listen()
            number = self._sockets[service].fileno()
            self.start("serve", service, f"--bind=fd://{number}", pass_fds=[number])


@contextmanager
def small_system(stack, database, folder):
    with ExitStack() as cleanup:
        yield SmallSystem(stack, database, folder, cleanup)

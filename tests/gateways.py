"""More gateway processes on a running stack."""

import json
import signal
import subprocess
from contextlib import contextmanager

from roamkin.cli.launcher.ports import address, listen


@contextmanager
def another_gateway(stack, **settings):
    """Its address. The settings are named as in `Settings`."""
    environment = stack.environment | json.loads((stack.home / "running.json").read_bytes())
    environment |= {f"ROAMKIN_{name.upper()}": value for name, value in settings.items()}
    with listen() as listener:
        url, number = address(listener), listener.fileno()
        command = [stack.program, "serve", "gateway", f"--bind=fd://{number}"]
        server = subprocess.Popen(command, env=environment, cwd=stack.folder, pass_fds=[number])
    with server:
        try:
            yield url
        finally:
            server.send_signal(signal.SIGINT)

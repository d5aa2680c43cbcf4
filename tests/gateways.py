"""More gateway processes on a running stack."""

import subprocess
from contextlib import contextmanager

from roamkin.cli.launcher.ports import address, listen


@contextmanager
def another_gateway(stack, **settings):
    """Its address. The settings are named as in `Settings`."""
    environment = stack.child("gateway").environ()
    environment |= {f"ROAMKIN_{name.upper()}": value for name, value in settings.items()}
    with listen() as listener:
        command = [stack.program, "serve", "gateway", f"--bind=fd://{listener.fileno()}"]
        with subprocess.Popen(
            command, env=environment, cwd=stack.folder, pass_fds=[listener.fileno()]
        ) as server:
            try:
                yield address(listener)
            finally:
                server.terminate()

"""Importing this module makes a process the fork server: what it loads, its children share.

Nothing here may start a thread, open a connection or import torch, since a fork would break them.
"""

import gc
import os
from importlib import import_module

from setproctitle import setproctitle

SHARED = (
    "celery.apps.worker",
    "celery.worker.consumer",
    "kombu.transport.redis",
    "sqlalchemy.dialects.postgresql.psycopg2",
    "psycopg2.extras",
    "roamkin.cli.main",
    "roamkin.cli.launcher.forking",
    "roamkin.cli.launcher.preparation",
    "roamkin.cli.launcher.web_server",
    "roamkin.cli.launcher.resting",
    "roamkin.common.job_runner",
    "roamkin.common.workers",
    *(f"roamkin.{service}.app" for service in ("gateway", "profiler", "places", "nlp")),
)

os.setpgid(0, 0)  # Ctrl-C is for the launcher.
setproctitle("roamkin fork server")
gc.disable()
for module in SHARED:
    import_module(module)
gc.freeze()  # A collection would write to every object, and so copy its page into each child.
gc.enable()

"""A worker whose tasks misbehave on request."""

import os
import signal
import time

from celery import signals
from roamkin.common import pulse
from roamkin.common.workers import worker_app

pulse.DEAF_AFTER = 6
app = worker_app("toy")
consumers = []
signals.worker_ready.connect(lambda sender, **_: consumers.append(sender), weak=False)


@app.task(name="toy.echo")
def echo(value, seconds=0):
    time.sleep(seconds)
    return value


@app.task(name="toy.fail")
def fail():
    raise KeyError("secret")


@app.task(name="toy.die")
def die():
    os.kill(os.getpid(), signal.SIGKILL)


@app.task(name="toy.go_deaf")
def go_deaf():
    """It stays connected, and its event loop goes on."""
    consumers[0].task_consumer.cancel()

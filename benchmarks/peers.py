"""Runs a script in the environment that `make peers` builds."""

import os
import subprocess
import sys
from pathlib import Path

from roamkin.cli.launcher.processes import TUNING

HERE = Path(__file__).parent
PYTHON = HERE.parent / "build/peers/bin/python"


def peer(script: str, *arguments: str | Path) -> subprocess.Popen[str]:
    """With our allocator settings, and pipes to talk through."""
    if not PYTHON.exists():
        sys.exit("Run `make peers` first.")
    return subprocess.Popen(
        [PYTHON, HERE / script, *arguments],
        env=os.environ | TUNING,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )

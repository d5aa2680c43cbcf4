"""The compose project, as `docker compose config` and the Dockerfile give it."""

import json
import os
import re
import secrets
import subprocess
import sys

from ..installs import ROOT

SECRETS = ("POSTGRES_PASSWORD", "REDIS_PASSWORD", "ROAMKIN_SERVICE_TOKEN")


class Project:
    def __init__(self, folder):
        self.folder, self.secrets = folder, {name: secrets.token_hex(32) for name in SECRETS}
        installing = [
            sys.executable,
            "-m",
            "roamkin.cli.launcher.conda",
            folder / "compose",
            "docker-compose",
        ]
        subprocess.run(installing, check=True)

    def read(self, *overrides, **variables):
        """With a `.env` made from the example."""
        lines = "".join(f"{name}={value}\n" for name, value in (self.secrets | variables).items())
        (self.folder / ".env").write_text((ROOT / "deploy/example.env").read_text() + lines)
        files = [f"--file={ROOT / name}" for name in ("docker-compose.yml", *overrides)]
        command = [self.folder / "compose/bin/docker-compose", f"--project-directory={self.folder}", *files]
        return subprocess.run(
            [*command, "--profile=tools", "config", "--format=json"],
            env={"PATH": os.defpath, "HOME": str(self.folder)},
            capture_output=True,
            text=True,
        )

    def services(self, *overrides, **variables):
        done = self.read(*overrides, **variables)
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout.replace("$$", "$"))["services"]


def instructions(target):
    """Those of a stage of the Dockerfile, after those of the stages that it is built on."""
    text = (ROOT / "deploy/Dockerfile").read_text()
    stage = re.search(rf"^FROM (\S+) AS {re.escape(target)}\n(.*?)(?=^FROM |\Z)", text, re.M | re.S)
    return instructions(stage[1]) + stage[2] if stage else ""


def extras(target):
    installs = re.findall(r'pip install .*"\.\[([\w,]+)\]"', instructions(target))
    return {extra for names in installs for extra in names.split(",")}

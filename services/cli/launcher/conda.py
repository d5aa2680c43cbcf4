"""`python -m roamkin.cli.launcher.conda PREFIX SPEC...` installs packages from conda-forge.

It is a process of its own because rattler's threads can crash the interpreter as it exits.
"""

import asyncio
import os
import sys

import rattler

PATIENCE = 300
"""Seconds for each download. Without it, a network that has stalled would be waited on for ever."""


async def install(prefix: str, specs: list[str]) -> None:
    client, machine = rattler.Client.default_client(1, timeout=PATIENCE), rattler.VirtualPackage.detect()
    gateway = rattler.Gateway(client=client)
    records = await rattler.solve(["conda-forge"], specs, gateway, virtual_packages=machine)
    await rattler.install(records, prefix, show_progress=False, client=client)


if __name__ == "__main__":
    asyncio.run(install(sys.argv[1], sys.argv[2:]))
    os._exit(0)

"""`python -m roamkin.cli.launcher.conda PREFIX SPEC...` installs packages from conda-forge.

It is a process of its own because rattler's threads can crash the interpreter as it exits.
"""

import asyncio
import os
import sys

import rattler


async def install(prefix: str, specs: list[str]) -> None:
    records = await rattler.solve(["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, show_progress=False)


if __name__ == "__main__":
    asyncio.run(install(sys.argv[1], sys.argv[2:]))
    os._exit(0)

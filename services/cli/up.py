"""`roamkin up`."""

from typing import Annotated

from typer import Option


def up(
    port: Annotated[
        int, Option(min=0, max=65535, envvar="ROAMKIN_PORT", help="The port on 127.0.0.1.")
    ] = 8000,
    starter: Annotated[
        bool, Option(envvar="ROAMKIN_STARTER", help="Load the starter catalogue into a new system.")
    ] = True,
) -> None:
    """Start everything on this machine, and keep it running until Ctrl-C."""
    from .launcher.stack import run_stack

    run_stack(port, starter)

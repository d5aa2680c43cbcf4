"""`roamkin study`."""

from typer import Typer

study = Typer(help="Run the papers' user studies, and report on them.", no_args_is_help=True)

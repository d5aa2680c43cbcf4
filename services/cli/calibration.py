"""`roamkin train calibration`."""

from typing import Annotated

from typer import Option
lazy from rich.table import Table

from ..common.factors import TITLES
from ..common.schemas import Method
from .client import Client
from .models import print_contest
from .terminal import AsJson, output, print_json


def train_calibration(
    without: Annotated[list[str] | None, Option(help="Leave out this source's users; repeat it.")] = None,
    method: Annotated[Method, Option(help="Which of the serving picture models to calibrate.")] = "default",
    as_json: AsJson = False,
) -> None:
    """Recalibrate profiles from users' corrections. The result serves only if it does better."""
    client = Client.find()
    job = client.call("POST", "/calibrations", json={"without": without or [], "method": method})
    result = client.follow(job, "Calibrating")
    if as_json:
        print_json(result)
        return
    table = Table("Factor", "Offset", "Slope", box=None)
    for name, title in TITLES.items():
        table.add_row(title, f"{result['offsets'][name]:+.3f}", f"{result['slopes'][name]:.2f}")
    output.print(f"From {result['users']:,} users' corrections of {result['picture_model']}:", table)
    print_contest(result)

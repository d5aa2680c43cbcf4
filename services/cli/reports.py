"""A report's tables and charts, in the terminal and as one HTML file that opens offline."""

from collections.abc import Sequence
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

lazy import altair
lazy import vl_convert
lazy from jinja2 import Environment
lazy from rich.table import Table

from ..common.problems import Problem
from ..common.sections import Section
from .terminal import messages, output, plain


def print_sections(sections: Sequence[Section]) -> None:
    for section in sections:
        table = Table(*map(plain, section.headings), box=None)
        for row in section.rows:
            table.add_row(*map(plain, row))
        output.print(plain(section.title), style="bold")
        output.print(table if section.rows else "No answers yet.")
        output.print(f"{plain(section.note)}\n" if section.note else "", style="dim")


def require_charts() -> None:
    """Call it before importing Altair."""
    if not all(map(find_spec, ("altair", "vl_convert"))):
        raise Problem(409, 'An HTML report needs the "report" extra: install Roamkin as roamkin[report].')


def chart_script() -> str:
    """The JavaScript that defines `vegaEmbed`."""
    version = ".".join(altair.VEGALITE_VERSION.split(".")[:2])
    return vl_convert.javascript_bundle(vl_version=version)  # type: ignore[call-arg]


def write_html(path: Path, title: str, sections: Sequence[Section]) -> None:
    template = files(__package__).joinpath("report.html").read_text("utf-8")
    page = Environment(autoescape=True).from_string(template)
    path.write_text(page.render(title=title, sections=sections, script=chart_script()), "utf-8")
    messages.print(f"Wrote {path}.")

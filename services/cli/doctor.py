"""`roamkin doctor`."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict

from rich.text import Text
from typer import Exit
lazy from sqlalchemy.exc import SQLAlchemyError

from ..common.problems import Problem
from ..common.settings import settings
from .checks.findings import Finding, fault
from .terminal import AsJson, output, plain, print_json
lazy from .checks import machine, models, running, stores
lazy from .local_system import adopt_launcher_settings, cause_of

_COLOURS = {"ok": "green", "warning": "yellow", "fault": "bold red"}


def doctor(as_json: AsJson = False) -> None:
    """Check this machine and the system, and say what to do about each fault. It changes nothing."""
    findings = []
    for finding in examine():
        findings.append(finding)
        if not as_json:
            _show(finding)
    if as_json:
        print_json([asdict(finding) for finding in findings])
    if any(finding.level == "fault" for finding in findings):
        raise Exit(1)


def examine() -> Iterator[Finding]:
    try:
        remote = settings().url and not settings().database_url
    except Problem as problem:
        yield fault(
            "settings", problem.detail, "Correct or unset it. Nothing else can be checked until then."
        )
        return
    here: dict[str, Callable[[], Iterable[Finding] | None]] = {
        "data folder": machine.check_folder,
        "launcher": adopt_launcher_settings,
        "disk": machine.check_disk,
        "memory": machine.check_memory,
        "postgres": stores.check_postgres,
        "redis": stores.check_queue_server,
        "models": models.check_libraries,
    }
    checks = {"settings": machine.check_settings, **({} if remote else here), "system": running.check_system}
    for subject, check in checks.items():
        try:
            yield from check() or ()
        except (OSError, ImportError, ValueError, SQLAlchemyError) as error:  # The other checks go on.
            cause = cause_of(error)
            yield fault(subject, f"It could not be checked: {cause}", "Remove that cause, and try again.")


def _show(finding: Finding) -> None:
    level = (f"{finding.level:8}", _COLOURS[finding.level])
    output.print(Text.assemble(level, f"{finding.subject:12} ", plain(finding.detail)), soft_wrap=True)
    if finding.advice:
        output.print(f"{'':21}{plain(finding.advice)}", soft_wrap=True)

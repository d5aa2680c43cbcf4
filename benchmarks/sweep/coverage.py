"""Prints what has no case, and the cases of things that do not exist."""

import json
import re
from collections.abc import Iterator
from importlib import import_module
from typing import Any
from unittest.mock import patch

from roamkin.cli.main import app
from roamkin.common.web import API
from roamkin.gateway.proxy import OWNERS
from typer.main import get_command
from werkzeug.exceptions import HTTPException
from werkzeug.routing import Map, Rule

from .stories import PARTS, Step, read_step, read_stories, steps_of


def routes() -> Map:
    """Those that a user can reach, each named by its method and rule. One static file stands for all."""
    rules = {}
    for service in (*OWNERS, "gateway"):
        for rule in import_module(f"roamkin.{service}.app").create_app().url_map.iter_rules():
            public = service == "gateway" or rule.rule.startswith(API)
            if (
                public
                and not rule.endpoint.startswith("proxy.")
                and not re.search("/static/[^<]|./static/", rule.rule)
            ):
                for method in rule.methods - {"HEAD", "OPTIONS"}:
                    rules[name] = Rule(
                        rule.rule, methods=[method], endpoint=(name := f"{method} {rule.rule}")
                    )
    return Map(rules.values())


def commands(command: Any, name: str = "roamkin") -> Iterator[str]:
    if not hasattr(command, "commands"):
        yield name
    for word, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, f"{name} {word}")


def jobs() -> Iterator[str]:
    for service in OWNERS:
        with patch("roamkin.common.job_runner.serve_jobs") as serve_jobs:
            import_module(f"roamkin.{service}.tasks")
        yield from (f"job {kind}" for kind in serve_jobs.call_args.args[2])


def subject(step: Step, urls: Map, names: set[str]) -> str:
    if step.actor == "skip":
        step = read_step(step.words[0])
    if step.actor in ("roamkin", "job"):
        return next((name for name in names if f"{step.text} ".startswith(f"{name} ")), step.text)
    method, path = step.words[0], re.sub(r"\$\w+", "1", step.words[1])
    try:
        return urls.bind("").match(path if step.actor == "page" else API + path, method)[0]
    except HTTPException:
        return step.text


def main() -> None:
    urls, names = routes(), {*commands(get_command(app)), *jobs(), "roamkin --help"}
    steps = [step for part in ("setup", *PARTS) for step in steps_of(read_stories(part))]
    timed = {subject(step, urls, names) for step in steps if step.actor != "browser"}
    there = names | {rule.endpoint for rule in urls.iter_rules()}
    gaps = {
        "no case in benchmarks/sweep/cases": sorted(there - timed),
        "no such thing": sorted(timed - there),
    }
    print(json.dumps(gaps, indent=2))


if __name__ == "__main__":
    main()

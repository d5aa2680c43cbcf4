"""Times everything, and writes one report. Run it as `make bench DATA=folder ARGS="..."`.

A run replaces the results of its own parts and worlds, and the report has all that are there.
"""

import argparse
import json
import os
import platform
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import asdict
from pathlib import Path

import psutil
from generated import WORLDS, world
from overhead import bare_server, getter
from stack import database_url
from sweep import report
from sweep.copied_reviews import copied_reviews
from sweep.stories import CALLS, JOBS, PARTS, read_stories
from sweep.system import running
from sweep.timing import Figure, Sweep

SCRIPTS = {
    "overhead": "",
    "scale": "{worlds} {data}",
    "profile_speed": "{data}",
    "embedding_speed": "{data}",
    "profile_under_load": "{data}",
    "start_up": "{data}",
    "soak": "{data}",
}
"""The benchmarks that have peers of their own, and their arguments."""


def sweep(name: str, parts: list[str], given: argparse.Namespace) -> None:
    """On a copy of the world, since the cases write."""
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder) / "home"
        subprocess.run(["cp", "-a", world(name, given.cache, given.data), home], check=True)
        with running(Path(folder)) as stack, bare_server(database_url(home)) as bare:
            timer = Sweep(stack, given.data, getter(bare, ""))

            def run(*among: str) -> None:
                for part in (part for part in ("setup", *parts) if part in among):
                    print(f"{name}: {part}", file=sys.stderr)
                    stories = [
                        one
                        for one in read_stories(part)
                        if part == "setup" or re.search(given.story, one.title)
                    ]
                    figures = [asdict(figure) for figure in timer.run(stories, given.seconds)]
                    (given.out / f"{name}.{part}.json").write_text(json.dumps(figures))

            run("setup")
            if set(parts) & set(CALLS):
                with copied_reviews(database_url(home), name):
                    run(*CALLS)
            run(*JOBS)  # A new model would have to analyse every copy.


def run_script(name: str, given: argparse.Namespace) -> bool:
    print(name, file=sys.stderr)
    arguments = [word.format(data=given.data, worlds=given.cache) for word in SCRIPTS[name].split()]
    command = [sys.executable, Path(__file__).with_name(f"{name}.py"), *arguments]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    failure = f"\n**It failed, with exit status {done.returncode}.**" if done.returncode else ""
    (given.out / f"{name}.txt").write_text(f"## {name}.py\n\n{done.stdout}{failure}".strip())
    return not done.returncode


def stored(out: Path, name: str, parts: list[str]) -> list[Figure]:
    files = filter(Path.exists, (out / f"{name}.{part}.json" for part in ("setup", *parts)))
    return [Figure(**figure) for file in files for figure in json.loads(file.read_bytes())]


def write_report(out: Path) -> Path:
    worlds = {name: figures for name in WORLDS if (figures := stored(out, name, list(PARTS)))}
    memory = psutil.virtual_memory().total / 1e9
    sections = [
        "# Benchmarks",
        f"{time.strftime('%Y-%m-%d')}: {os.cpu_count()} {platform.machine()} cores and {memory:.0f} GB.",
        *(report.summary(worlds) if worlds else []),
        *(file.read_text() for name in SCRIPTS if (file := out / f"{name}.txt").exists()),
        *report.details(worlds),
    ]
    (path := out / "report.md").write_text("\n\n".join(filter(None, sections)) + "\n")
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=lambda text: Path(text).resolve())
    usual = [part for part in (*PARTS, *SCRIPTS) if part != "soak"]
    parser.add_argument("--parts", nargs="*", choices=[*PARTS, *SCRIPTS], default=usual, help="All but soak")
    parser.add_argument("--worlds", nargs="+", choices=WORLDS, default=WORLDS)
    parser.add_argument("--story", default="", help="Only the stories whose titles match this regex")
    parser.add_argument("--seconds", type=float, default=50, help="For a part's repeats, on each world")
    parser.add_argument("--out", type=Path, default=Path("build/bench"))
    parser.add_argument("--cache", type=Path, default=Path("build/worlds"), help="Where the worlds are kept")
    given = parser.parse_args()
    given.out.mkdir(parents=True, exist_ok=True)
    swept, passed = [part for part in PARTS if part in given.parts], True
    for name in given.worlds if swept else []:
        sweep(name, swept, given)
        passed &= not any(figure.fault for figure in stored(given.out, name, swept))
    for name in (name for name in SCRIPTS if name in given.parts):
        passed &= run_script(name, given)
    print(write_report(given.out))
    sys.exit(None if passed else "Something failed; the report says what.")


if __name__ == "__main__":
    main()

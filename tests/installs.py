"""Roamkin as a user gets it: the built wheel, in an environment with only what its extras bring."""

import csv
import shutil
import subprocess
import sys
import venv
from functools import cache
from importlib.metadata import Distribution, distribution
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]


@cache
def _unpacked_wheel(folder):
    tree = folder / "tree"
    shutil.copytree(ROOT / "services", tree / "services", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, tree)
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--no-index"]
    subprocess.run([*pip, "--quiet", "--target", folder / "unpacked", tree], check=True)
    return folder / "unpacked"


def _needed(roamkin, extras):
    """The distributions that pip would install, as this environment has them."""
    found, seen, waiting = {}, set(), [("roamkin", extra) for extra in ("", *extras)]
    while waiting:
        name, extra = wanted = waiting.pop()
        if wanted in seen:
            continue
        seen.add(wanted)
        found[name] = roamkin if name == "roamkin" else distribution(name)
        for need in map(Requirement, found[name].requires or []):
            if not need.marker or need.marker.evaluate({"extra": extra}):
                waiting += [(need.name, extra) for extra in ("", *need.extras)]
    return found.values()


def install(factory, extras):
    """Returns the `bin` folder. The libraries are links to this environment's, so it takes a moment."""
    unpacked, folder = _unpacked_wheel(factory.getbasetemp() / "wheel"), factory.mktemp("venv")
    venv.create(folder, symlinks=True)
    [packages] = folder.glob("lib/*/site-packages")
    [record] = unpacked.glob("*.dist-info")
    for library in _needed(Distribution.at(record), extras):
        tops = {row[0].partition("/")[0] for row in csv.reader(library.read_text("RECORD").splitlines())}
        for top in tops - {"..", "__pycache__"}:
            if not (packages / top).is_symlink():
                (packages / top).symlink_to(library.locate_file(top))
    script = (unpacked / "bin/roamkin").read_text().partition("\n")[2]
    (folder / "bin/roamkin").write_text(f"#!{folder}/bin/python\n{script}")
    (folder / "bin/roamkin").chmod(0o755)
    return folder / "bin"

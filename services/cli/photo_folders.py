"""A folder of photos and the table that tags them, as commands take them."""

import random
from pathlib import Path
from typing import Annotated

from typer import Option

from ..common.problems import Invalid
lazy from ..common.tables import Columns, read_table

TagsFile = Annotated[
    Path | None,
    Option(exists=True, dir_okay=False, help="A table of `file` and `tags`; else the profiler tags them."),
]
SUFFIXES = {".jpg", ".jpeg", ".png", ".webp", ".avif", ".heic", ".heif", ".gif", ".tif", ".tiff", ".bmp"}
HEADINGS = {
    "file": ("file name", "photo", "picture", "image", "path"),
    "tags": ("tag", "annotation", "annotations", "labels", "label", "caption", "category"),
}


def sample_photos(folder: Path, tags: Path | None, most: int, chosen: dict[str, str]) -> dict[Path, str]:
    """The same sample each time, with each photo's tags; those are empty without a table."""
    found = _tagged(folder, tags, chosen) if tags else dict.fromkeys(_photos_in(folder), "")
    if not found:
        raise Invalid(f"{tags} tags no photo." if tags else f"{folder} holds no photos.")
    return {path: found[path] for path in random.Random(0).sample(sorted(found), min(most, len(found)))}


def _photos_in(folder: Path) -> list[Path]:
    named = (path for path in folder.rglob("[!.]*") if path.suffix.lower() in SUFFIXES)
    return list(filter(Path.is_file, named))


def _tagged(folder: Path, table: Path, chosen: dict[str, str]) -> dict[Path, str]:
    """Several rows may tag one photo, as when each comes from another person."""
    columns = Columns(HEADINGS, list(HEADINGS), {name: chosen[name] for name in HEADINGS if name in chosen})
    tags: dict[Path, list[str]] = {}
    for row in read_table(table.name, table.read_bytes(), columns).rows:
        if row.fault:
            raise Invalid(f"{table.name} line {row.line}: {row.fault}")
        if row.fields.keys() < HEADINGS.keys():
            continue
        name = row.fields["file"].replace("\\", "/")
        if not (path := next(filter(Path.is_file, (folder / name, table.parent / name)), None)):
            raise Invalid(f'{table.name} line {row.line}: there is no photo "{name}" in {folder}.')
        tags.setdefault(path, []).append(row.fields["tags"])
    return {path: ", ".join(given) for path, given in tags.items()}

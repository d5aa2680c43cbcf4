"""What every import does, whether of places, ratings or pairs."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal
from zlib import crc32

from pydantic import Field, field_validator
from pydantic_core import to_jsonable_python

from ..common.ids import SourceName
from ..common.job_runner import Run
from ..common.problems import Invalid
from ..common.schemas import Input, Name

SAMPLE = 5
REJECTIONS_KEPT = 10_000


class FileOptions(Input):
    headings: ClassVar[Mapping[str, Sequence[str]]]

    source: SourceName
    columns: dict[str, Name] = Field(
        {}, description="Our field to your heading; an empty heading leaves the field unread"
    )
    mode: Literal["merge", "replace"] = Field(
        "merge", description="`replace` removes what the source has and the file lacks"
    )
    dry_run: bool = Field(False, description="Write nothing, and report how the file would be read")

    @field_validator("columns")
    @classmethod
    def _known_fields(cls, columns: dict[str, str]) -> dict[str, str]:
        if unknown := columns.keys() - cls.headings.keys():
            raise ValueError(
                f"there is no field {', '.join(sorted(unknown))}; the fields are {', '.join(cls.headings)}"
            )
        return columns


@dataclass
class Findings:
    """What the operator is told of how their file was read."""

    rejected: list[dict[str, Any]] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict, compare=False)
    notes: list[str] = field(default_factory=list, compare=False)


def uploaded[Options: FileOptions](run: Run, kind: type[Options]) -> tuple[tuple[str, bytes], Options]:
    options = dict(run.job.options)
    return (options.pop("file_name"), run.job.file or b""), kind(**options)


def carry_out[Item](
    run: Run,
    options: FileOptions,
    findings: Findings,
    items: Sequence[Item],
    *,
    store: Callable[[Sequence[Item]], Counter[str]],
    remove_others: Callable[[], int],
    batch: int,
) -> dict[str, Any]:
    """Store the items a batch at a time from the job's checkpoint, and return the job's result."""
    rejected = findings.rejected
    report = {
        "rejected": rejected[:REJECTIONS_KEPT],
        "rejected_count": len(rejected),
        "notes": findings.notes,
    }
    if options.dry_run:
        sample = to_jsonable_python(items[:SAMPLE])
        return {"columns": findings.columns, "sample": sample, "rows": len(items) + len(rejected), **report}
    if options.mode == "replace" and (rejected or not items):
        # Whatever a bad row stands for would be removed, as if the file had left it out.
        fault = "line {line}: {reason}".format(**rejected[0]) if rejected else "it has no rows"
        raise Invalid(
            f"Nothing was changed, since replacing a source needs a file with no bad rows: {fault}."
        )
    # Which rows are rejected depends on the places there are now. If that has changed, so has each position.
    reading, saved = crc32(str([row["line"] for row in rejected]).encode()), dict(run.job.checkpoint or {})
    counts = Counter(added=0, updated=0, unchanged=0)
    if saved.pop("reading", reading) == reading:
        counts.update(saved)
    for start in range(counts.total(), len(items), batch):
        counts.update(store(items[start : start + batch]))
        run.save(counts.total() / len(items), {**counts, "reading": reading})
    return {**counts, "removed": remove_others() if options.mode == "replace" else 0, **report}

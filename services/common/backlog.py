"""Jobs that work off whatever rows are out of date, however many more arrive meanwhile."""

from collections.abc import Callable, Sequence
from typing import Any

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import InstrumentedAttribute

from .job_runner import Run


def work_off(
    run: Run,
    number: InstrumentedAttribute[int],
    is_due: Callable[[], ColumnElement[bool]],
    treat: Callable[[Sequence[Any]], object],
    batch: int,
) -> int:
    """Hand the due rows of `number`'s table to `treat`, locked, until none is left. Returns their count.

    Whoever makes a row due calls `ensure_job` in the same transaction.
    """
    db, at = run.db, run.job.checkpoint or {"after": 0, "done": 0, "total": 0}
    while True:
        due = select(number.class_).where(is_due(), number > at["after"]).order_by(number).limit(batch)
        rows = db.scalars(
            due.with_for_update(skip_locked=True, key_share=True).execution_options(populate_existing=True)
        ).all()
        if rows:
            treat(rows)
            at = at | {"after": getattr(rows[-1], number.key), "done": at["done"] + len(rows)}
        if not rows or at["done"] > at["total"]:
            run.hold()
            if not (left := db.execute(select(func.count(number)).where(is_due())).scalar_one()):
                return int(at["done"])
            at = at | {"after": at["after"] if rows else 0, "total": at["done"] + left}
        run.save(min(at["done"] / at["total"], 0.99), at)
        run.give_way()

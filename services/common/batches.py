"""Cutting work into batches."""

from collections.abc import Callable, Iterable, Iterator


def by_size[Item](items: Iterable[Item], size: Callable[[Item], int], most: int) -> Iterator[list[Item]]:
    """Runs of items, each ending with the one that takes it past `most`."""
    run, total = [], 0
    for item in items:
        run.append(item)
        total += size(item)
        if total >= most:
            yield run
            run, total = [], 0
    if run:
        yield run

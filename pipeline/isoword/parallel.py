"""Threads for work that releases the GIL. Results never depend on their number."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import chain, islice
from typing import TypeVar

from isoword.errors import IsowordError

Item = TypeVar("Item")
Result = TypeVar("Result")

# A worker thread sees the default, so a nested `each` starts no further threads.
_workers: ContextVar[tuple[ThreadPoolExecutor, int] | None] = ContextVar("workers", default=None)


@contextmanager
def using_threads(count: int) -> Iterator[None]:
    if count < 1:
        raise IsowordError(f"threads must be at least 1, not {count}")
    with ThreadPoolExecutor(count) as pool:
        token = _workers.set((pool, count) if count > 1 else None)
        try:
            yield
        finally:
            _workers.reset(token)


def each(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`: in order, and with only a few results in memory at once."""
    workers, rest = _workers.get(), iter(items)
    first = list(islice(rest, 2))
    if workers is None or len(first) < 2:  # a lone item leaves the threads to an `each` inside it
        yield from map(function, chain(first, rest))
        return
    pool, threads = workers
    waiting: deque[Future[Result]] = deque()
    for item in chain(first, rest):
        waiting.append(pool.submit(function, item))
        if len(waiting) > 2 * threads:
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()

"""Makes a stream's items early. An error comes after the items that were made before it."""

import queue
import threading
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import chain
from typing import TypeVar

T = TypeVar("T")


def in_batches(items: Iterable[T], size: int) -> Generator[list[T], None, None]:
    batch: list[T] = []
    try:
        for item in items:
            batch.append(item)
            if len(batch) == size:
                yield batch
                batch = []
    except Exception:
        yield batch
        raise
    yield batch


def ahead(items: Iterable[T]) -> Generator[T, None, None]:
    """The same items, made a step early on another thread."""
    ready: queue.Queue[tuple[T] | BaseException | None] = queue.Queue(1)
    stop = threading.Event()

    def produce() -> None:
        try:
            for item in items:
                ready.put((item,))
                if stop.is_set():
                    return
            ready.put(None)
        except BaseException as error:
            ready.put(error)

    thread = threading.Thread(target=produce, daemon=True)
    thread.start()
    try:
        while (got := ready.get()) is not None:
            if isinstance(got, BaseException):
                raise got
            yield got[0]
    finally:
        stop.set()
        while not ready.empty():
            ready.get()
        thread.join()


@contextmanager
def early(items: Iterable[T], size: int, threaded: bool) -> Iterator[Iterator[T]]:
    """The same items, made `size` at a time, and on a thread of their own if `threaded`."""
    batches = in_batches(items, size)
    with closing(batches), closing(ahead(batches) if threaded else batches) as made:
        yield chain.from_iterable(made)

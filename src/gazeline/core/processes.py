"""Worker processes that do not outlive the program."""

import multiprocessing
import os
import threading
from typing import BinaryIO, Literal, cast


def private_stream(number: int, mode: Literal["rb", "wb"]) -> BinaryIO:
    """Standard input or output, out of every library's reach.

    On Windows, a DLL that inspects standard input as it loads would wait for a pending read.
    """
    own = os.dup(number)
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, number)
    os.close(nothing)
    return cast(BinaryIO, os.fdopen(own, mode))


def end_with_parent() -> None:
    """For a worker's start. A parent that is killed outright cannot end its workers itself."""

    def watch() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()

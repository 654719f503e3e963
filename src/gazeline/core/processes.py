"""Worker processes that do not outlive the program."""

import multiprocessing
import os
import threading


def end_with_parent() -> None:
    """For a worker's start. A parent that is killed outright cannot end its workers itself."""

    def watch() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()

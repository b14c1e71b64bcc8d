"""Work in a process of its own, which is stopped at a limit."""

import multiprocessing
import resource
from contextlib import suppress


def within_limits(work, seconds, most_bytes=None):
    """What ``work()`` gives, or None if it passes a limit. Any other failure raises ``ChildProcessError``."""
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def limited():
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
        if most_bytes is not None:
            resource.setrlimit(resource.RLIMIT_DATA, (most_bytes, most_bytes))
        with suppress(MemoryError):
            sender.send(work())

    process = multiprocessing.get_context("fork").Process(target=limited)
    process.start()
    sender.close()
    result = None
    with suppress(EOFError):
        result = receiver.recv()
    process.join()
    if process.exitcode > 0:
        raise ChildProcessError(f"exit status {process.exitcode}")
    return result

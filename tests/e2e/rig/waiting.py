"""Waiting on conditions rather than on the clock."""

import socket
import time


def wait_until(check, what="the condition", timeout=120, interval=0.25):
    """Calls `check` until it returns something true, and returns that."""
    deadline = time.monotonic() + timeout
    while not (value := check()):
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {timeout} s for {what}; the last value was {value!r}")
        time.sleep(interval)
    return value


def free_port():
    """A port that nothing listens on. The lab's own servers keep clear of this range too."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]

"""Keeps the controller manager running, as a kubelet or systemd does on a real control plane."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from k8slab import sandbox
from k8slab.api import Api
from k8slab.control_plane import MANAGER_LEASE

MANAGER = "controller-manager"
LOOK_SECONDS = 0.5


class Supervisor:
    def __init__(self) -> None:
        self.exits = 0  # Those that nobody asked for. It exits when it cannot renew its Lease.
        self._lock = threading.Lock()

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        done = threading.Event()
        with ThreadPoolExecutor(1) as thread:
            watch = thread.submit(self._watch, done)
            try:
                yield
            finally:
                done.set()
            watch.result()

    def crash_manager(self) -> None:
        """Returns at once, while the new process waits out the old one's Lease."""
        with self._lock:
            sandbox.restart(MANAGER)

    def _watch(self, done: threading.Event) -> None:
        while not done.wait(LOOK_SECONDS):
            with self._lock:
                if not sandbox.is_alive(MANAGER):
                    self.exits += 1
                    sandbox.restart(MANAGER)


def wait_for_leader() -> None:
    """Returns once a controller manager has renewed its Lease."""
    api = Api()
    before = api.get(*MANAGER_LEASE)
    sandbox.wait_for("leading controller manager", lambda: api.get(*MANAGER_LEASE) != before)

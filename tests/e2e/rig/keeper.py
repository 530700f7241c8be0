"""Keeps one cluster, and one raised fault, standing for as long as the coming tests want them."""

import contextlib
import os
from dataclasses import dataclass

import pytest

from k8slab import binaries, cluster, sandbox

from .lab import REUSE, require_own_lab

DEFAULT = {"node_grace": 14}


@dataclass(frozen=True, order=True)
class Need:
    """What a test asks of the lab. Tests sorted by it cause the fewest restarts."""

    starts_labs: bool
    unusual: bool
    shape: cluster.Shape
    fault: str
    ends_fault: bool

    @staticmethod
    def of(item):
        lab, fault = item.get_closest_marker("lab"), item.get_closest_marker("fault")
        if not (lab or fault or "lab" in item.fixturenames):
            return None
        shape = cluster.Shape(**{**DEFAULT, **(lab.kwargs if lab else {})})
        return Need(bool(item.get_closest_marker("starts_labs")), shape != cluster.Shape(**DEFAULT),
                    shape, fault.args[0] if fault else "", bool(fault and fault.kwargs.get("ends")))


class Keeper:
    def __init__(self, lab):
        self.lab = lab
        self.fault_namespace = None
        self._shape = None
        self._raised = None  # The Need of the last test that used the standing fault.
        self._mending = contextlib.ExitStack()

    def provide(self, need):
        if REUSE:
            assert sandbox.init_pid(), f"LAB_REUSE=1, but no lab runs in {sandbox.DIR}"
            if need.starts_labs or need.unusual or need.fault:
                require_own_lab()
        elif need.starts_labs:
            self._make_room(need.shape)
        else:
            self._provide_own(need)

    def close(self):
        if self._shape:
            self._shape = self._raised = None
            cluster.down()
            with contextlib.suppress(sandbox.LabError, OSError):  # There is nothing left to mend.
                self._mending.close()

    def _provide_own(self, need):
        raised, self._raised = self._raised, None
        shared = raised and (raised.shape, raised.fault) == (need.shape, need.fault)
        if not shared or raised.ends_fault or self.lab.spoiled:
            if self._is_usable(need):
                self._mending.close()
            if not self._is_usable(need):
                self._start(need.shape)
            if need.fault:
                self.fault_namespace = self._mending.enter_context(self.lab.fault(need.fault))
        self._raised = need if need.fault else None

    def _is_usable(self, need):
        return need.shape == self._shape and not self.lab.spoiled and sandbox.init_pid()

    def _make_room(self, shape):
        if missing := binaries.lacking(shape.version):
            give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
            give_up(f"the lab cannot run: this machine lacks {', '.join(missing)}")
        self.close()
        assert not sandbox.init_pid(), f"a lab already runs in {sandbox.DIR}; set LAB_REUSE=1"

    def _start(self, shape):
        self._make_room(shape)
        self._shape, self.lab.spoiled = shape, True
        cluster.up(shape)
        self.lab.spoiled = False

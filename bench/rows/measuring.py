"""Times commands, and prints the table."""

from __future__ import annotations

import json
import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("TRUESTATUS") or ROOT / "build" / "truestatus").absolute()
WORK = Path(os.environ.get("BENCH_DIR") or ROOT / "build-bench")

Words = Sequence[str | Path]


class Failed(Exception):
    """A run that went wrong, so that its figures mean nothing."""


def name_of(about: Mapping[str, str]) -> str:
    return f"{about['kind']}/{about.get('namespace', '')}/{about['name']}"


def require_same(found: set[str], wanted: set[str]) -> None:
    if found != wanted:
        raise Failed(f"missed {sorted(wanted - found)[:5]}, "
                     f"false alarms {sorted(found - wanted)[:5]}")


@dataclass
class Cost:
    cpu: float
    wall: float
    megabytes: float
    output: Path

    def __str__(self) -> str:
        scale, unit = (1000, "ms") if self.wall < 0.2 else (1, "s")
        return (f"{self.cpu * scale:.2f} {unit} CPU, {self.wall * scale:.2f} {unit} wall, "
                f"{self.megabytes:.0f} MB")

    def require_findings(self, wanted: set[str], kind: str = "") -> None:
        """The report must call just these wrong, of this kind or of any, and none suspect."""
        found = set()
        for finding in json.loads(self.output.read_text())["findings"]:
            about = finding["object"]
            if finding["verdict"] in ("wrong", "suspect") and kind in ("", about["kind"]):
                name = name_of(about)
                found.add(name if finding["verdict"] == "wrong" else f"{name} (suspect)")
        require_same(found, wanted)


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(command: Words, runs: int = 3, env: Mapping[str, str] | None = None,
            wrap: Callable[[list[str]], list[str]] = list) -> Cost:
    """The least that any of the runs took, since noise only ever adds."""
    output = WORK / "output"
    cpus, walls, kilobytes = [], [], 0
    for run in range(runs):
        # A child of Python starts with Python's peak memory as its own, so GNU time takes that
        # figure. It costs a millisecond, so it does so only once.
        meter = ["/usr/bin/time", "-qf", "%M"] if run == 0 else []
        argv = wrap([*meter, *map(str, command)])
        with output.open("w") as stdout, tempfile.TemporaryFile("w+") as stderr:
            cpu, wall = children_cpu(), time.perf_counter()
            code = subprocess.call(argv, stdout=stdout, stderr=stderr, env=env)
            cpus.append(children_cpu() - cpu)
            walls.append(time.perf_counter() - wall)
            stderr.seek(0)
            said = stderr.read().splitlines()
        if code > 1:
            raise Failed(f"{command[0]} exited {code}: {' '.join(said)}")
        if meter:
            kilobytes = int(said[-1])
    return Cost(min(cpus), min(walls), kilobytes * 1024 / 1e6, output)


class Table:
    def __init__(self) -> None:
        self.missed = 0

    def row(self, work: str, cost: Cost, *remarks: str) -> None:
        print(f"{work:<46}{cost!s:<42}{'; '.join(remarks)}".rstrip(), flush=True)

    def at_least(self, value: float, target: float, unit: str) -> str:
        return self._judged(f"{value:.1f}{unit} (target at least {target:g}", value >= target)

    def at_most(self, value: float, target: float, unit: str) -> str:
        return self._judged(f"{value:.2f}{unit} (target at most {target:g}", value <= target)

    def _judged(self, text: str, met: bool) -> str:
        self.missed += not met
        return text + (")" if met else ": MISSED)")

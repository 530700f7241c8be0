"""Can the proof fail? Breaks rules in a copy of the source, and expects each break to be caught."""

from __future__ import annotations

import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .agreement import compare
from .checker import Checker
from .detection import detect
from .recording import Recording

ROOT = Path(__file__).resolve().parents[1]


@dataclass(frozen=True)
class Breakage:
    about: str
    file: str
    right: str
    broken: str

    def applied_to(self, source: str) -> str:
        if source.count(self.right) != 1:
            raise ValueError(f"{self.file} no longer holds `{self.right}` once; update {__file__}")
        return source.replace(self.right, self.broken)


BREAKAGES = (
    Breakage("a ReplicaSet counts terminating pods", "src/kinds/replica_set.cpp",
             "recount.pods.push_back(share);",
             "if (share.in(status::kTerminating)) share.counters |= status::kTotal;"
             "recount.pods.push_back(share);"),
    Breakage("a budget rounds maxUnavailable down", "src/kinds/disruption_budget/status.cpp",
             "max_unavailable, status.expected, Rounding::kUp",
             "max_unavailable, status.expected, Rounding::kDown"),
    Breakage("a DaemonSet's numberAvailable is taken on trust",
             "src/kinds/daemon_set/rules.cpp",
             "said.available, actual.available", "said.available, said.available"),
)


def all_caught(sound: Checker, recordings: list[Recording], workspace: Path) -> bool:
    shutil.copytree(ROOT, workspace, dirs_exist_ok=True,
                    ignore=shutil.ignore_patterns(".git", "build", "build-*", "dist", "tests"))
    baseline = _failures(sound, recordings)
    caught = 0
    for breakage in BREAKAGES:
        path = workspace / breakage.file
        source = path.read_text()
        path.write_text(breakage.applied_to(source))
        subprocess.run([workspace / "dev", "build"], check=True, stdout=subprocess.DEVNULL)
        path.write_text(source)
        failures = _failures(Checker(workspace / "build" / "truestatus"), recordings)
        differences, misses = (len(now - before) for now, before in zip(failures, baseline))
        caught += differences + misses > 0
        print(f"  {breakage.about}: {differences} differences, {misses} faults missed", flush=True)
    print(f"breakage: {caught} of {len(BREAKAGES)} broken rules caught")
    return caught == len(BREAKAGES)


def _failures(checker: Checker, recordings: list[Recording]) -> tuple[set[str], set[str]]:
    return ({f"{recording.folder}/{finding.key}" for recording in recordings
             for finding in compare(checker, recording).differences},
            {f"{recording.folder}/{key}" for recording in recordings
             for key, _ in detect(checker, recording, live=False).missed})

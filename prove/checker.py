"""Runs the program under test, and reads its reports."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from k8slab import cluster, sandbox
from k8slab.api import Json

from .dumps import Dump, key_of


class NoReport(Exception):
    """The program could not run, or could judge nothing."""


@dataclass(frozen=True)
class Finding:
    raw: Json

    @property
    def key(self) -> str:
        return key_of(self.raw["object"]["kind"], self.raw["object"])

    @property
    def rule(self) -> str:
        return str(self.raw["rule"])

    @property
    def verdict(self) -> str:
        return str(self.raw["verdict"])

    def __str__(self) -> str:
        fields = "; ".join(f"{field['path']} is {field['reported']}, not {field['actual']}"
                           for field in self.raw.get("fields", []))
        return f"{self.key} [{self.rule}, {self.verdict}] {fields}"


@dataclass(frozen=True)
class Report:
    raw: Json

    @staticmethod
    def of(done: subprocess.CompletedProcess[str]) -> Report:
        if done.returncode not in (0, 1):
            raise NoReport(f"exit {done.returncode}: {done.stderr.strip()}")
        return Report(json.loads(done.stdout))

    def count(self, verdict: str) -> int:
        return int(self.raw["summary"][verdict])

    def findings(self, *verdicts: str) -> list[Finding]:
        return [Finding(raw) for raw in self.raw["findings"] if raw["verdict"] in verdicts]

    def oldest(self, verdict: str) -> float:
        """The greatest age of a finding with that verdict, in seconds."""
        now = datetime.fromisoformat(self.raw["now"])
        return max(((now - datetime.fromisoformat(finding.raw["since"])).total_seconds()
                    for finding in self.findings(verdict) if finding.raw.get("since")), default=0)

    def disagreements(self) -> list[Finding]:
        """However young or undated."""
        return self.findings("settling", "suspect", "wrong")


@dataclass(frozen=True)
class Checker:
    binary: Path

    def check_dump(self, dump: Dump) -> Report:
        with tempfile.TemporaryDirectory() as folder:
            dump.write_bundle(Path(folder))
            return self.check_file(folder, "--now", dump.now, "--grace", "1s")

    def check_file(self, path: Path | str, *flags: str) -> Report:
        argv = [str(self.binary), "check", "--from", str(path), "-o", "json", *flags]
        return Report.of(subprocess.run(argv, capture_output=True, text=True))

    def check_live(self, *args: str) -> Report:
        return Report.of(self.run_live("check", "-o", "json", *args))

    def run_live(self, *args: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(self.command(*args), env=lab_environment(), capture_output=True,
                              text=True, stdin=subprocess.DEVNULL, timeout=300)

    def command(self, *args: str) -> list[str]:
        return sandbox.inside([str(self.binary), *args])


def lab_environment() -> dict[str, str]:
    return {**os.environ, **cluster.environment()}

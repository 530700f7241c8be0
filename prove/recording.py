"""One run on the lab for agreement and detection, kept in a folder to be judged again."""

from __future__ import annotations

import json
import time
from dataclasses import dataclass
from pathlib import Path
from random import Random

from .cases import Case, draw_case
from .checker import Checker, Report
from .dumps import Dump
from .plant import plant_faults
from .world import open_world

LONGEST_ALLOWANCE_SECONDS = 370
LEASES_AGE_SECONDS = 32


@dataclass(frozen=True)
class Recording:
    folder: Path

    def dump(self, name: str) -> Dump:
        """`unnudged`, `settled` or `falsified`."""
        return Dump.load(self.folder / f"{name}.json.gz")

    def planted(self) -> dict[str, str]:
        return dict(json.loads((self.folder / "planted.json").read_text()))

    def live_report(self) -> Report:
        return Report(json.loads((self.folder / "live-report.json").read_text()))


def draw_cases(version: str, seed: int, count: int) -> dict[str, Case]:
    random, minor = Random(f"{seed}/{version}"), int(version.split(".")[1])
    return {f"case-{number}": draw_case(random, minor) for number in range(count)}


def record(checker: Checker, version: str, seed: int, cases: dict[str, Case],
           recording: Recording) -> None:
    folder = recording.folder
    folder.mkdir(parents=True, exist_ok=True)
    with open_world(version, seed) as world:
        outcome = world.play(cases, then_stop=True)
        outcome.unnudged.save(folder / "unnudged.json.gz")
        outcome.settled.save(folder / "settled.json.gz")
        print(f"{version}: {len(cases) - outcome.restless} of {len(cases)} cases settled")
        # Falsifying a status that is false already might make it true.
        homes = outcome.settled.cases_by_key()
        unsound = {homes[f.key] for f in checker.check_dump(outcome.settled).disagreements()}
        sound = outcome.settled.only(outcome.settled.namespaces() - unsound)
        began = time.monotonic()
        planted = plant_faults(world, sound, Random(seed))
        (folder / "planted.json").write_text(json.dumps(planted, indent=1))
        (folder / "live-report.json").write_text(json.dumps(_final_report(checker, planted).raw))
        # In a dump, a Lease is alive if it was written after one that still looks fresh.
        time.sleep(max(0, began + LEASES_AGE_SECONDS - time.monotonic()))
        falsified = Dump.take(world.api).only(outcome.settled.namespaces())
        falsified.save(folder / "falsified.json.gz")


def _final_report(checker: Checker, planted: dict[str, str]) -> Report:
    """Some controllers are allowed longer than the grace: the autoscaler, a Job in back-off."""
    deadline = time.monotonic() + LONGEST_ALLOWANCE_SECONDS
    while True:
        report = checker.check_live("-A", "--grace", "2s")
        early = any(finding.key in planted for finding in report.findings("settling"))
        if not early or time.monotonic() > deadline:
            return report
        time.sleep(3)

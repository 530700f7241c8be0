"""Does truestatus derive what the stock controllers wrote?"""

from __future__ import annotations

import json
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from .cases import Case, simpler
from .checker import Checker, Finding
from .discoveries import is_stock_fault
from .dumps import BEYOND_WORKLOADS, Dump
from .recording import Recording
from .world import open_world

MOST_SHRUNK = 5  # Kinds of difference, in one run.


@dataclass
class Agreement:
    objects: Counter[str] = field(default_factory=Counter)  # By kind.
    agreed: int = 0
    unknown: int = 0
    stock_faults: Counter[str] = field(default_factory=Counter)  # By rule, as is the next.
    mended_by_nudge: Counter[str] = field(default_factory=Counter)
    differences: list[Finding] = field(default_factory=list)

    def add(self, other: Agreement) -> None:
        for name, value in vars(other).items():
            setattr(self, name, getattr(self, name) + value)

    @property
    def passed(self) -> bool:
        # Judging nothing must not pass for agreement.
        return not self.differences and self.agreed > 0.9 * self.objects.total()

    def __str__(self) -> str:
        return "\n".join([
            f"agreement: {self.objects.total()} settled objects, {self.agreed} agree, "
            f"{self.unknown} unknown, {self.stock_faults.total()} known faults of Kubernetes, "
            f"{len(self.differences)} unexplained differences",
            f"  objects: {_listed(self.objects)}",
            f"  quotas, CronJobs, claims, volumes, attachments, APIServices and nodes: "
            f"{sum(self.objects[kind] for kind in BEYOND_WORKLOADS)}",
            f"  known faults: {_listed(self.stock_faults)}",
            f"  false until nudged: {_listed(self.mended_by_nudge)}"])


def compare(checker: Checker, recording: Recording) -> Agreement:
    settled = recording.dump("settled")
    report = checker.check_dump(settled)
    lasting = {finding.key for finding in report.disagreements()}
    earlier = checker.check_dump(recording.dump("unnudged")).disagreements()
    # A node with no Lease has its taints judged, but a report never counts it as ok.
    spare = {key for key, case in settled.cases_by_key().items()
             if case and key.startswith("Node/")}
    stock = [finding for finding in report.disagreements() if is_stock_fault(finding, settled)]
    return Agreement(
        objects=Counter(item["kind"] for item in settled.judged()),
        agreed=report.count("ok") + len(spare - lasting), unknown=report.count("unknown"),
        stock_faults=Counter({finding.key: finding.rule for finding in stock}.values()),
        mended_by_nudge=Counter(f.rule for f in earlier if f.key not in lasting),
        differences=[finding for finding in report.disagreements() if finding not in stock])


def one_of_each(differences: list[Finding]) -> list[Finding]:
    return list({_signature(finding): finding for finding in differences}.values())


def keep(finding: Finding, dump: Dump, version: str, folder: Path) -> Path:
    """Saves the finding's namespace as a case that can be moved to tests/cases."""
    namespace = dump.cases_by_key()[finding.key]
    case = folder / f"{finding.rule}-{namespace or 'nodes'}"
    case.mkdir(parents=True, exist_ok=True)
    small = dump.only([namespace])
    (case / "cluster.json").write_text(small.as_list(indent=1))
    (case / "expect.json").write_text(json.dumps({
        "about": f"The stock controllers settled on this. It once gave: {finding}",
        "kubernetes": version, "origin": "natural", "now": dump.now, "wrong": [],
        "at_least": {"ok": len(small.judged())}}, indent=1))
    return case


def shrink(checker: Checker, version: str, seed: int, cases: dict[str, Case],
           differences: list[Finding], dump: Dump) -> list[tuple[Finding, Dump]]:
    """Has the controllers play ever simpler cases, for as long as each difference stays."""
    homes = dump.cases_by_key()
    shrinking = {_signature(finding): cases[homes[finding.key]]
                 for finding in one_of_each(differences)[:MOST_SHRUNK] if homes[finding.key]}
    smallest: dict[str, tuple[Finding, Dump]] = {}
    while shrinking:
        candidates = [(signature, case) for signature, parent in shrinking.items()
                      for case in simpler(parent)]
        trials = {f"simpler-{number}": pair for number, pair in enumerate(candidates)}
        shrinking = {}
        if not trials:
            break
        with open_world(version, seed) as world:
            settled = world.play({name: case for name, (_, case) in trials.items()}).settled
        homes = settled.cases_by_key()
        found = {(homes[finding.key], _signature(finding)): finding
                 for finding in checker.check_dump(settled).disagreements()}
        for name, (signature, case) in trials.items():
            if signature not in shrinking and (name, signature) in found:
                shrinking[signature] = case
                smallest[signature] = found[name, signature], settled
    return list(smallest.values())


def _signature(finding: Finding) -> str:
    fields = finding.raw.get("fields") or [{"path": ""}]
    return f"{finding.rule} {fields[0]['path'].partition('[')[0]}"


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.most_common()) or "none"

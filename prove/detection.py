"""Is each falsified object found, and no other?"""

from __future__ import annotations

from dataclasses import dataclass, field

from .checker import Checker, Finding
from .falsify import WRONG, falsifiers
from .recording import Recording
from .spec_faults import SPEC_FAULTS


@dataclass
class Detection:
    planted: list[str] = field(default_factory=list)  # The field of each fault.
    missed: list[tuple[str, str]] = field(default_factory=list)  # The object, and its field.
    bystanders: list[Finding] = field(default_factory=list)

    def add(self, other: Detection) -> None:
        self.planted += other.planted
        self.missed += other.missed
        self.bystanders += other.bystanders

    @property
    def passed(self) -> bool:
        return bool(self.planted) and not self.missed and not self.bystanders

    def __str__(self) -> str:
        known = {*SPEC_FAULTS, *(falsifier.name for falsifier in falsifiers())}
        untried = sorted(known - set(self.planted))
        return "\n".join([
            f"detection: {len(self.planted) - len(self.missed)} of {len(self.planted)} planted "
            f"faults found, in {len(set(self.planted))} fields; "
            f"{len(self.bystanders)} other objects named",
            f"  fields with no fault: {'; '.join(untried) or 'none'}",
            *(f"  missed {key} ({name})" for key, name in self.missed),
            *(f"  also named {finding}" for finding in self.bystanders)])


def detect(checker: Checker, recording: Recording, live: bool) -> Detection:
    """A live check must give the fault's verdict. A dump cannot date every fault, so any counts."""
    planted, settled = recording.planted(), recording.dump("settled")
    if live:
        report = recording.live_report()
        verdicts = {name: fault.verdicts for name, fault in SPEC_FAULTS.items()}
        verdicts.update((falsifier.name, falsifier.verdicts) for falsifier in falsifiers())
        found = [finding for finding in report.disagreements()
                 if finding.verdict in verdicts.get(planted.get(finding.key, ""), WRONG)]
    else:
        report = checker.check_dump(recording.dump("falsified"))
        found = report.disagreements()
    found_keys = {finding.key for finding in found}
    # What disagreed before anything was planted is agreement's business.
    accounted = planted.keys() | {f.key for f in checker.check_dump(settled).disagreements()}
    in_play = settled.cases_by_key()
    return Detection(
        list(planted.values()), [pair for pair in planted.items() if pair[0] not in found_keys],
        [f for f in report.disagreements() if f.key not in accounted and f.key in in_play])

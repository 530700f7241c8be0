"""Sums up a test run. usage: tally.py FOLDER

FOLDER holds STEP.exit, with the exit code of each step, and the JUnit files STEP*.xml.
"""

import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree


def outcome(case: ElementTree.Element) -> str:
    tags = {child.tag for child in case}
    if tags & {"failure", "error"}:
        return "failed"
    return "skipped" if "skipped" in tags or case.get("status") == "notrun" else "passed"


def tally(step: Path) -> Counter[str]:
    counts = Counter(outcome(case) for report in step.parent.glob(f"{step.stem}*.xml")
                     for case in ElementTree.parse(report).iter("testcase"))
    if int(step.read_text()):
        counts["failed"] = counts["failed"] or 1  # A crash or a failed build leaves no report.
    return counts or Counter(passed=1)


def line(counts: Counter[str]) -> str:
    return ", ".join(f"{counts[word]} {word}" for word in ("passed", "failed", "skipped"))


def main() -> int:
    steps = {step.stem: tally(step) for step in sorted(Path(sys.argv[1]).glob("*.exit"))}
    print()
    for name, counts in steps.items():
        print(f"{name:>6}: {counts['failed']} of {counts.total()} failed")
    total = sum(steps.values(), Counter[str]())
    print(line(total))
    return int(total["failed"] > 0 or not steps)


if __name__ == "__main__":
    sys.exit(main())

"""Tests truestatus against the real controllers. See docs/proof.md."""

from __future__ import annotations

import argparse
import os
import sys
from pathlib import Path

from k8slab.sandbox import LabError

from . import agreement, breakage, silence
from .checker import Checker, NoReport
from .detection import Detection, detect
from .recording import Recording, draw_cases, record

VERSIONS = ("1.23.5", "1.25.3", "1.29.4", "1.32.2", "1.34.3")
PARTS = ("agreement", "detection", "breakage", "silence")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev prove", description=__doc__)
    parser.add_argument("--part", action="append", choices=PARTS, help="repeatable; default: all")
    parser.add_argument("--version", action="append",
                        help=f"repeatable; default: {', '.join(VERSIONS)}. Silence uses the last")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cases", type=int, default=430, help="for each version; default: 430")
    parser.add_argument("--minutes", type=float, default=30, help="of churn; default: 30")
    parser.add_argument("--out", type=Path, default=Path("build-proof"),
                        help="the folder for recordings and evidence; default: build-proof")
    parser.add_argument("--replay", action="store_true",
                        help="judge the recordings in --out again, with no lab")
    parser.add_argument("--no-shrink", action="store_true", help="keep differences as they are")
    args = parser.parse_args()
    args.part = args.part or [part for part in PARTS if not (args.replay and part == "silence")]
    args.version = args.version or VERSIONS
    args.out = args.out.resolve()
    return args


def agree(checker: Checker, version: str, args: argparse.Namespace) -> agreement.Agreement:
    recording = Recording(args.out / version)
    result = agreement.compare(checker, recording)
    examples = [(finding, recording.dump("settled"))
                for finding in agreement.one_of_each(result.differences)]
    if examples and not (args.replay or args.no_shrink):
        cases = draw_cases(version, args.seed, args.cases)
        examples += agreement.shrink(checker, version, args.seed, cases, result.differences,
                                     recording.dump("settled"))
    for finding, dump in examples:
        kept = agreement.keep(finding, dump, version, recording.folder / "differences")
        print(f"DIFFERENCE: {finding}\n    {kept}")
    return result


def prove_on_recordings(checker: Checker, args: argparse.Namespace) -> bool:
    agreed, detected = agreement.Agreement(), Detection()
    recordings = [Recording(args.out / version) for version in args.version]
    for version, recording in zip(args.version, recordings):
        if not args.replay:
            cases = draw_cases(version, args.seed, args.cases)
            record(checker, version, args.seed, cases, recording)
        if "agreement" in args.part:
            agreed.add(agree(checker, version, args))
        if "detection" in args.part:
            detected.add(detect(checker, recording, live=not args.replay))
    passed = True
    if "agreement" in args.part:
        print(agreed)
        passed &= agreed.passed
    if "detection" in args.part:
        print(detected)
        passed &= detected.passed
    if "breakage" in args.part:
        passed &= breakage.all_caught(checker, recordings, args.out / "broken")
    return passed


def main() -> int:
    args = parse_arguments()
    checker = Checker(Path(os.environ.get("TRUESTATUS") or "build/truestatus").resolve())
    try:
        passed = set(args.part) == {"silence"} or prove_on_recordings(checker, args)
        if "silence" in args.part:
            heard = silence.listen(checker, args.version[-1], args.seed, args.minutes * 60,
                                   args.out / "silence")
            print(heard)
            passed &= heard.passed
    except (LabError, NoReport, FileNotFoundError) as error:
        print(f"prove: {error}", file=sys.stderr)
        return 2
    print("proof passed" if passed else "proof FAILED")
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main())

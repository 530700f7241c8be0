"""Runs clang-tidy on each folder's C++ as one file, so that its headers are parsed once.

usage: tidy.py BUILD [FOLDER...]    BUILD is a configured unity build.
"""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FOLDERS = ("src", "tests", "fuzz", "bench", "packaging")


@dataclass
class Job:
    sources: list[Path]
    arguments: list[str]


def jobs(build: Path) -> list[Job]:
    found = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        unit = Path(entry["file"])
        included = re.findall(r'#include "(/.*\.cpp)"', unit.read_text()) or [unit]
        sources = [Path(source) for source in included if not Path(source).is_relative_to(build)]
        found.append(Job(sources, ["-p", str(build), str(unit)]))
    built = {source for job in found for source in job.sources}
    # These have builds of their own.
    apart = {path for folder in FOLDERS for path in (ROOT / folder).rglob("*.cpp")} - built
    flags = ["-std=c++20", f"-I{ROOT}", f"-I{ROOT}/src", f"-I{ROOT}/tests/unit"]
    return found + [Job([path], [str(path), "--", *flags]) for path in sorted(apart)]


def passes(job: Job) -> bool:
    command = ["clang-tidy", "--quiet", "--extra-arg=-w", *job.arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        print(done.stdout or done.stderr, flush=True)
    return done.returncode == 0


def main() -> int:
    wanted = [Path(folder).resolve() for folder in sys.argv[2:]] or [ROOT]
    chosen = [job for job in jobs(Path(sys.argv[1]).resolve())
              if any(source.is_relative_to(folder) for source in job.sources for folder in wanted)]
    if not chosen:
        print(f"tidy: there is no C++ in {' '.join(sys.argv[2:])}", file=sys.stderr)
        return 2
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return int(not all(list(pool.map(passes, chosen))))


if __name__ == "__main__":
    sys.exit(main())

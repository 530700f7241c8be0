"""Holds each folder of src/ to the layers that it declares, and the pure ones to no clock.

usage: layers.py [SRC]
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

PURE = ("model", "status", "verify")
CLOCK = re.compile(r"\b(\w*[cC]lock\w*::now|clock_gettime|gettimeofday|timespec_get|Now)\s*\("
                   r"|\btime\s*\(\s*(nullptr|NULL|0|&)")
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^/">]+)/')


def declared_uses(src: Path) -> dict[str, set[str]]:
    lists = {path.parent.name: path.read_text() for path in src.glob("*/CMakeLists.txt")}
    uses = {}
    for layer, text in lists.items():
        found = re.search(r"truestatus_layer\([^)]*?\bUSES\b(.*?)(\bLINKS\b|\))", text, re.DOTALL)
        named = set(found[1].split()) if found else set()
        uses[layer] = set(lists) if "${layers}" in named else named
    return uses


def reach(layer: str, uses: dict[str, set[str]]) -> set[str]:
    reached, frontier = set[str](), {layer}
    while frontier:
        reached |= frontier
        frontier = {used for name in frontier for used in uses.get(name, ())} - reached
    return reached


def faults(src: Path) -> Iterator[str]:
    uses = declared_uses(src)
    folders = {path.name for path in src.iterdir()} | {".."}
    for path in sorted([*src.rglob("*.h"), *src.rglob("*.cpp")]):
        layer = path.relative_to(src).parts[0]
        forbidden = folders - reach(layer, uses)
        for number, line in enumerate(path.read_text().splitlines(), start=1):
            if (include := INCLUDE.match(line)) and include[1] in forbidden:
                yield f"{path}:{number}: {layer} may not include {include[1]}; see its USES"
            if layer in PURE and CLOCK.search(line.partition("//")[0]):
                yield f"{path}:{number}: {layer} may not read a clock; take the time as an argument"


def main() -> int:
    found = list(faults(Path(sys.argv[1] if sys.argv[1:] else "src")))
    for fault in found:
        print(fault)
    return int(bool(found))


if __name__ == "__main__":
    sys.exit(main())

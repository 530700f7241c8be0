"""JSON and YAML in kubectl's own style."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


Render = Callable[[Any], str]


class Blank(str):
    """A place in a rendered pod for a value that differs among the pods of one workload."""


def to_json(value: Any, margin: str = " " * 8) -> str:
    if isinstance(value, Blank):
        return f"%({value})s"
    if not (isinstance(value, (dict, list)) and value):
        return json.dumps(value)
    inner = margin + "    "
    if isinstance(value, list):
        return "[\n" + ",\n".join(inner + to_json(each, inner) for each in value) + f"\n{margin}]"
    members = (f'{inner}"{key}": {to_json(value[key], inner)}' for key in sorted(value))
    return "{\n" + ",\n".join(members) + f"\n{margin}}}"


NOT_A_STRING = re.compile(r"|True|False|\d+|\d{4}-\d\d-\d\dT.*")  # Enough for our values.


def to_yaml(value: Any, margin: str = "  ") -> str:
    if isinstance(value, Blank):
        return f"%({value})s"
    if isinstance(value, str):
        return (
            f'"{value}"'
            if NOT_A_STRING.fullmatch(value)
            else f"'{value}'"
            if ": " in value or "*" in value
            else value
        )
    if not (isinstance(value, (dict, list)) and value):
        return json.dumps(value)
    if isinstance(value, list):
        return f"\n{margin}".join("- " + to_yaml(each, margin + "  ") for each in value)
    lines = []
    for key, each in sorted(value.items()):
        inner = margin + "  " if isinstance(each, dict) else margin
        gap = f"\n{inner}" if isinstance(each, (dict, list)) and each else " "
        lines.append(f"{key}:{gap}{to_yaml(each, inner)}")
    return f"\n{margin}".join(lines)


def to_compact_json(value: Any) -> str:
    if isinstance(value, Blank):
        return f"%({value})s"
    if isinstance(value, list):
        return "[" + ",".join(map(to_compact_json, value)) + "]"
    if isinstance(value, dict):
        return "{" + ",".join(f'"{key}":{to_compact_json(value[key])}' for key in value) + "}"
    return json.dumps(value)


@dataclass(frozen=True)
class Format:
    render: Render
    before: str
    between: str
    after: str


FORMATS = {
    "json": Format(
        to_json,
        '{\n    "apiVersion": "v1",\n    "items": [\n        ',
        ",\n        ",
        '\n    ],\n    "kind": "List",\n    "metadata": '
        '{\n        "resourceVersion": ""\n    }\n}\n',
    ),
    "yaml": Format(
        to_yaml,
        "apiVersion: v1\nitems:\n- ",
        "\n- ",
        '\nkind: List\nmetadata:\n  resourceVersion: ""\n',
    ),
    "jsonl": Format(to_compact_json, "", "\n", "\n"),
}

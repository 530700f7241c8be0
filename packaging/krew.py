"""The krew manifest."""

import hashlib
import textwrap
from pathlib import Path

from staging import DESCRIPTION, SUMMARY


def build(version: str, tarballs: dict[str, Path], url: str, dist: Path) -> Path:
    """`tarballs` has the archive of each platform, such as linux-amd64."""
    text = f"""\
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: truestatus
spec:
  version: v{version}
  homepage: {url}
  shortDescription: {SUMMARY}
  description: |
{textwrap.indent(DESCRIPTION, "    ")}
  platforms:
"""
    for platform, tarball in tarballs.items():
        system, architecture = platform.split("-")
        text += f"""\
  - selector:
      matchLabels:
        os: {system}
        arch: {architecture}
    uri: {url}/{tarball.name}
    sha256: "{hashlib.sha256(tarball.read_bytes()).hexdigest()}"
    files:
    - from: truestatus-{version}/*
      to: .
    bin: bin/truestatus
"""
    target = dist / "truestatus.yaml"
    target.write_text(text)
    return target

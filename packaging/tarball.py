"""The .tar.gz, which brings every library down to the loader, and its krew manifest."""

import hashlib
import textwrap
from pathlib import Path

from staging import (DESCRIPTION, HERE, SUMMARY, Program, copy, copy_converters, copy_licences,
                     install, output_of, write_tar)


def build(program: Program, scratch: Path, dist: Path) -> Path:
    name = f"truestatus-{program.version}"
    home = scratch / "tarball" / name
    install(program, home.parent, f"/{name}")
    bundle = home / "lib/truestatus"
    for library in program.libraries:
        copy(library, bundle / library.name)
    copy(program.loader, bundle / "truestatus-ld")
    copy_converters(program, bundle / "gconv")
    (home / "bin/truestatus").rename(bundle / "truestatus")
    output_of("g++", "-std=c++20", "-Os", "-static", "-s", "-Wl,--gc-sections",
              HERE / "launcher.cpp", "-o", home / "bin/truestatus")
    copy_licences(program.libraries, home / "share/doc/truestatus/licences")
    copy(HERE.parent / "LICENSE", home / "LICENSE")

    target = dist / f"{name}-linux-{program.architecture}.tar.gz"
    write_tar(home.parent, target, program.time)
    return target


def krew_manifest(program: Program, tarball: Path, url: str) -> Path:
    target = tarball.with_name("truestatus.yaml")
    target.write_text(f"""\
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: truestatus
spec:
  version: v{program.version}
  homepage: {url}
  shortDescription: {SUMMARY}
  description: |
{textwrap.indent(DESCRIPTION, "    ")}
  platforms:
  - selector:
      matchLabels:
        os: linux
        arch: {program.architecture}
    uri: {url}/{tarball.name}
    sha256: "{hashlib.sha256(tarball.read_bytes()).hexdigest()}"
    files:
    - from: truestatus-{program.version}/*
      to: .
    bin: bin/truestatus
""")
    return target

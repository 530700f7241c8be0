"""The .tar.gz for Linux, which brings every library down to the loader."""

from pathlib import Path

from staging import (HERE, Program, copy, copy_converters, copy_licences, install, output_of,
                     write_tar)


def build(program: Program, scratch: Path, dist: Path) -> Path:
    name = f"truestatus-{program.version}"
    home = scratch / "tarball" / name
    install(program, home.parent, f"/{name}")
    bundle = home / "lib/truestatus"
    target = program.target
    for library in program.libraries:
        copy(target.file(library), bundle / library.name)
    copy(target.file(program.loader), bundle / "truestatus-ld")
    copy_converters(program, bundle / "gconv")
    (home / "bin/truestatus").rename(bundle / "truestatus")
    output_of(target.tool_prefix + "g++", "-std=c++20", "-Os", "-static", "-s", "-Wl,--gc-sections",
              HERE / "launcher.cpp", "-o", home / "bin/truestatus")
    copy_licences(target, program.libraries, home / "share/doc/truestatus/licences")
    copy(HERE.parent / "LICENSE", home / "LICENSE")

    archive = dist / f"{name}-linux-{target.architecture}.tar.gz"
    write_tar(home.parent, archive, program.time)
    return archive

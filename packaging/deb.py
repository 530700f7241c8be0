"""The .deb, which uses Debian's own libraries."""

import textwrap
from pathlib import Path

from staging import (DESCRIPTION, SUMMARY, Program, compressed, copy_licences, dpkg_database,
                     install, output_of)

# dpkg-shlibdeps goes by functions, and cannot see that we set options of this release.
LIBCURL = "libcurl4 (>= 7.85.0)"


def build(program: Program, scratch: Path, dist: Path, maintainer: str) -> Path:
    root = scratch / "deb"
    install(program, root, "/usr")
    copy_licences(program.target, (), root / "usr/share/doc/truestatus/licences")
    manual = root / "usr/share/man/man1/truestatus.1"
    manual.with_suffix(".1.gz").write_bytes(compressed(manual.read_bytes()))
    manual.unlink()

    (root / "DEBIAN").mkdir()
    kibibytes = sum(path.lstat().st_size for path in root.rglob("*")) // 1024
    architecture = program.target.architecture
    fields = {
        "Package": "truestatus", "Version": program.version, "Architecture": architecture,
        "Maintainer": maintainer, "Installed-Size": kibibytes, "Section": "admin",
        "Priority": "optional", "Depends": _dependencies(program, scratch),
        "Description": SUMMARY + "\n" + textwrap.indent(DESCRIPTION, " "),
    }
    (root / "DEBIAN/control").write_text("".join(f"{k}: {v}\n" for k, v in fields.items()))
    target = dist / f"truestatus_{program.version}_{architecture}.deb"
    output_of("dpkg-deb", "--root-owner-group", "-Zgzip", "--build", root, target,
              env={"SOURCE_DATE_EPOCH": str(program.time)})
    return target


def _dependencies(program: Program, scratch: Path) -> str:
    # dpkg-shlibdeps wants to be in a source package.
    (scratch / "debian").mkdir()
    (scratch / "debian/control").touch()
    folders = sorted({program.target.file(library).parent for library in program.libraries})
    found = output_of("dpkg-shlibdeps", "-O", "--warnings=0", "-xlibcurl4",
                      dpkg_database(program.target.root), *(f"-l{folder}" for folder in folders),
                      scratch / "deb/usr/bin/truestatus", cwd=scratch,
                      env={"DEB_HOST_ARCH": program.target.architecture})
    return f"{found.strip().removeprefix('shlibs:Depends=')}, {LIBCURL}, tzdata"

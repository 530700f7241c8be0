"""The .tar.gz for macOS, from what packaging/cross built. Nothing here can run that program."""

import json
import re
import shutil
from pathlib import Path
from typing import Any

from staging import HERE, Program, copy, copy_licences_of, installed_in, output_of, write_tar


def build(native: Program, platform: str, built: Path, scratch: Path, dist: Path) -> Path:
    name = f"truestatus-{native.version}"
    home = scratch / "tarball" / name
    copy(built / "truestatus", home / "bin/truestatus")
    (home / "bin/kubectl-truestatus").symlink_to("truestatus")
    copy(HERE / "kubectl_complete-truestatus", home / "bin/kubectl_complete-truestatus")
    copy(HERE.parent / "deploy/k9s/truestatus.yaml", home / "share/truestatus/k9s/truestatus.yaml")
    copy(HERE.parent / "LICENSE", home / "LICENSE")

    root = built / "root"
    records = [json.loads(path.read_text()) for path in root.glob("conda-meta/*.json")]
    owners = {file: record for record in records for file in record["files"]}
    used = [owners["lib/libarchive.a"]]
    wanted = _needs(home / "bin/truestatus")
    while wanted:
        library = wanted.pop()
        if not (target := home / "lib/truestatus" / library).exists():
            used.append(owners[f"lib/{library}"])
            # Installing wrote this machine's paths into the copy in root/, and broke its signature.
            copy(Path(used[-1]["extracted_package_dir"], "lib", library), target)
            wanted |= _needs(target)
    _copy_licences(root, used, home / "share/doc/truestatus/licences")

    archive = dist / f"{name}-{platform}.tar.gz"
    write_tar(home.parent, archive, native.time)
    return archive


def _needs(binary: Path) -> set[str]:
    """The libraries that it loads, other than those of macOS."""
    return set(re.findall(r"(?m)^\s+@rpath/(\S+)",
                          output_of("llvm-objdump", "--macho", "--dylibs-used", binary)))


def _copy_licences(root: Path, used: list[dict[str, Any]], folder: Path) -> None:
    copy_licences_of(installed_in(root), root, folder)
    sources = (folder / "SOURCES").read_text() + (root / "licences/SOURCES").read_text()
    shutil.copytree(root / "licences", folder, dirs_exist_ok=True)
    for name, record in sorted({record["name"]: record for record in used}.items()):
        shutil.copytree(Path(record["extracted_package_dir"], "info/licenses"), folder / name)
        sources += f"{name}: conda-forge's {name}={record['version']}={record['build']}\n"
    (folder / "SOURCES").write_text(sources)

"""What all the packages are made from: the installed files, the libraries and their licences."""

import gzip
import os
import re
import shutil
import subprocess
import tarfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
SUMMARY = "Find and repair wrong Kubernetes statuses"
DESCRIPTION = """\
Derives each status from the facts one hop below it, names the first hop that
is wrong and whose fault that is, and can put it right without a restart.
It reads a live cluster or a dump, and writes only when told to."""

# These are compiled into the program, so the loader does not name them.
COMPILED_IN = ("libarchive-dev", "libboost1.81-dev", "libcli11-dev", "libexpected-dev",
               "libprotozero-dev", "nlohmann-json3-dev")


@dataclass(frozen=True)
class Program:
    path: Path
    version: str
    architecture: str  # Debian, Go and OCI agree on amd64 and arm64.
    loader: Path
    libraries: tuple[Path, ...]
    time: int  # Of every file in a package, so that the same program gives the same checksums.

    @staticmethod
    def at(path: Path) -> "Program":
        linked = output_of("ldd", path)
        return Program(path, output_of(path, "--version").split()[-1],
                       output_of("dpkg", "--print-architecture").strip(),
                       Path(re.findall(r"(?m)^\s*(/\S+) \(", linked)[0]),
                       tuple(Path(found) for found in re.findall(r"=> (/\S+)", linked)),
                       int(os.environ.get("SOURCE_DATE_EPOCH") or path.stat().st_mtime))


def output_of(*argv: str | Path, cwd: Path | None = None, env: dict[str, str] | None = None) -> str:
    return subprocess.run(argv, check=True, stdout=subprocess.PIPE, text=True, cwd=cwd,
                          env={**os.environ, **(env or {})}).stdout


def install(program: Program, root: Path, prefix: str) -> None:
    output_of("cmake", f"-DPROGRAM={program.path}", f"-DCMAKE_INSTALL_PREFIX={prefix}",
              "-P", HERE / "install.cmake", env={"DESTDIR": str(root)})
    output_of("strip", f"{root}{prefix}/bin/truestatus")


def copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)


def converters_folder(program: Program) -> Path:
    """Where the C library looks for iconv's modules."""
    return Path("/usr/lib") / program.loader.resolve().parent.name / "gconv"


def copy_converters(program: Program, folder: Path) -> None:
    """iconv loads these to read a dump in UTF-16 or UTF-32."""
    names = ("UTF-16", "UTF-32")
    for name in names:
        copy(converters_folder(program) / f"{name}.so", folder / f"{name}.so")
    (folder / "gconv-modules").write_text(
        "".join(f"module {name}// INTERNAL {name} 1\n" for name in names))


def copy_licences(libraries: tuple[Path, ...], folder: Path) -> None:
    """Also lists the Debian source package of each, from which its source code can be had."""
    patterns = [f"*/{library.parent.name}/{library.name}" for library in libraries]
    owners = output_of("dpkg-query", "--search", *patterns).splitlines() if patterns else []
    packages = sorted({line.split(":")[0] for line in owners} | set(COMPILED_IN))
    for package in packages:
        copy(Path("/usr/share/doc", package, "copyright"), folder / f"{package}.copyright")
    shutil.copytree("/usr/share/common-licenses", folder / "common-licenses")
    sources = output_of("dpkg-query", "--show", "--showformat",
                        "${Package}: apt-get source ${source:Package}=${source:Version}\n",
                        *packages)
    (folder / "SOURCES").write_text(sources)


def write_tar(root: Path, target: Path, time: int) -> None:
    """Archives what is in `root`, as root's. A name that ends in .gz gets compressed."""
    def anonymous(entry: tarfile.TarInfo) -> tarfile.TarInfo:
        entry.uid, entry.gid, entry.uname, entry.gname, entry.mtime = 0, 0, "root", "root", time
        return entry

    plain = target.with_suffix("") if target.suffix == ".gz" else target
    with tarfile.open(plain, "w") as archive:
        for entry in sorted(root.iterdir()):
            archive.add(entry, entry.name, filter=anonymous)
    if plain != target:
        target.write_bytes(compressed(plain.read_bytes()))
        plain.unlink()


def compressed(data: bytes) -> bytes:
    return gzip.compress(data, compresslevel=6, mtime=0)

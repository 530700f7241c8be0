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
class Target:
    """A Linux that a program was built for."""
    architecture: str  # Debian, Go and OCI agree on amd64 and arm64.
    root: Path = Path("/")  # Where its Debian packages are unpacked.
    tool_prefix: str = ""
    emulator: tuple[str, ...] = ()

    @staticmethod
    def native() -> "Target":
        return Target(output_of("dpkg", "--print-architecture").strip())

    @staticmethod
    def arm64(root: Path) -> "Target":
        return Target("arm64", root, "aarch64-linux-gnu-", ("qemu-aarch64", "-L", str(root)))

    def file(self, path: Path) -> Path:
        """Where this machine has what is at `path` there."""
        return self.root / path.relative_to("/")


@dataclass(frozen=True)
class Program:
    path: Path
    version: str
    target: Target
    loader: Path
    libraries: tuple[Path, ...]
    time: int  # Of every file in a package, so that the same program gives the same checksums.

    @staticmethod
    def at(path: Path, target: Target) -> "Program":
        headers = output_of("readelf", "--program-headers", path, env={"LC_ALL": "C"})
        loader = Path(re.findall(r"interpreter: (/\S+)]", headers)[0])
        linked = output_of(*target.emulator, target.file(loader), "--list", path)
        libraries = [Path(found) for found in re.findall(r"(?m)^\s*[^/\s]+ => (/\S+)", linked)]
        return Program(path, output_of(*target.emulator, path, "--version").split()[-1], target,
                       loader, tuple(libraries),
                       int(os.environ.get("SOURCE_DATE_EPOCH") or path.stat().st_mtime))


def output_of(*argv: str | Path, cwd: Path | None = None, env: dict[str, str] | None = None) -> str:
    return subprocess.run(argv, check=True, stdout=subprocess.PIPE, text=True, cwd=cwd,
                          env={**os.environ, **(env or {})}).stdout


def install(program: Program, root: Path, prefix: str) -> None:
    output_of("cmake", f"-DPROGRAM={program.path}", f"-DCMAKE_INSTALL_PREFIX={prefix}",
              f"-DEMULATOR={';'.join(program.target.emulator)}", "-P", HERE / "install.cmake",
              env={"DESTDIR": str(root)})
    output_of(program.target.tool_prefix + "strip", f"{root}{prefix}/bin/truestatus")


def copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)


def converters_folder(program: Program) -> Path:
    """Where the C library looks for iconv's modules."""
    return Path("/usr/lib") / program.target.file(program.loader).resolve().parent.name / "gconv"


def copy_converters(program: Program, folder: Path) -> None:
    """iconv loads these to read a dump in UTF-16 or UTF-32."""
    names = ("UTF-16", "UTF-32")
    for name in names:
        copy(program.target.file(converters_folder(program) / f"{name}.so"), folder / f"{name}.so")
    (folder / "gconv-modules").write_text(
        "".join(f"module {name}// INTERNAL {name} 1\n" for name in names))


def dpkg_database(root: Path) -> str:
    return f"--admindir={root / 'var/lib/dpkg'}"


def installed_in(root: Path) -> list[str]:
    return output_of("dpkg-query", dpkg_database(root), "--show", "-f", "${Package} ").split()


def copy_licences(target: Target, libraries: tuple[Path, ...], folder: Path) -> None:
    search = ["dpkg-query", dpkg_database(target.root), "--search"]
    patterns = [f"*/{library.parent.name}/{library.name}" for library in libraries]
    owners = output_of(*search, *patterns).splitlines() if patterns else []
    packages = {line.split(":")[0] for line in owners} | set(COMPILED_IN)
    copy_licences_of(sorted(packages), target.root, folder)


def copy_licences_of(packages: list[str], root: Path, folder: Path) -> None:
    """Also lists the Debian source package of each, from which its source code can be had."""
    for package in packages:
        copy(root / "usr/share/doc" / package / "copyright", folder / f"{package}.copyright")
    shutil.copytree("/usr/share/common-licenses", folder / "common-licenses")
    sources = output_of("dpkg-query", dpkg_database(root), "--show", "--showformat",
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

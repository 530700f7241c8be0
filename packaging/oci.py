"""The image, as an OCI archive: the program and its libraries, with no shell."""

import hashlib
import json
import shutil
from pathlib import Path

from staging import (HERE, SUMMARY, Program, compressed, converters_folder, copy, copy_converters,
                     copy_licences, output_of, write_tar)

MEDIA = "application/vnd.oci.image"
ZONES = Path("/usr/share/zoneinfo")
Descriptor = dict[str, object]


def build(programs: list[Program], scratch: Path, dist: Path) -> Path:
    """One image, with a variant for the architecture of each program."""
    version = programs[0].version
    name = f"localhost/truestatus:{version}"
    layout = scratch / "oci"
    (layout / "blobs/sha256").mkdir(parents=True)

    def add_blob(kind: str, data: bytes) -> Descriptor:
        (layout / "blobs" / _digest(data).replace(":", "/")).write_bytes(data)
        return {"mediaType": f"{MEDIA}.{kind}", "digest": _digest(data), "size": len(data)}

    def add_document(kind: str, **fields: object) -> Descriptor:
        document = {"schemaVersion": 2, "mediaType": f"{MEDIA}.{kind}", **fields}
        return add_blob(kind, json.dumps(document).encode())

    manifests: list[Descriptor] = []
    for_docker = []
    for program in programs:
        files = _root_file_system(program, scratch)
        layer = add_blob("layer.v1.tar+gzip", compressed(files))
        config = add_blob("config.v1+json", _configuration(program, _digest(files)))
        manifests.append({**add_document("manifest.v1+json", config=config, layers=[layer]),
                          "platform": {"os": "linux", "architecture": program.target.architecture}})
        for_docker.append({"Config": _path(config), "RepoTags": [name], "Layers": [_path(layer)]})
    image = add_document("index.v1+json", manifests=manifests) if programs[1:] else manifests[0]
    image["annotations"] = {"io.containerd.image.name": name,
                            "org.opencontainers.image.ref.name": version}
    (layout / "index.json").write_text(json.dumps({"schemaVersion": 2, "manifests": [image]}))
    (layout / "oci-layout").write_text(json.dumps({"imageLayoutVersion": "1.0.0"}))
    # `docker load` reads this in place of the index, and it can give a name to only one variant.
    (layout / "manifest.json").write_text(json.dumps(for_docker[:1]))

    architectures = "-".join(program.target.architecture for program in programs)
    archive = dist / f"truestatus-{version}-linux-{architectures}.oci.tar"
    write_tar(layout, archive, programs[0].time)
    return archive


def _root_file_system(program: Program, scratch: Path) -> bytes:
    target = program.target
    root = scratch / f"image-{target.architecture}"
    for library in (program.loader, *program.libraries):
        copy(target.file(library), root / library.relative_to("/"))
    copy_converters(program, root / converters_folder(program).relative_to("/"))
    _copy_time_zones(root)
    copy(program.path, root / "usr/bin/truestatus")
    output_of(target.tool_prefix + "strip", root / "usr/bin/truestatus")
    copy(HERE.parent / "LICENSE", root / "usr/share/doc/truestatus/copyright")
    copy_licences(target, program.libraries, root / "usr/share/doc/truestatus/licences")
    write_tar(root, scratch / "layer.tar", program.time)
    return (scratch / "layer.tar").read_bytes()


def _copy_time_zones(root: Path) -> None:
    """A CronJob may name any of them."""
    shutil.copytree(ZONES, root / ZONES.relative_to("/"), symlinks=True,
                    ignore=shutil.ignore_patterns("posix", "right", "localtime"))
    copy(Path("/usr/share/doc/tzdata/copyright"), root / "usr/share/doc/tzdata/copyright")


def _configuration(program: Program, layer_digest: str) -> bytes:
    labels = {"title": "truestatus", "description": SUMMARY, "version": program.version}
    return json.dumps({
        "architecture": program.target.architecture, "os": "linux",
        "config": {"User": "65532:65532", "Entrypoint": ["/usr/bin/truestatus"], "Cmd": ["--help"],
                   "Env": ["PATH=/usr/bin"],
                   "Labels": {f"org.opencontainers.image.{k}": v for k, v in labels.items()}},
        "rootfs": {"type": "layers", "diff_ids": [layer_digest]},
    }).encode()


def _digest(data: bytes) -> str:
    return "sha256:" + hashlib.sha256(data).hexdigest()


def _path(blob: Descriptor) -> str:
    return "blobs/" + str(blob["digest"]).replace(":", "/")

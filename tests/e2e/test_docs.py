"""The commands that the documentation shows must work.

Each is parsed. Those that need only files of the repository are run, and those that only read a
cluster are run in the lab. Output that is shown must be real, and links must lead somewhere.
"""

import contextlib
import itertools
import re
import shlex
import shutil
from dataclasses import dataclass

import pytest

from rig import BINARY, ROOT, Namespace

BLOCK = re.compile(r"^ *```(sh|bash|shell|console|text)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md"))]
SHIPPED = ("examples/", "tests/")
READING = ("check", "explain", "caches", "capture", "rollout", "repair")
# What the lab cannot give: another cluster, the reader's own files, other programs, a placeholder.
NOT_IN_LAB = re.compile(r"--(apply|server|kubeconfig|token|as|cluster|user|filename)\b| -[sfk] |"
                        r"[$…]|\b[A-Z]{4,}\b|(^|[|;&] *)(?!(kubectl|truestatus|jq) )[^ |&]")
KINDS = {"deploy": "Deployment", "deployment": "Deployment", "ds": "DaemonSet", "job": "Job",
         "daemonset": "DaemonSet", "sts": "StatefulSet", "statefulset": "StatefulSet", "pod": "Pod",
         "rs": "ReplicaSet", "svc": "Deployment", "service": "Deployment"}


@dataclass(frozen=True)
class Command:
    line: str

    @property
    def invocations(self):
        """The arguments that each truestatus in the line gets."""
        words = shlex.shlex(self.line, posix=True, punctuation_chars=True)
        words.whitespace_split = True
        parts = itertools.groupby(words, key=lambda word: set(word) <= set(words.punctuation_chars))
        commands = [[word for word in part if word != "sudo"] for _, part in parts]
        return [command[1:] for command in commands if command[:1] == ["truestatus"]]

    @property
    def inputs(self):
        return [path for path in re.findall(r"--from[ =](\S+)", self.line) if path != "-"]

    def has_verb(self, *verbs):
        return all(set(arguments) & set(verbs) for arguments in self.invocations)

    @property
    def needs_only_files(self):
        shipped = self.inputs and all(path.startswith(SHIPPED) for path in self.inputs)
        return (shipped or self.has_verb("rules")) and not NOT_IN_LAB.search(self.line)

    @property
    def only_reads_a_cluster(self):
        return self.has_verb(*READING) and not self.inputs and not NOT_IN_LAB.search(self.line)


def shown_commands():
    for page in PAGES:
        for language, block in BLOCK.findall(page.read_text()):
            for line in block.replace("\\\n", " ").splitlines():
                if language not in ("console", "text") or line.lstrip().startswith("$ "):
                    line = re.sub(r"^ *(\$ )?| +# .*", "", line)
                    line = re.sub(r"(build/|kubectl[ -])truestatus ", "truestatus ", line)
                    yield Command(re.sub(r" --context[ =]\S+", "", line))


COMMANDS = [command for command in dict.fromkeys(shown_commands())
            if "truestatus " in command.line and command.invocations]


def each(commands):
    return pytest.mark.parametrize("command", commands, ids=[command.line for command in commands])


def run_shown(runner, command, folder):
    for name in SHIPPED:
        (folder / name).symlink_to(ROOT / name)
    (folder / "truestatus").symlink_to(BINARY)
    path = f"{folder}:{runner.environment()['PATH']}"
    result = runner.run(shutil.which("bash"), "-o", "pipefail", "-c", command.line, cwd=folder,
                        env={"PATH": path})
    assert result.returncode in (0, 1, 3) and "error:" not in result.stderr, result
    return result


def test_the_docs_show_commands_of_each_sort():
    assert any(command.needs_only_files for command in COMMANDS)
    assert any(command.only_reads_a_cluster for command in COMMANDS)


@each(COMMANDS)
def test_its_verb_and_flags_exist(truestatus, command):
    for arguments in command.invocations:
        if not {"--help", "--version", "help", "version"} & set(arguments):
            # Only the first unknown flag is reported, and then nothing is run.
            assert "has no flag --last-flag" in truestatus(*arguments, "--last-flag").stderr


@each([command for command in COMMANDS if command.needs_only_files])
def test_it_runs_on_the_shipped_files(binary, host, command, tmp_path):
    run_shown(host, command, tmp_path)


def transcripts():
    for page in PAGES:
        for language, block in BLOCK.findall(page.read_text()):
            if language == "console":
                for part in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
                    line, _, output = part.partition("\n")
                    if Command(line).needs_only_files:
                        yield pytest.param(Command(line), output.rstrip(), id=line)


@pytest.mark.parametrize("command, shown", list(transcripts()))
def test_it_prints_what_is_shown(binary, host, command, shown, tmp_path):
    """A last line of "…" stands for the rest."""
    printed = run_shown(host, command, tmp_path).stdout.rstrip()
    assert (printed[:len(shown) - 1] + "…" if shown.endswith("\n…") else printed) == shown


def prose_of(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors_of(page):
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-")
            for title in re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)}


def test_every_link_leads_somewhere():
    links = [(page, page.parent / (path or page.name), anchor) for page in PAGES
             for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose_of(page))]
    assert [(page.name, target.name, anchor) for page, target, anchor in links
            if not target.exists() or anchor and anchor not in anchors_of(target)] == []
    assert set(ROOT.glob("docs/**/*.md")) <= {target.resolve() for _, target, _ in links}


def test_every_page_that_the_source_names_exists():
    files = [file for folder in ("src", "deploy", "lab", "packaging", "prove", "bench")
             for file in (ROOT / folder).rglob("*") if file.is_file() and file.suffix != ".pyc"]
    assert [(file.name, page) for file in files
            for page in re.findall(r"docs/[\w/-]+\.md", file.read_text(errors="replace"))
            if not (ROOT / page).exists()] == []


@pytest.fixture(scope="module")
def named_objects(lab):
    """Creates whatever the commands name, in a namespace of ours for each that they name."""
    lab.wait_until_quiet()
    with contextlib.ExitStack() as stack:
        spaces = {}
        for command in filter(lambda command: command.only_reads_a_cluster, COMMANDS):
            shown = namespace_in(command.line)
            if shown not in spaces:
                spaces[shown] = stack.enter_context(lab.namespace("docs"))
                spaces[shown].workload("Deployment", "web", replicas=1)
            create_named(spaces[shown], command.line)
        yield spaces


def namespace_in(line):
    return next(iter(re.findall(r"(?:-n|--namespace)[ =](\S+)", line)), "default")


def create_named(space: Namespace, line):
    for spelling, name in re.findall(rf"\b({'|'.join(KINDS)})[/ ](\w[\w-]*)", line):
        if not space.find(KINDS[spelling], name):
            space.workload(KINDS[spelling], name)


@each([command for command in COMMANDS if command.only_reads_a_cluster])
def test_it_runs_in_the_lab(binary, lab, named_objects, command, tmp_path):
    space = named_objects[namespace_in(command.line)]
    line = re.sub(r" (-n|--namespace)[ =]\S+", f" -n {space.name}", command.line)
    if not re.search(r" (-n|-A|--all-namespaces)\b| caches", line):
        line = re.sub(r"\b(truestatus|kubectl) ", rf"\1 -n {space.name} ", line)
    run_shown(lab, Command(line), tmp_path)

"""Measures the commands on a workspace of three published crates, against its `cargo test`."""

import os
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from crates import commit, main, release, repository, run

CRATES = [("gimli", "0.31.1"), ("object", "0.36.7"), ("addr2line", "0.24.2")]

# Each round gives this line a new form, with new mutants and the same meaning.
FILE = "gimli/src/leb128.rs"
LINE = "            shift += 7;"
ROUNDS = int(os.environ.get("ROUNDS", "3"))

COMMANDS = [
    ["mutants", "--in-diff", "HEAD"],
    ["diff"],
    ["check", "--level", "quick"],
]


@dataclass
class Cost:
    seconds: float
    cpu: float
    megabytes: float
    verdict: str


def cost(folder: Path, *command: str | Path) -> Cost:
    """Its memory is that of the largest process."""
    with tempfile.TemporaryFile("w+") as output:
        began = time.monotonic()
        child = subprocess.Popen(command, cwd=folder, stdout=output, stderr=subprocess.STDOUT)
        _, status, usage = os.wait4(child.pid, 0)
        seconds, child.returncode = time.monotonic() - began, os.waitstatus_to_exitcode(status)
        output.seek(0)
        printed = output.read()
    if child.returncode not in (0, 3, 4):
        raise SystemExit(f"{command} failed:\n{printed[-4000:]}")
    verdict = {0: "passes", 3: "UNKNOWN", 4: "GO WITH CHANGES"}[child.returncode]
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000, verdict)


def disk(folder: Path) -> int:
    return int(run(folder, "du", "-sm", "target").split()[0]) if (folder / "target").exists() else 0


def assemble(scratch: Path) -> Path:
    folder = repository(scratch, "workspace")
    for name, version in CRATES:
        (folder / name).mkdir()
        release(name, version, folder / name)
    # They serve only tests that the release leaves out.
    unused = folder / "addr2line/Cargo.toml"
    unused.write_text(re.sub(r"\[dev-dependencies\..*\n(.+\n)*", "", unused.read_text()))
    # These read files that the release leaves out.
    (folder / "object/tests/read/mod.rs").write_text("")
    names = [name for name, _ in CRATES]
    patches = "".join(f'{name}.path = "{name}"\n' for name in names)
    manifest = f'[workspace]\nresolver = "2"\nmembers = {names}\n[patch.crates-io]\n{patches}'
    (folder / "Cargo.toml").write_text(manifest)
    (folder / ".gitignore").write_text("target\n")
    run(folder, "cargo", "generate-lockfile")
    commit(folder)
    return folder


def workspace(cli: Path, scratch: Path) -> None:
    # Cargo's defaults, as a user has them.
    for name in ("CARGO_INCREMENTAL", "CARGO_PROFILE_DEV_DEBUG", "CARGO_TARGET_DIR"):
        os.environ.pop(name, None)
    folder = assemble(scratch)
    lines = sum(len(it.read_text().splitlines()) for it in folder.glob("*/src/**/*.rs"))
    approval = cost(folder, cli, "approve", "--yes")
    print(f"{lines:,} lines; `approve` takes {approval.seconds:.0f} s ({approval.cpu:.0f} of CPU)")
    commit(folder)
    shutil.rmtree(folder / "target")

    text, edits = (folder / FILE).read_text(), 0
    print("| Command | First run, s | MB | Disk, MB | After an edit, s | CPU s | Ratio | Verdict |")
    print("|---|---|---|---|---|---|---|---|")
    peer = None
    for command in [["cargo", "test"], *([str(cli), *it] for it in COMMANDS)]:
        costs, before = [], disk(folder)
        for _ in range(1 + ROUNDS):
            edits += 1
            edited = f"{LINE[:-2]}{7 + edits} - {edits};"
            (folder / FILE).write_text(text.replace(LINE, edited, 1))
            costs.append(cost(folder, *command))
        first, *later = costs
        seconds = statistics.median(it.seconds for it in later)
        cpu = statistics.median(it.cpu for it in later)
        peer = peer or (seconds, cpu)
        cells = [
            " ".join([Path(command[0]).name, *command[1:]]),
            f"{first.seconds:.0f} ({first.cpu:.0f} of CPU)",
            f"{max(it.megabytes for it in costs):.0f}",
            disk(folder) - before,
            f"{seconds:.1f}",
            f"{cpu:.1f}",
            f"{seconds / peer[0]:.2f} ({cpu / peer[1]:.2f} in CPU)",
            later[-1].verdict,
        ]
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)


if __name__ == "__main__":
    main(__doc__, {"workspace": workspace})

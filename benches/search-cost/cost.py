"""Times passing suites in debug, here and at the last commit before the search.

Then it times a small suite in a package with more and more source to learn from.
"""

import json
import os
import re
import resource
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
REPOSITORY = HERE.parent.parent
TARGET = REPOSITORY / "target/search-cost"
BEFORE = "b7fee7a"

# The least counts, since noise only ever adds time.
ROUNDS = 3


def build(folder: Path, repository: Path) -> Path:
    (folder / "src").mkdir(parents=True)
    shutil.copy(HERE / "suites.rs", folder / "src/lib.rs")
    shutil.copy(REPOSITORY / "Cargo.lock", folder)
    lines = [
        f'[package]\nname = "{folder.name}"\nedition = "2024"\n[dependencies]',
        f"oracle-core.path = {json.dumps(str(repository / 'oracle-core'))}",
        f"match3.path = {json.dumps(str(repository / 'examples/match3'))}",
        'strsim = "=0.11.1"',
    ]
    (folder / "Cargo.toml").write_text("\n".join(lines) + "\n")
    command = ["cargo", "test", "--lib", "--no-run", "--quiet", f"--target-dir={TARGET}"]
    printed = subprocess.check_output([*command, "--message-format=json"], cwd=folder, text=True)
    return Path(re.findall(r'"executable":"([^"]+)"', printed)[-1])


def seconds(program: Path, test: str) -> tuple[float, float]:
    """Of CPU, and by the clock."""

    def so_far() -> tuple[float, float]:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime, time.monotonic()

    times = []
    for _ in range(ROUNDS):
        began = so_far()
        printed = subprocess.check_output([program, "--exact", test], text=True)
        assert "1 passed" in printed, printed
        ended = so_far()
        times.append((ended[0] - began[0], ended[1] - began[1]))
    return min(cpu for cpu, _ in times), min(clock for _, clock in times)


def add_source(folder: Path, copies: int) -> int:
    """Copies of oracle-core's source, each with other strings. Gives their size."""
    files = sorted((REPOSITORY / "oracle-core/src").rglob("*.rs"))
    size = 0
    for copy in range(copies):
        for number, file in enumerate(files):
            text = re.sub(r'([( \[]")', rf"\g<1>{copy}", file.read_text())
            size += (folder / f"src/unused_{copy}_{number}.rs").write_text(text)
    return size


def main() -> None:
    old = TARGET / BEFORE
    if not old.exists():
        old.mkdir(parents=True)
        archive = subprocess.check_output(["git", "archive", BEFORE], cwd=REPOSITORY)
        subprocess.run(["tar", "-x"], input=archive, cwd=old, check=True)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "now"
        before, now = build(folder.with_name("before"), old), build(folder, REPOSITORY)
        os.chdir(folder)
        for suite in ["match3", "distance", "map"]:
            was, has_become = (seconds(program, f"{suite}_oracle") for program in [before, now])
            figures = [f"{a:.2f} to {b:.2f} s ({b / a:.2f})" for a, b in zip(was, has_become)]
            print(f"{suite}: CPU {figures[0]}, clock {figures[1]}", flush=True)
        for copies in [0, 1, 10]:
            size = add_source(folder, copies) / 1e6
            one, ten = (seconds(now, test)[0] for test in ["reads_once", "reads_for_ten"])
            print(f"{size:.1f} MB more source: CPU {one:.3f} s for a suite, {ten:.3f} s for ten")


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Follows the docs of an earlier commit, with the `cargo-oracle` on PATH.

    .ci/old_docs.py COMMIT DEPENDENCY [PAGE…]

DEPENDENCY is the value for oracle-core in a manifest. Each line that a page shows must still be
printed, in that order, and each test that it does not run must pass.
"""

from __future__ import annotations

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

# Lines that are worded differently now: how each began, and what must be printed in its place.
REWORDED = {
    "GO: nothing found, and the verifier": "GO: nothing found, and the tests…",
    "NO-GO: 2 unapproved changes to the verifier": "NO-GO: 2 unapproved changes to the tests…",
    "  checked  1 suite on 20,000 cases,": "  checked  1 suite on 20,000 cases and the ordinary…",
    "  help     make valid inputs directly": "  help     …or make them directly, …",
    # `diff` gives the call as Rust, and shrinks it in another way.
    "  input    items    = ": "  code     assert_eq!(demo::pages(…",
    "           per_page = ": "",
    "  old      16843009": "  old      …",
    # The suite now finds this page's bug before the fuzzer starts.
    "  fuzzed   ": "",
    "  corpus   ": "",
}


def git(*arguments: str) -> str:
    return subprocess.check_output(["git", *arguments], cwd=Path(__file__).parent.parent, text=True)


def run(command: str, folder: Path) -> tuple[int, str]:
    variables = dict(os.environ, RUST_BACKTRACE="0")
    if "cargo fuzz" in command and "CARGO_TARGET_DIR" in variables:
        # Where `cargo oracle fuzz` has built the same.
        variables["CARGO_TARGET_DIR"] += "/oracle/fuzz"
    line = ["sh", "-c", f"exec 2>&1; {command}"]
    done = subprocess.run(line, cwd=folder, env=variables, text=True, stdout=subprocess.PIPE)
    return done.returncode, done.stdout


def missing(shown: list[str], printed: str) -> list[str]:
    lost, start = [], 0
    for line in shown:
        line = next((new for old, new in REWORDED.items() if line.startswith(old)), line)
        if not line:
            continue
        pattern = ".*?".join(map(re.escape, line.split("…")))
        found = re.compile(f"^{pattern}$", re.MULTILINE | re.DOTALL).search(printed, start)
        if found:
            start = found.end()
        else:
            lost.append(line)
    return lost


def follow(page: str, demo: Path, dependency: str) -> list[str]:
    """What no longer works."""

    def write(path: str, text: str) -> None:
        (demo / path).parent.mkdir(parents=True, exist_ok=True)
        (demo / path).write_text(text)

    def depend(text: str) -> None:
        text = re.sub("(?m)^oracle-core = .*", f"oracle-core = {dependency}", text)
        write("Cargo.toml", f'[package]\nname = "demo"\nedition = "2024"\n{text}')

    write("src/lib.rs", "")
    depend("[dev-dependencies]\noracle-core = ?\n")
    broken: list[str] = []
    unrun: list[str] = []
    for language, path, text in re.findall(r"(?ms)^```(\w+) ?(\S*)\n(.*?)^```", page):
        if language == "toml" and not path:
            depend(text)
        elif language != "console" and path:
            write(path, text)
            unrun += re.findall(r"^tests/(\w+)\.rs$", path)
        # A block for a clone is about our own examples, which have changed with the docs.
        elif language == "console" and not path:
            command, *shown = text[2:].splitlines()
            printed = run(command, demo)[1]
            lost = missing([line for line in shown if line not in ("", "…")], printed)
            broken += [f"`{command}` did not print {lost}, but\n{printed}"] if lost else []
            unrun = [name for name in unrun if "--test" in command and name not in command]
    for name in unrun:
        status, printed = run(f"cargo test --test {name}", demo)
        broken += [f"{name} does not pass:\n{printed}"] if status or " 0 passed" in printed else []
    return broken


def main(commit: str, dependency: str, *pages: str) -> None:
    listed = git("ls-tree", "--name-only", commit, "README.md", "docs/").split()
    count = 0
    for name in pages or [name for name in listed if name.endswith(".md")]:
        with tempfile.TemporaryDirectory() as folder:
            for problem in follow(git("show", f"{commit}:{name}"), Path(folder), dependency):
                count += 1
                print(f"{name}: {problem}", flush=True)
    if count:
        sys.exit(f"{count} steps no longer work")
    print(f"the programs in the docs of {commit} still work")


main(*sys.argv[1:])

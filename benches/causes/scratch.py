"""A copy of this package to run in, and the two ways to run it."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
REPOSITORY = HERE.parent.parent
COPY = REPOSITORY / "target/causes/package"
TARGET = REPOSITORY / "target/causes/target"

Report = Any


def prepare() -> None:
    """Builds the CLI, and makes the copy anew."""
    subprocess.run(["cargo", "build", "--quiet", "-p", "cargo-oracle"], cwd=REPOSITORY, check=True)
    shutil.rmtree(COPY, ignore_errors=True)
    shutil.copytree(HERE, COPY, ignore=shutil.ignore_patterns("target"), copy_function=shutil.copy)
    edit("Cargo.toml", "../../oracle-core", str(REPOSITORY / "oracle-core"))
    forget()


def forget() -> None:
    """Deletes what earlier runs have saved and kept."""
    for folder in [COPY / "oracle-cases", TARGET / "oracle/corpus"]:
        shutil.rmtree(folder, ignore_errors=True)


def edit(file: str, old: str, new: str) -> None:
    text = (COPY / file).read_text()
    assert old in text, old
    (COPY / file).write_text(text.replace(old, new))


def run(command: list[str], **variables: str) -> subprocess.CompletedProcess[str]:
    env = {**os.environ, "CARGO_TARGET_DIR": str(TARGET), "ORACLE_SAVE": "on", **variables}
    # Guidance by coverage needs the line tables.
    env["CARGO_PROFILE_DEV_DEBUG"] = "line-tables-only"
    return subprocess.run(command, cwd=COPY, env=env, capture_output=True, text=True)


def oracle(*words: str, **variables: str) -> subprocess.CompletedProcess[str]:
    return run([str(REPOSITORY / "target/debug/cargo-oracle"), *words], **variables)


def guided(test: str, name: str = "", **variables: str) -> list[Report]:
    """The suites' reports under `cargo oracle run`."""
    done = oracle("run", name, "--test", test, "--format", "json", **variables)
    reports: list[Report] = json.loads(done.stdout)["suites"]
    assert reports, done.stdout + done.stderr
    return reports


def plain(test: str, name: str = "", **variables: str) -> list[Report]:
    """The same under `cargo test`."""
    folder = TARGET / "reports"
    shutil.rmtree(folder, ignore_errors=True)
    command = ["cargo", "test", "--test", test, "--", name, "--test-threads=1"]
    done = run(command, ORACLE_REPORT=str(folder), **variables)
    assert folder.exists(), done.stderr
    return [json.loads(file.read_text()) for file in sorted(folder.iterdir())]

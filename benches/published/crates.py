"""What the measurements on published crates share: getting a release, and timing a command."""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).resolve().parents[2]

Report = dict[str, Any]


def run(folder: Path, *command: str | Path) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode not in range(5):
        raise SystemExit(f"{command} failed:\n{done.stderr}")
    return done.stdout


def timed(folder: Path, *command: str | Path) -> tuple[str, float, float]:
    """What a command printed, and its seconds on the clock and of CPU."""
    before, began = sum(os.times()[2:4]), time.monotonic()
    printed = run(folder, *command)
    return printed, time.monotonic() - began, sum(os.times()[2:4]) - before


def release(name: str, version: str, folder: Path) -> None:
    """Puts a release's files in the place of those in `folder`."""
    with tempfile.TemporaryDirectory() as scratch:
        manifest = (
            f'package.name = "fetch"\nlib.path = "lib.rs"\ndependencies.{name} = "={version}"'
        )
        Path(scratch, "Cargo.toml").write_text(manifest)
        packages = json.loads(run(Path(scratch), "cargo", "metadata", "--format-version=1"))
    source = next(Path(it["manifest_path"]) for it in packages["packages"] if it["name"] == name)
    run(folder, "git", "rm", "-rqf", "--ignore-unmatch", ".")
    ignored = shutil.ignore_patterns("Cargo.lock", ".gitignore")
    shutil.copytree(
        source.parent, folder, dirs_exist_ok=True, ignore=ignored, copy_function=shutil.copy
    )


def repository(parent: Path, name: str) -> Path:
    folder = parent / name
    folder.mkdir()
    run(folder, "git", "init", "-q")
    return folder


def commit(folder: Path) -> None:
    run(folder, "git", "add", "--all")
    run(
        folder,
        "git",
        "-c",
        "user.name=bench",
        "-c",
        "user.email=bench@example.invalid",
        "commit",
        "-m.",
    )


def main(description: str, parts: dict[str, Callable[[Path, Path], None]]) -> None:
    """Runs the part that is asked for, with the CLI and a scratch folder."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("part", choices=parts, nargs="?", default=next(iter(parts)))
    built = "a cargo-oracle to use, and not a release build; also by the variable CLI"
    parser.add_argument("--cli", type=Path, default=os.environ.get("CLI"), help=built)
    options = parser.parse_args()
    if options.cli is None:
        run(REPOSITORY, "cargo", "build", "--release", "-p", "cargo-oracle")
    with tempfile.TemporaryDirectory() as scratch:
        cli = options.cli or REPOSITORY / "target/release/cargo-oracle"
        parts[options.part](cli.resolve(), Path(scratch))

"""Runs plain suites on releases with known bugs, and on later ones as controls.

Each release is copied from cargo's download to a temporary folder, so that it is a path dependency
with its tests and docs, as it is for its maintainer.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent
REPOSITORY = HERE.parent.parent
TARGET = REPOSITORY / "target/hard-bugs"


@dataclass
class Bug:
    """A crate, its buggy release, and a release that is believed to be right."""

    crate: str
    buggy: str
    control: str
    others: list[str] = field(default_factory=list)


BUGS = [
    Bug("speedate", "0.13.0", "0.14.0"),
    Bug("yaml-rust", "0.4.3", "saphyr@0.5.0"),
    Bug("weezl", "0.1.2", "0.1.3"),
    Bug("deflate", "0.7.7", "1.0.0", ['miniz_oxide = "=0.9.1"']),
    Bug("indexset", "0.4.0", "0.4.1"),
    Bug("im", "15.0.0", "15.1.0"),
    Bug(
        "twox-hash",
        "2.1.2",
        "2.1.3",
        ['xxhash-rust = { version = "=0.8.21", features = ["xxh32"] }'],
    ),
]

# Chosen by their reports, after the search was built.
UNSEEN = [
    Bug("httpdate", "1.0.0", "1.0.1"),
    Bug("csscolorparser", "0.5.0", "0.6.0"),
    Bug("ppp", "2.2.0", "2.3.0"),
    Bug("cron", "0.11.0", "0.12.0"),
    Bug("cobs", "0.2.3", "0.3.0"),
    Bug("integer-encoding", "1.1.3", "1.1.4"),
    Bug("bytecount", "0.1.2", "0.6.9"),
    Bug("dissimilar", "1.0.5", "1.0.6"),
    Bug("radix_trie", "0.1.4", "0.1.5"),
    Bug("qp-trie", "0.7.5", "0.7.6"),
]


def cargo(folder: Path, *arguments: str, seed: int = 0) -> subprocess.CompletedProcess[str]:
    variables = {
        "CARGO_TARGET_DIR": str(TARGET),
        "PATH": os.pathsep.join([str(REPOSITORY / "target/debug"), os.environ["PATH"]]),
        "ORACLE_SEED": str(seed),
        "ORACLE_SAVE": "off",
        "ORACLE_REPORT": str(folder / "reports"),
    }
    command = ["cargo", *arguments]
    return subprocess.run(
        command, cwd=folder, env=os.environ | variables, capture_output=True, text=True, check=False
    )


def write_project(folder: Path, bug: Bug, release: str, *, as_path: bool) -> None:
    package, _, version = release.rpartition("@")
    package = package or bug.crate
    (folder / "src").mkdir(parents=True)
    shutil.copy(HERE / "src" / f"{package.replace('-', '_')}.rs", folder / "src/lib.rs")
    shutil.copy(REPOSITORY / "Cargo.lock", folder)

    def write_manifest(source: str) -> None:
        lines = [
            f'[package]\nname = "check-{bug.crate}"\nedition = "2024"\n[dependencies]',
            f"oracle-core.path = {json.dumps(str(REPOSITORY / 'oracle-core'))}",
            f"{package} = {{ {source} }}",
            *bug.others,
        ]
        (folder / "Cargo.toml").write_text("\n".join(lines) + "\n")

    write_manifest(f'version = "={version}"')
    if as_path:
        packages = json.loads(cargo(folder, "metadata", "--format-version=1").stdout)["packages"]
        manifest = next(
            it["manifest_path"]
            for it in packages
            if (it["name"], it["version"]) == (package, version)
        )
        shutil.copytree(Path(manifest).parent, folder.with_name("release"))
        write_manifest('path = "../release"')


def measure(folder: Path, seeds: int, *, guided: bool, shows: bool) -> str:
    command = ["oracle", "run", "--lib"] if guided else ["test", "--lib"]
    # It builds, and then finds no suite of that name.
    built = cargo(folder, *command, "no-such-suite")
    if built.returncode != 0 and "no suite has" not in built.stdout:
        raise SystemExit(built.stdout + built.stderr)
    found, times = [], []
    for seed in range(seeds):
        shutil.rmtree(TARGET / "oracle/corpus", ignore_errors=True)
        began = time.monotonic()
        run = cargo(folder, *command, seed=seed)
        times.append(time.monotonic() - began)
        report = json.loads(next((folder / "reports").glob("*.json")).read_text())
        found.append(report["verdict"])
        if shows:
            print(re.sub(r"(?m)^(.{200}).+", r"\1", run.stdout))
    failed, unknown = found.count("fail"), found.count("unknown")
    return f"{failed} of {seeds} fail, {unknown} unknown; {max(times):.1f} s at most"


def count_failures(folder: Path, test: str, bugs: list[Bug], runs: int, *, is_buggy: bool) -> None:
    """Runs a file of `tests` in a copy of this package, with the bugs put back if `is_buggy`."""
    shutil.copytree(HERE, folder, ignore=shutil.ignore_patterns("target"))
    manifest = (HERE / "Cargo.toml").read_text()
    manifest = manifest.replace('"../../oracle-core"', json.dumps(str(REPOSITORY / "oracle-core")))
    for bug in bugs if is_buggy else []:
        manifest = re.sub(rf'(?m)^({bug.crate} = [^"]*"=)[^"]*', rf"\g<1>{bug.buggy}", manifest)
    (folder / "Cargo.toml").write_text(manifest)
    for suite in (folder / "src").iterdir():
        suite.write_text(suite.read_text().replace("#[invariant]", ""))
    command = ["test", "--features=peers", f"--test={test}", "--", "--test-threads=1"]
    names = [bug.crate.replace("-", "_") for bug in bugs]
    failures: Counter[str] = Counter()
    for _ in range(runs):
        run = cargo(folder, *command, *names)
        results = re.findall(r"(?ms)^test (\S+) \.\.\. .*?(ok|FAILED)$", run.stdout)
        if not results:
            raise SystemExit(run.stdout + run.stderr)
        failures.update({name: int(result == "FAILED") for name, result in results})
        # Or else proptest would try the last run's failures first.
        for saved in folder.rglob("*.proptest-regressions"):
            saved.unlink()
    for name, count in failures.items():
        print(f"{name}: {count} of {runs} fail")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("crates", nargs="*")
    parser.add_argument("--controls", action="store_true", help="use the releases without the bugs")
    parser.add_argument(
        "--guided", action="store_true", help="use `cargo oracle run`, and not `cargo test`"
    )
    parser.add_argument("--registry", action="store_true", help="depend on the registry's copy")
    parser.add_argument("--unseen", action="store_true", help="use the later ten bugs")
    parser.add_argument(
        "--test",
        choices=["peers", "reported"],
        help="run proptest and bolero, or the reported inputs, and not the suites",
    )
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--show", action="store_true", help="print what each run prints")
    options = parser.parse_args()
    named = [bug for bug in BUGS + UNSEEN if bug.crate in options.crates]
    bugs = named or (UNSEEN if options.unseen else BUGS)
    if options.test:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch) / "check"
            count_failures(folder, options.test, bugs, options.seeds, is_buggy=not options.controls)
        return
    if options.guided:
        subprocess.run(["cargo", "build", "--package=cargo-oracle"], cwd=REPOSITORY, check=True)
    for bug in bugs:
        release = bug.control if options.controls else bug.buggy
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch) / "check"
            write_project(folder, bug, release, as_path=not options.registry)
            result = measure(folder, options.seeds, guided=options.guided, shows=options.show)
            print(f"{bug.crate} {release}: {result}", flush=True)


if __name__ == "__main__":
    main()

"""Measures `cargo oracle diff` on releases from the registry, and on crates of growing size."""

import json
import statistics
from pathlib import Path

from crates import REPOSITORY, Report, commit, main, release, repository, timed

TARGET = REPOSITORY / "target" / "diff-bench"

PAIRS = [
    ("adler2", "2.0.0", "2.0.1"),
    ("heck", "0.4.1", "0.5.0"),
    ("hex", "0.4.2", "0.4.3"),
    ("humantime", "2.1.0", "2.2.0"),
    ("itoa", "1.0.10", "1.0.11"),
    ("shlex", "1.2.0", "1.3.0"),
    ("slab", "0.4.9", "0.4.11"),
    ("strsim", "0.10.0", "0.11.1"),
]

CRATES = [
    ("arrayvec", "0.7.9"),
    ("base64", "0.22.1"),
    ("csv-core", "0.1.13"),
    ("fixedbitset", "0.5.9"),
    ("heck", "0.5.0"),
    ("indexmap", "2.15.0"),
    ("ipnet", "2.12.3"),
    ("slab", "0.4.12"),
    ("url", "2.5.9"),
    ("uuid", "1.30.0"),
]

# A crate, and a line of it with what it becomes. None changes behaviour, so no search ends early.
EDITS = [
    ("heck", "0.5.0", "src/lib.rs", "let mut init = 0;", "let mut init = usize::MIN;"),
    ("slab", "0.4.12", "src/lib.rs", "self.len += 1;", "self.len = 1 + self.len;"),
    ("strsim", "0.11.1", "src/lib.rs", "let mut count = 0;", "let mut count = usize::MIN;"),
]

# A function that was called, although its calls showed nothing.
CALLED = ("it rejected every", "both versions", "what it gives", "it gives different")


def diff(
    cli: Path, folder: Path, *flags: str, target: Path = TARGET
) -> tuple[Report, float, float]:
    command = ["diff", "HEAD", "--format=json", f"--target-dir={target}", *flags]
    printed, clock, cpu = timed(folder, cli, *command)
    return json.loads(printed), clock, cpu


def with_outcome(report: Report, *outcomes: str) -> list[Report]:
    return [it for it in report["functions"] if it["outcome"] in outcomes]


def pairs(cli: Path, scratch: Path) -> None:
    print("| Releases | Verdict | Differ | Same | Removed | Not exercised | CPU s |")
    for name, old, new in PAIRS:
        folder = repository(scratch, name)
        release(name, old, folder)
        commit(folder)
        release(name, new, folder)
        report, _, cpu = diff(cli, folder)
        counts = [len(with_outcome(report, it)) for it in ("diverged", "same", "removed")]
        cells = [
            f"{name} {old} to {new}",
            report["verdict"],
            *counts,
            len(report["unrun"]),
            round(cpu),
        ]
        print("| " + " | ".join(map(str, cells)) + " |")
        for function in with_outcome(report, "diverged")[:1]:
            print("  {code}\n  old: {old}\n  new: {new}".format(**function["differences"][0]))


def reach(cli: Path, scratch: Path) -> None:
    print("| Crate | Safe functions | Listed | Called | Compared | Differ |")
    for name, version in CRATES:
        folder = repository(scratch, name)
        release(name, version, folder)
        commit(folder)
        listed = with_outcome(diff(cli, folder, "--all", "--list")[0], "callable")
        report = diff(cli, folder, "--all")[0]
        safe = [it for it in report["functions"] if it["reason"] != "it is unsafe"]
        called = [it for it in safe if it["reason"] is None or it["reason"].startswith(CALLED)]
        counts = [
            safe,
            listed,
            called,
            with_outcome(report, "same"),
            with_outcome(report, "diverged"),
        ]
        print(f"| {name} {version} | " + " | ".join(str(len(it)) for it in counts) + " |")


def speed(cli: Path, scratch: Path) -> None:
    print("| Crate | First run ÷ `cargo test --no-run`, in CPU | After an edit | Verdict |")
    times = []
    for name, version, file, old, new in EDITS:
        folder = repository(scratch, name)
        release(name, version, folder)
        commit(folder)
        text, target = (folder / file).read_text(), scratch / f"{name}-target"
        (folder / file).write_text(text.replace(old, f"{{}} {new}", 1))
        first = diff(cli, folder, target=target)[2]
        (folder / file).write_text(text.replace(old, new, 1))
        report, clock, _ = diff(cli, folder, target=target)
        tests = timed(folder, "cargo", "test", "--no-run", f"--target-dir={target}-tests")[2]
        times.append(clock)
        print(f"| {name} | {first:.0f} s ÷ {tests:.0f} s | {clock:.0f} s | {report['verdict']} |")
    print(f"median after an edit: {statistics.median(times):.0f} s")
    for count in (200, 2000):
        folder = repository(scratch, f"functions{count}")
        (folder / "Cargo.toml").write_text('package.name = "many"\nlib.path = "lib.rs"')
        lines = [f"pub fn f{at}(n: u32) -> u32 {{ n / 3 + {at} }}\n" for at in range(count)]
        (folder / "lib.rs").write_text("".join(lines))
        commit(folder)
        (folder / "lib.rs").write_text("".join(lines).replace("n / 3 + 7 ", "7 + n / 3 "))
        report, _, cpu = diff(cli, folder)
        print(f"one of {count} functions: {cpu:.1f} s of CPU, {report['verdict']}")


if __name__ == "__main__":
    main(__doc__, {"pairs": pairs, "reach": reach, "speed": speed})

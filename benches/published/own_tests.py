"""Measures `cargo oracle mutants` on the own tests of published crates."""

import json
import resource
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from crates import REPOSITORY, Report, commit, main, release, repository, run, timed

TARGET = REPOSITORY / "target" / "own-tests-bench"

CRATES = [
    ("adler2", "2.0.1"),
    ("heck", "0.5.0"),
    ("shlex", "2.0.1"),
    ("slab", "0.4.12"),
    ("strsim", "0.11.1"),
    ("either", "1.19.0"),
    ("humantime", "2.4.0"),
    ("arrayvec", "0.7.9"),
    ("fixedbitset", "0.5.9"),
    ("csv-core", "0.1.13"),
]

# cargo-mutants is given about this many of its mutants of each crate, evenly spread.
SAMPLE = 24

# What cargo-mutants puts for a body, where it is the default value that we put too.
DEFAULTS = ("0", "0.0", "false", "None", "()", "Default::default()", "String::new()", "vec![]")

# This filter selects every test, and with any filter no mutant is built apart.
ONE_BUILD = ""

NOTICED = ("caught", "crashed")
LET_THROUGH = ("missed", "same-output", "survived")


def each_crate(scratch: Path) -> Iterator[tuple[str, Path]]:
    for name, version in CRATES:
        folder = repository(scratch, name)
        release(name, version, folder)
        commit(folder)
        yield f"{name} {version}", folder


def mutants(cli: Path, folder: Path, *flags: str) -> tuple[Report, float]:
    command = ["mutants", "--format=json", f"--target-dir={TARGET}", *flags]
    printed, _, cpu = timed(folder, cli, *command)
    return json.loads(printed or "{}"), cpu


def without_search(cli: Path, folder: Path) -> tuple[list[Report], float]:
    """The viable mutants, and the CPU for each."""
    # Another choice of files, so that the dependencies are built and the crate must be built again.
    mutants(cli, folder, "--list", "--file=none")
    report, cpu = mutants(cli, folder, "--no-search", ONE_BUILD)
    viable = [it for it in report["mutants"] if it["outcome"] != "unviable"]
    return viable, cpu / len(viable)


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def written(cli: Path, scratch: Path) -> None:
    row("Crate", "Mutants", "Let through", "`missed`", "`same-output`", "Tests", "Left", "CPU s")
    for name, folder in each_crate(scratch):
        first, cpu = mutants(cli, folder, "--write-tests")
        # A written test that failed would make this NO-GO.
        second, _ = mutants(cli, folder, "--no-search")
        outcomes = Counter(it["outcome"] for it in first["mutants"])
        noticed = {it["id"] for it in second["mutants"] if it["outcome"] in NOTICED}
        missed = {it["id"] for it in first["mutants"] if it["outcome"] == "missed"}
        tests = {it["written_test"] for it in first["mutants"] if "written_test" in it}
        through = sum(outcomes[it] for it in LET_THROUGH)
        counts = [through, len(missed), outcomes["same-output"], len(tests), len(missed - noticed)]
        row(name, len(first["mutants"]) - outcomes["unviable"], *counts, round(cpu))
        print(f"  {first['verdict']}, then {second['verdict']}", *first["warnings"], sep="\n  ")


def stages(cli: Path, scratch: Path) -> None:
    row("Crate", "Seconds for the one build", "Built apart", "Seconds more", "With the search")
    for name, folder in each_crate(scratch):
        seconds = []
        for flags in (["--no-search", ONE_BUILD], ["--no-search"], []):
            mutants(cli, folder, "--list", "--file=none")
            command = ["mutants", "--format=json", f"--target-dir={TARGET}", *flags]
            printed, wall, _ = timed(folder, cli, *command)
            seconds.append(wall)
        report = json.loads(printed)
        built = sum("apart" in it for it in report["mutants"])
        apart = f"{built} of {built + len(report['unmutated'].get('unbuilt', []))}"
        row(name, round(seconds[0]), apart, *(round(it - seconds[0]) for it in seconds[1:]))


def counterpart(theirs: Report, ours: list[Report]) -> Report | None:
    """Our mutant that makes the same edit as one of cargo-mutants."""
    start, new = theirs["span"]["start"], theirs["replacement"]
    for it in reversed(ours):
        if theirs["genre"] == "FnValue":
            is_body = it["operator"] == "default-return" and "Ok" not in it["replacement"]
            is_same = is_body and new in DEFAULTS and it["line"] <= start["line"] <= it["end_line"]
        else:
            edit = (it["line"], it["column"], it["replacement"].strip())
            is_same = edit == (start["line"], start["column"], new)
        if is_same and it["file"] == theirs["file"]:
            return it
    return None


def cargo_mutants(folder: Path, ours: list[Report]) -> tuple[float, int]:
    """Its CPU for a mutant, and how many of them are ours too. Prints those that we disagree on."""
    run(folder, "cargo", "test", "--no-run")
    shards = max(1, len(run(folder, "cargo", "mutants", "--list").splitlines()) // SAMPLE)
    flags = ["--in-place", "--baseline=skip", "--timeout=10", "--sharding=round-robin"]
    cpu = timed(folder, "cargo", "mutants", *flags, f"--shard=0/{shards}")[2]
    outcomes = json.loads((folder / "mutants.out/outcomes.json").read_text())["outcomes"]
    shared = 0
    for it in outcomes:
        own = counterpart(it["scenario"]["Mutant"], ours)
        if own and it["summary"] != "Unviable":
            shared += 1
            if (own["outcome"] in NOTICED) == (it["summary"] == "MissedMutant"):
                print(f"  {it['scenario']['Mutant']['name']}: {it['summary']}, {own['outcome']}")
    return cpu / len(outcomes), shared


def against_cargo_mutants(cli: Path, scratch: Path) -> None:
    row("Crate", "CPU ms for a mutant", "Under cargo-mutants", "Share", "Made by both")
    for name, folder in each_crate(scratch):
        viable, ours = without_search(cli, folder)
        theirs, shared = cargo_mutants(folder, viable)
        row(name, round(1000 * ours), round(1000 * theirs), f"1/{theirs / ours:.0f}", shared)


def against_cargo_gamma(cli: Path, scratch: Path) -> None:
    row("Crate", "CPU ms for a mutant", "Under cargo-gamma")
    for name, folder in each_crate(scratch):
        ours = without_search(cli, folder)[1]
        command = ["cargo", "gamma", "run", "--no-relaunch", f"--cache-dir={folder}/target/gamma"]
        run(folder, *command, "--shard-count=50", "--shard-index=0")
        cpu = timed(folder, *command)[2]
        files = json.loads((folder / "target/cargo-gamma/gamma-report.json").read_text())["files"]
        statuses = [it["status"] for file in files.values() for it in file["mutants"]]
        tried = sum(it not in ("CompileError", "Ignored") for it in statuses)
        row(name, round(1000 * ours), round(1000 * cpu / tried))


if __name__ == "__main__":
    # Without a cgroup of their own, the peers do not bound a mutant's memory.
    resource.setrlimit(resource.RLIMIT_DATA, (6 << 30, 6 << 30))
    peers = {"cargo-mutants": against_cargo_mutants, "cargo-gamma": against_cargo_gamma}
    main(__doc__, {"written": written, "stages": stages, **peers})

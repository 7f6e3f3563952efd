"""Counts the planted bugs that get a finding of their own, and the findings beyond those.

A finding is a bug's if that bug alone changes the output for its minimal input. No finding counts
for two bugs.
"""

from __future__ import annotations

import itertools
import sys

import scratch

SETS = {
    "first ten": {
        "hash": 1,
        "merge_ranges": 1,
        "days_in_month": 2,
        "median": 2,
        "escape": 3,
        "parse_int": 3,
        "base64": 4,
        "bill": 4,
        "normalize": 5,
        "run": 5,
    },
    "fresh five": {"fletcher": 1, "ordinal": 2, "fields": 3, "duration": 4, "first_char": 5},
}


def blame(name: str, finding: scratch.Report) -> set[int]:
    done = scratch.run([str(scratch.TARGET / "debug/examples/blame"), name, finding["saved"]])
    assert done.returncode == 0, done.stderr
    return {int(bug) for bug in done.stdout.split()}


def with_their_own(bugs: int, findings: list[set[int]]) -> int:
    """The most bugs that can each be given a finding of its own."""
    for count in range(bugs, 0, -1):
        for chosen in itertools.combinations(range(bugs), count):
            own = [[at for at, it in enumerate(findings) if bug in it] for bug in chosen]
            if any(len(set(places)) == count for places in itertools.product(*own)):
                return count
    return 0


def main() -> None:
    scratch.prepare()
    scratch.run(["cargo", "build", "--example", "blame"]).check_returncode()
    for way, run in [("cargo oracle run", scratch.guided), ("cargo test", scratch.plain)]:
        scratch.forget()
        reports = run("planted", ORACLE_SEED=(sys.argv + ["0"])[1])
        by_name = {report["suite"].split(".")[-1]: report for report in reports}
        for title, functions in SETS.items():
            print(f"{way}, {title}\n  {'':16}bugs  own  extra  seconds  inputs")
            found = extras = met = 0
            for name, bugs in functions.items():
                findings = by_name[name]["findings"]
                own = with_their_own(bugs, [blame(name, finding) for finding in findings])
                extra, seconds = len(findings) - own, by_name[name]["duration_ms"] / 1000
                inputs = " | ".join(", ".join(it["inputs"])[:30] for it in findings)
                print(f"  {name:16}{bugs:4}{own:5}{extra:7}{seconds:9.1f}  {inputs}")
                found, extras, met = found + own, extras + extra, met + (own == bugs and extra <= 1)
            print(
                f"  {found} of {sum(functions.values())} bugs, {extras} extra findings;"
                f" {met} of {len(functions)} functions have all theirs and at most one extra\n"
            )


if __name__ == "__main__":
    main()

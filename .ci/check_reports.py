"""Validates reports against docs/report.schema.json: those of version 1, and those in a folder.

The tests of the commands keep there every report that they read.
"""

import copy
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator

ROOT = Path(__file__).parent.parent
SCHEMA = json.loads((ROOT / "docs/report.schema.json").read_text(encoding="utf-8"))
VALIDATOR = Draft202012Validator(SCHEMA)
FIXTURES = ROOT / "tests/fixtures/v1"
COMMANDS = ["check.json", "critique.json", "diff.json", "fuzz.json", "mutants.json"]
FROZEN = ["report-*.json", "*shards/*.json", "salvaged.json", "gate/evidence.json", *COMMANDS]


def damaged(report: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Copies of a report of mutants that the schema must refuse."""
    yield {**report, "extra": 1}
    yield {**report, "partial": True}
    yield {name: value for name, value in report.items() if name != "matrix"}
    for field, value in [("outcome", "escaped"), ("line", "1"), ("witness", {})]:
        broken = copy.deepcopy(report)
        broken["mutants"][0][field] = value
        yield broken


def faults(folder: Path) -> Iterator[str]:
    fresh = sorted(folder.glob("*.json"))
    frozen = [path for pattern in FROZEN for path in FIXTURES.glob(pattern)]
    reports = {path: json.loads(path.read_text(encoding="utf-8")) for path in fresh + frozen}
    # One example of each broken rule.
    yield from {
        tuple(error.absolute_schema_path): f"{path}: {error.json_path}: {error.message[:200]}"
        for path, report in reports.items()
        for error in VALIDATOR.iter_errors(report)
    }.values()
    seen = {field for path in fresh for field in reports[path]}
    for field in sorted(SCHEMA["$defs"]["command"]["properties"].keys() - seen):
        yield f"no report in {folder} has `{field}`, so that part of the schema is untested"
    if any(map(VALIDATOR.is_valid, damaged(reports[FIXTURES / "mutants.json"]))):
        yield "the schema admits a damaged report"
    print(f"{len(reports)} reports read")


if __name__ == "__main__":
    Draft202012Validator.check_schema(SCHEMA)
    sys.exit("\n".join(faults(Path(sys.argv[1]))) or None)

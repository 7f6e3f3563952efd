"""`url` against `urllib.parse`: its causes, and what accepting all of them lets through."""

from __future__ import annotations

import time

import scratch

SOURCE = "src/urls.rs"
PATH = "url.path().to_owned()"

# The same function, in other words and on other lines.
REFACTOR = (
    "    let url = Url::parse(text).map_err(|error| error.to_string())?;\n",
    """    fn parsed(address: &str) -> Result<Url, String> {
        match Url::options().parse(address) {
            Ok(url) => Ok(url),
            Err(error) => Err(format!("{error}")),
        }
    }

    let url = parsed(text)?;
""",
)

BUGS = {
    "a tilde in the path is escaped": (PATH, 'url.path().replace(\'~\', "%7E")'),
    "a plus in the query is a space": (
        "own(url.query())",
        "own(url.query()).replace('+', \" \")",
    ),
    "a port over 32,767 is dropped": ("url.port()", "url.port().filter(|&it| it < 32_768)"),
    "a space in the path also drops the query": (
        "own(url.query())",
        'own(url.query().filter(|_| !url.path().contains("%20")))',
    ),
    "a space in the path is a plus": (PATH, 'url.path().replace("%20", "+")'),
}


def show(title: str, reports: list[scratch.Report]) -> list[scratch.Report]:
    [report] = reports
    findings: list[scratch.Report] = report["findings"]
    excused = sum(it["count"] for it in report["inputs"]["skips"] if "accepted" in it["reason"])
    inputs = " ".join(it["inputs"][0] for it in findings[:3])
    print(
        f"  {title:44}{report['verdict']:8}{len(findings):3} causes{excused:6} excused"
        f"{report['duration_ms'] / 1000:6.1f} s  {inputs}",
        flush=True,
    )
    return findings


def measure(suite: str) -> None:
    scratch.prepare()
    print(suite)
    show("cargo test", scratch.plain("urls", suite, ORACLE_SAVE="off"))
    findings = show("cargo oracle run", scratch.guided("urls", suite))
    for finding in findings:
        cause = finding["cause"]
        about = " or ".join(cause["when"][:2] + cause["lines"][:1])
        print(f"    {cause['cases']:6}  {finding['inputs'][0]:28}{about}")
    causes = [it["cause"]["accept"].split()[3] for it in findings if "cause" in it]
    began = time.monotonic()
    flags = ["--test", "urls", "--any-input", "--reason", "WHATWG and RFC 3986"]
    done = scratch.oracle("accept", *causes, *flags)
    assert done.returncode == 0, done.stderr
    print(f"  all accepted, in {time.monotonic() - began:.0f} s")

    def plain(title: str, seed: int = 0) -> None:
        show(title, scratch.plain("urls", suite, ORACLE_SAVE="off", ORACLE_SEED=str(seed)))

    show("cargo test", scratch.plain("urls", suite))
    show("cargo oracle run", scratch.guided("urls", suite, ORACLE_SAVE="off"))
    for seed in range(1, 4):
        plain(f"seed {seed}", seed)
    scratch.edit(SOURCE, *REFACTOR)
    plain("after a refactor")
    for title, (old, new) in BUGS.items():
        scratch.edit(SOURCE, old, new)
        plain(title)
        scratch.edit(SOURCE, new, old)


if __name__ == "__main__":
    measure("shaped")

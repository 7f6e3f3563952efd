//! Compares the text of a report with a file in `snapshots/`.

use test_support::Run;

/// What depends on the generators, the reducer or the layout of these files.
const FILTERS: [(&str, &str); 14] = [
    (r"\n +also on .*", ""),
    (r"in [\d,]+ of [\d,]+ (sorted, of [\d,]+ )?cases", "in [N] of [N] cases"),
    (r":[0-9a-f]{12} --reason", ":[HASH] --reason"),
    (r"at case \d.*", "at case [N], and shrunk in [N] runs"),
    (r"(jsonl:\d+), and shrunk in .*", "$1"),
    (r"[\d,]+ (failed|gave Ok|gave Err|distinct|panicked in)", "[N] $1"),
    (r"(ORACLE_REPLAY=[^:\s]+):\S+", "$1:[TOKEN]"),
    (r"[0-9a-f]{12}(-unshrunk)?\.json", "[HASH]$1.json"),
    (r"tests.engine.(\w+\.rs):\d+:\d+", "tests/engine/$1:[LINE]"),
    (r"[\d,]+ more, from", "[N] more, from"),
    (r"largest  .*", "largest  [SIZE]"),
    (r" --release", ""),
    (r"[\d,]+ made", "[N] made"),
    (r"rejected [1-9][\d,]*", "rejected [N]"),
];

pub trait Snapshot {
    fn snapshot(&self, name: &str);
}

impl Snapshot for Run {
    #[track_caller]
    fn snapshot(&self, name: &str) {
        let mut settings = insta::Settings::clone_current();
        settings.set_filters(FILTERS.to_vec());
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        settings.bind(|| insta::assert_snapshot!(name, self.printed()));
    }
}

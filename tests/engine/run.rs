//! What a child process printed and reported, and assertions about it.

use std::process::Output;

use serde_json::Value;

/// What depends on the generators, the reducer or the layout of these files.
const FILTERS: [(&str, &str); 9] = [
    (r"at case \d.*", "at case [N], and shrunk in [N] runs"),
    (r"(jsonl:\d+), and shrunk in .*", "$1"),
    (r"[\d,]+ (failed|gave Ok|gave Err|distinct|panicked on)", "[N] $1"),
    (r"(ORACLE_REPLAY=[^:\s]+):\S+", "$1:[TOKEN]"),
    (r"[0-9a-f]{12}(-unshrunk)?\.json", "[HASH]$1.json"),
    (r"tests.engine.(\w+\.rs):\d+:\d+", "tests/engine/$1:[LINE]"),
    (r" --release", ""),
    (r"[\d,]+ made", "[N] made"),
    (r"rejected [1-9][\d,]*", "rejected [N]"),
];

pub struct Run {
    pub succeeded: bool,
    /// Standard output, and then standard error.
    pub log: String,
    /// One for each suite that ran.
    pub reports: Vec<Value>,
}

impl Run {
    pub fn new(output: &Output, reports: Vec<Value>) -> Run {
        let log = String::from_utf8([&output.stdout[..], &output.stderr].concat()).unwrap();
        Run { succeeded: output.status.success(), log, reports }
    }

    #[track_caller]
    pub fn json(&self) -> &Value {
        assert_eq!(self.reports.len(), 1, "{}", self.log);
        &self.reports[0]
    }

    #[track_caller]
    fn has_verdict(&self, verdict: &str) {
        assert_eq!(self.json()["verdict"], verdict, "{}", self.log);
        assert_eq!(self.succeeded, verdict == "pass", "{}", self.log);
    }

    #[track_caller]
    pub fn passes(&self) -> &Run {
        self.has_verdict("pass");
        self
    }

    /// It is unknown, for this cause and no other.
    #[track_caller]
    pub fn is_unknown(&self, cause: &str) -> &Run {
        self.has_verdict("unknown");
        let problems = self.json()["unknown"].as_array().unwrap();
        assert!(problems.iter().all(|problem| problem["cause"] == cause), "{}", self.log);
        self
    }

    /// It fails with these findings in any order, each written as `kind check(inputs)`.
    #[track_caller]
    pub fn finds(&self, expected: &[&str]) -> &Run {
        self.has_verdict("fail");
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let findings = self.json()["findings"].as_array().unwrap().iter().map(|finding| {
            let inputs: Vec<_> = finding["inputs"].as_array().unwrap().iter().map(text).collect();
            format!("{} {}({})", text(&finding["kind"]), text(&finding["check"]), inputs.join(", "))
        });
        let (mut found, mut expected) = (findings.collect::<Vec<_>>(), expected.to_vec());
        found.sort();
        expected.sort_unstable();
        assert_eq!(found, expected, "{}", self.log);
        self
    }

    /// Its only finding, which is of this kind.
    #[track_caller]
    pub fn finding(&self, kind: &str) -> &Value {
        self.has_verdict("fail");
        let findings = self.json()["findings"].as_array().unwrap();
        assert!(findings.len() == 1 && findings[0]["kind"] == kind, "{}", self.log);
        &findings[0]
    }

    #[track_caller]
    pub fn says(&self, text: &str) -> &Run {
        assert!(self.log.contains(text), "no {text:?} in:\n{}", self.log);
        self
    }

    #[track_caller]
    pub fn never_says(&self, text: &str) -> &Run {
        assert!(!self.log.contains(text), "{text:?} in:\n{}", self.log);
        self
    }

    /// The rest of each line that starts with `prefix`.
    pub fn lines_after(&self, prefix: &str) -> Vec<&str> {
        self.log.lines().filter_map(|line| line.strip_prefix(prefix)).collect()
    }

    /// The report, without libtest's lines around it.
    pub fn printed(&self) -> &str {
        let (start, end) =
            if self.succeeded { ("running 1 test\n", "\0") } else { (":\n\n", "\nnote: run with") };
        let from = if self.succeeded { 0 } else { self.log.find("\nthread '").unwrap() };
        let text = self.log[from..].split_once(start).unwrap().1;
        text.split(end).next().unwrap().trim()
    }

    #[track_caller]
    pub fn snapshot(&self, name: &str) {
        let mut settings = insta::Settings::clone_current();
        settings.set_filters(FILTERS.to_vec());
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        settings.bind(|| insta::assert_snapshot!(name, self.printed()));
    }
}

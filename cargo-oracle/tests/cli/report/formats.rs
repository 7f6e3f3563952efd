//! JUnit, SARIF and GitHub's formats, of each command's report.

use std::fs;

use quick_xml::events::Event;
use serde_json::Value;
use test_support::{Project, Run, oracle_in, repository};

const HOSTILE: &str = r#""</script><b>]]>\n::error::x\r\n##[error]\0\x1b[31m\u{9b}\u{ffff}</pre>\n\n# [a](b) %0A{0}""#;

/// A stored report in each format.
struct Rendered {
    text: String,
    junit: String,
    sarif: Value,
    github: String,
    summary: String,
}

impl Rendered {
    fn of(project: &Project, arguments: &[&str], code: i32) -> Self {
        let run = project.oracle_json(arguments);
        run.exits(code).json();
        project.write("stored.json", &run.stdout);
        project.write("summary.md", "earlier\n");
        let render = |format: &str| {
            let mut command =
                project.oracle_command(&["report", "stored.json", "--format", format]);
            let run = Run::of(command.env("GITHUB_STEP_SUMMARY", project.path("summary.md")));
            run.exits(code).stdout.clone()
        };
        assert_eq!(render("json"), run.stdout);
        Self {
            text: render("text"),
            junit: render("junit"),
            sarif: serde_json::from_str(&render("sarif")).unwrap(),
            github: render("github"),
            summary: project.read("summary.md"),
        }
    }

    fn results(&self) -> &[Value] {
        self.sarif["runs"][0]["results"].as_array().unwrap()
    }

    /// The rule and place of each result, which the annotations must agree with.
    fn places(&self) -> Vec<String> {
        let mut annotations =
            self.github.lines().filter(|line| line.trim_start().starts_with("::"));
        let place = |result: &Value| {
            let place = &result["locations"][0]["physicalLocation"];
            let (file, line) =
                (place["artifactLocation"]["uri"].as_str().unwrap(), &place["region"]["startLine"]);
            let (level, rule) =
                (result["level"].as_str().unwrap(), result["ruleId"].as_str().unwrap());
            let start = format!("::{level} file={file},line={line},title={rule}");
            assert!(annotations.next().unwrap().starts_with(&start), "{start}\n{}", self.github);
            format!("{rule} {file}:{line}")
        };
        let places = self.results().iter().map(place).collect();
        assert_eq!(annotations.next(), None);
        places
    }

    /// How many elements of the XML have this name. It must be well formed, and hold only JUnit's.
    fn count(&self, wanted: &str) -> usize {
        let (mut reader, mut count) = (quick_xml::Reader::from_str(&self.junit), 0);
        loop {
            match reader.read_event().unwrap() {
                Event::Start(element) | Event::Empty(element) => {
                    let is = |name: &str| element.name().as_ref() == name;
                    assert!(
                        ["testsuites", "testsuite", "testcase", "failure", "error", "skipped"]
                            .into_iter()
                            .any(is)
                    );
                    count += usize::from(is(wanted));
                }
                Event::Eof => return count,
                _ => {}
            }
        }
    }

    fn assert_hostile_text_stays_text(&self) {
        let messages = self.results().iter().map(|it| it["message"]["text"].as_str().unwrap());
        let messages: String = messages.collect();
        for text in [&self.text, &self.junit, &messages, &self.github, &self.summary] {
            assert!(text.contains("script") && text.contains("31m"), "{text}");
            assert!(!text.contains(|c: char| c.is_control() && c != '\n'), "{text}");
            assert!(!text.contains("##["), "{text}");
        }
        assert!(!self.text.lines().any(|line| line.trim_start().starts_with("::")));
        assert!(!self.junit.contains("]]>") && !self.junit.contains('\u{ffff}'));
        assert!(!messages.contains("](") && messages.contains("{{0}}"));
        assert!(self.github.contains("%250A"));
        assert!(!self.summary.contains("</script>") && self.summary.contains("&lt;/script&gt;"));
        let lines = self.summary.lines().skip(2).filter(|line| !line.is_empty());
        assert!(
            lines
                .into_iter()
                .all(|line| line.starts_with('<') && line.matches("</pre>").count() == 1)
        );
        assert!(self.summary.starts_with("earlier\n## oracle: "));
    }
}

#[test]
fn findings_point_at_the_implementation_and_their_text_stays_text() {
    let library = format!(
        "pub mod fast;
        pub mod slow {{ pub fn half(n: u8) -> u8 {{ n / 2 }} }}
        pub struct Ruler;
        impl Ruler {{ pub fn length(text: &str) -> usize {{ text.len() - 1 }} }}
        #[derive(PartialEq)] pub struct Raw(pub u8);
        impl std::fmt::Debug for Raw {{
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {{ f.write_str({HOSTILE}) }}
        }}
        pub fn wrap(_: &Raw) -> Raw {{
            std::panic::panic_any({HOSTILE})
        }}
        pub struct Pile(pub u8);
        pub trait Nought {{ fn nought(n: u8) -> u8; }}
        impl Nought for Pile {{ fn nought(n: u8) -> u8 {{ n }} }}
        impl Pile {{
            pub fn new() -> Self {{ Self(0) }}
            pub fn size(&self) -> u8 {{ self.0 / 2 }}
        }}"
    );
    let suites = format!(
        "use code::{{fast::half as quick, *}};
        mod inner {{
            use super::*;
            #[differential(slow::half, quick, cases = 50)] fn halves(n: u8) -> u8 {{ n >> 1 }}
        }}
        fn huge(_: &mut arbitrary::Unstructured) -> arbitrary::Result<String> {{ Ok(\"é\".repeat(30_000)) }}
        #[differential(|text| Ruler::length(text), cases = 2)]
        fn lengths(#[with(huge)] text: &str) -> usize {{ text.len() }}
        #[invariant(cases = 50)] fn property(n: u8) -> bool {{ quick(n) <= n / 2 }}
        fn raw(_: &mut arbitrary::Unstructured) -> arbitrary::Result<Raw> {{ Ok(Raw(0)) }}
        #[differential(wrap, cases = 2)] fn raws(#[with(raw)] raw: &Raw) -> Raw {{ Raw(raw.0) }}
        #[invariant(cases = 2)] fn skips(_n: u8) {{ oracle_core::skip({HOSTILE}) }}
        #[invariant(cases = 2)] fn passes(n: u8) -> bool {{ n / 2 <= n }}
        #[differential(|_| Pile::new().size(), cases = 50)] fn the_chain(n: u8) -> u8 {{ n }}
        #[differential(|n| Pile(n).size(), cases = 50)] fn the_literal(n: u8) -> u8 {{ n }}
        #[differential(|n| {{ let m = slow::half(n); quick(m) }}, cases = 50)] fn the_next(n: u8) -> u8 {{ n }}
        #[differential(|n| quick(n).checked_sub(1)
            .unwrap(), cases = 1)] fn the_panic(#[within(0..1)] n: u8) -> u8 {{ n }}
        #[differential(<Pile as Nought>::nought, cases = 50)] fn the_qualified(n: u8) -> u8 {{ n / 255 }}
        #[differential(Pile::new, u8::default, cases = 50)]
        trait TheState {{ fn fill(&mut self); fn count(&self) -> u8; }}
        impl TheState for Pile {{ fn fill(&mut self) {{ self.0 = 9 }} fn count(&self) -> u8 {{ self.size() }} }}
        impl TheState for u8 {{ fn fill(&mut self) {{ *self = 9 }} fn count(&self) -> u8 {{ *self }} }}"
    );
    let project = Project::new("rendered", &library, &suites);
    project.write("src/fast.rs", "\n\n/// Wrong.\npub fn half(n: u8) -> u8 { n.div_ceil(2) }");
    let rendered = Rendered::of(&project, &["run"], 1);
    let expected = [
        "divergence src/fast.rs:4",
        "divergence src/lib.rs:4",
        "invariant src/fast.rs:4",
        "panic src/lib.rs:10",
        "divergence src/lib.rs:17",
        "divergence src/lib.rs:17",
        "divergence src/fast.rs:4",
        "panic tests/suites.rs:19",
        "divergence src/lib.rs:14",
        "divergence src/lib.rs:17",
        "unknown tests/suites.rs:13",
    ];
    assert_eq!(rendered.places(), expected);
    assert_eq!(["testcase", "failure", "error"].map(|name| rendered.count(name)), [12, 10, 1]);
    assert_eq!(rendered.junit.matches(r#"" name="oracle""#).count(), 12);
    assert_eq!(rendered.sarif["runs"][0]["invocations"][0]["executionSuccessful"], true);
    rendered.assert_hostile_text_stays_text();

    let whole = "é".repeat(30_000);
    let Rendered { text, junit, sarif, github, summary } = &rendered;
    for text in [text, junit, &sarif.to_string(), github, summary] {
        assert!(text.contains(".repeat(30000)") && !text.contains(&whole[..10_000]));
    }
    let saved = project.files("oracle-cases/rendered.test-suites.lengths");
    assert!(saved.into_values().any(|bytes| String::from_utf8(bytes).unwrap().contains(&whole)));
    assert_eq!(
        project
            .oracle(&["run", "passes", "--format=junit"])
            .exits(0)
            .stdout
            .matches("<testcase")
            .count(),
        1
    );
    let twice = project.oracle(&["report", "stored.json", "stored.json"]);
    twice.exits(1).says("10 findings in 12 suites").says("counts once");
    project.oracle(&["mutants", "--list", "--format=sarif"]).exits(2).says("text or json");

    project.edit("src/fast.rs", "n.div_ceil(2)", "true");
    assert_eq!(Rendered::of(&project, &["run"], 3).places(), ["unknown src/fast.rs:4"]);
}

#[test]
fn holes_and_differences_point_at_their_lines_from_the_top_of_the_repository() {
    let library = format!(
        "\npub fn label(n: u8) -> String {{\n    format!(\"{{}}{{}}\", n / 2, {HOSTILE})\n}}"
    );
    let suite = "#[suite(cases = 50)] mod labels {
        #[implementation] fn label(n: u8) -> String { code::label(n) }
        #[invariant] fn not_empty(_n: u8, out: &String) -> bool { !out.is_empty() }
    }";
    let project = Project::new("rendered-holes", &library, suite);
    project.write(".gitignore", "*.json\n*.md\n");
    project.commit();
    let holes = Rendered::of(&project, &["mutants"], 4);
    let places = holes.places();
    assert!(!places.is_empty() && places.iter().all(|place| place == "missed src/lib.rs:3"));
    assert_eq!((holes.count("failure"), holes.count("error")), (places.len(), 0));
    assert!(holes.count("testcase") > places.len());
    let named = holes.junit.matches(r#"classname="mutants" name="src/lib.rs in label: "#);
    assert_eq!(named.count(), holes.count("testcase") - 1);
    holes.assert_hostile_text_stays_text();

    if cfg!(target_os = "linux") {
        project.edit("src/lib.rs", "n / 2", "n / 3");
        let differences = Rendered::of(&project, &["diff", "HEAD"], 1);
        assert_eq!(
            (differences.places(), differences.count("failure")),
            (vec!["diverged src/lib.rs:3".into()], 1)
        );
        assert!(differences.junit.contains(r#" name="rendered_holes::label""#));
        differences.assert_hostile_text_stays_text();
    }

    // The workspace moves down, into a folder whose name means something in each format.
    project.edit("src/lib.rs", "format!", "assert!(n < 9); format!");
    fs::create_dir(project.path("a, b")).unwrap();
    for name in ["Cargo.toml", "Cargo.lock", "src", "tests"] {
        fs::rename(project.path(name), project.path("a, b").join(name)).unwrap();
    }
    let run = |format| project.oracle(&["run", "--manifest-path=a, b/Cargo.toml", format]);
    run("--format=github").exits(1).says("::error file=a%2C b/src/lib.rs,line=3,");
    run("--format=sarif").exits(1).says("\"uri\": \"a%2C%20b/src/lib.rs\"");
}

#[test]
fn the_reports_of_version_1_are_read() {
    let frozen = repository().join("tests/fixtures/v1");
    let oracle = |arguments: &[&str]| Run::of(&mut oracle_in(&frozen, arguments));
    let report = |path: &str| oracle(&["report", path]);
    report("report-pass.json").exits(0);
    report("report-fail.json").exits(1);
    report("shards").exits(0).says("nothing found in 20 cases");
    report("shards/1.json").exits(3).says("shard 2/2 is missing");
    report("mutants.json").exits(4).says("missed: src/lib.rs");
    let merged = report("mutant-shards");
    merged
        .exits(4)
        .says("7 caught")
        .says("`product` accepts a mutant's output that `shift` rejects");
    report("mutant-shards/1.json").exits(3).says("shard 2/2 is missing").says("3 not tried");
    report("check.json").exits(0).says("2 suites on 140 cases and 1 command");
    report("critique.json").exits(1).says("1 verified claim to settle");
    report("diff.json").exits(1).says("`plain::half` behaves differently").says("n = 255");
    report("check-shards").exits(0).says("1 suite on 42 cases").says("5 caught as at approval");
    report("check-shards/1.json").exits(3).says("shard 2/2 is missing");
    report("salvaged.json").exits(1).says("`plain::half` differs from HEAD on n = 255");
    report("fuzz.json").exits(0).says("91,977 executions");
    report("saved-by-value.json").exits(3).says("cannot read the report saved-by-value.json");

    // The text of a report that passes leaves these out.
    let read: Value =
        serde_json::from_str(&oracle(&["report", "check.json", "--format=json"]).stdout).unwrap();
    for (pointer, expected) in [
        ("/suites/0/specs/0/name", "shift"),
        ("/suites/2/inputs/methods/1/name", "take"),
        ("/mutants/1/disagreements/0/accepts", "product"),
        ("/gate/commands/0/output", "hello\n"),
    ] {
        assert_eq!(read.pointer(pointer), Some(&expected.into()), "{pointer}");
    }
}

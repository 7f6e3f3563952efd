//! Follows each page of the documentation in a scratch crate named `demo`.
//!
//! A block whose fence gives a path is written there, or with `diff` edits that file. `toml` with no
//! path goes in the manifest. A `console` block is commands and their output, in which `…` stands for
//! any text; a command that is shown with no output must succeed. With `clone` they are run in the
//! repository. The test files that no command names must pass. An `sh` block holds commands that
//! `.ci/run` runs. `PAGE=NAME` follows only the pages with that in their name.

// The pages show what Linux prints, and their commands are for a POSIX shell.
#![cfg(target_os = "linux")]

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{env, fs};

use test_support::{Project, Run, files_in, path_with_cli, repository, shared_target};

const FUZZING: &str = "docs/fuzzing.md";
const PORTS: &str = "docs/ports.md";
const LANGUAGES: &str = "docs/languages.md";
/// The workspace has members whose dependencies `cargo test` does not download. Its examples show
/// the same on fewer cases than they ask for.
const ENTER_CLONE: &str =
    "cd \"$REPOSITORY\" && unset CARGO_NET_OFFLINE && export ORACLE_CASES=1500 && ";

struct Block<'a> {
    language: &'a str,
    path: Option<&'a str>,
    text: &'a str,
}

fn blocks(page: &str) -> impl Iterator<Item = Block<'_>> {
    page.split("\n```").skip(1).step_by(2).map(|block| {
        let (fence, text) = block.split_once('\n').unwrap();
        let mut words = fence.split_whitespace();
        Block { language: words.next().unwrap_or_default(), path: words.next(), text }
    })
}

/// Whether `text` is `pattern` with each `…` filled in.
fn fits(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('…') else { return pattern == text };
    let (middle, end) = rest.rsplit_once('…').unwrap_or(("", rest));
    let inside = text.strip_prefix(start).and_then(|text| text.strip_suffix(end));
    let mut pieces = middle.split('…');
    inside.is_some_and(|inside| {
        pieces.try_fold(inside, |text, piece| Some(text.split_once(piece)?.1)).is_some()
    })
}

fn set_dependencies(demo: &Project, text: &str) {
    let package = "[package]\nname = \"demo\"\nedition = \"2024\"\n";
    let profile = "[profile.dev]\ndebug = false\nincremental = false\n";
    let dependencies = text.replace("../oracle", repository().to_str().unwrap());
    demo.write("Cargo.toml", &format!("{package}{profile}{dependencies}\n"));
    demo.lock_dependencies();
}

fn run(demo: &Project, line: &str) -> Run {
    let mut command = demo.command("sh", &["-c", &format!("exec 2>&1; {line}")]);
    if line.contains("cargo fuzz") {
        // Plain cargo-fuzz shares the instrumented build of `cargo oracle fuzz`.
        command.env("CARGO_TARGET_DIR", shared_target().join("oracle/fuzz"));
    }
    let git = [("user.name", "demo"), ("user.email", "demo@example.com"), ("commit.gpgsign", "no")];
    command.env("GIT_CONFIG_COUNT", git.len().to_string());
    for (n, (key, value)) in git.into_iter().enumerate() {
        command.env(format!("GIT_CONFIG_KEY_{n}"), key).env(format!("GIT_CONFIG_VALUE_{n}"), value);
    }
    Run::of(command.env("PATH", path_with_cli()).env("REPOSITORY", repository()))
}

fn apply(demo: &Project, path: &str, diff: &str) {
    for hunk in diff.split("\n@@\n") {
        let [old, new] = ['-', '+'].map(|sign| {
            Vec::from_iter(hunk.lines().filter_map(|line| line.strip_prefix([sign, ' '])))
                .join("\n")
        });
        demo.edit(path, &old, &new);
    }
}

fn is_as_shown(run: &Run, shown: &str) -> bool {
    if shown.is_empty() {
        return run.succeeded();
    }
    fits(&format!("\n{shown}\n").replace("\n…\n", "…"), &format!("\n{}", run.stdout))
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(repository().join(path)).unwrap()
}

fn follow(page: &Path) {
    // Each page's package is `demo`, and cargo would take two in the shared folder for the same.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    let (text, demo) = (read(page), Project::of(&[("src/lib.rs", "")]));
    if blocks(&text).next().is_none() {
        return;
    }
    set_dependencies(&demo, blocks(&read("README.md")).next().unwrap().text);
    let mut unrun = Vec::new();
    for Block { language, path, text } in blocks(&text) {
        match (language, path) {
            ("diff", Some(path)) => apply(&demo, path, text),
            (_, Some(path)) if language != "console" => {
                demo.write(path, &format!("{text}\n"));
                // Those are of the library as it was.
                let _ = fs::remove_file(demo.path("tests/recorded.rs"));
                unrun.extend(path.strip_prefix("tests/").and_then(|name| name.strip_suffix(".rs")));
            }
            ("toml", None) => set_dependencies(&demo, text),
            ("console", None | Some("clone")) => {
                for step in text.strip_prefix("$ ").unwrap().split("\n$ ") {
                    let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
                    let enter = path.map_or("", |_| ENTER_CLONE);
                    let run = run(&demo, &format!("{enter}{command}"));
                    let (page, log) = (page.display(), &run.log);
                    assert!(is_as_shown(&run, shown), "{page}: `{command}` printed\n{log}");
                    unrun.retain(|name| command.contains("--test") && !command.contains(name));
                }
            }
            ("sh", None) => {
                for command in text.lines() {
                    assert!(read(".ci/run").contains(&format!("step {command}\n")), "{command}");
                }
            }
            _ => panic!("{}: nothing checks this block:\n{text}", page.display()),
        }
    }
    for name in unrun {
        let run = run(&demo, &format!("cargo test --test {name}"));
        assert!(
            run.succeeded() && !run.log.contains(" 0 passed"),
            "{}:\n{}",
            page.display(),
            run.log
        );
    }
}

fn pages() -> Vec<PathBuf> {
    let mut pages = files_in(&repository().join("docs"));
    pages.retain(|page| page.extension().is_some_and(|extension| extension == "md"));
    pages.extend(["README.md", "CHANGELOG.md", "CONTRIBUTING.md"].map(|it| repository().join(it)));
    let wanted = env::var("PAGE").unwrap_or_default();
    pages.retain(|page| page.file_name().unwrap().to_str().unwrap().contains(&wanted));
    assert!(!pages.is_empty(), "no page has `{wanted}` in its name");
    pages
}

#[test]
fn every_page_does_what_it_says() {
    let needs_only_rust =
        |page: &&PathBuf| [LANGUAGES, PORTS, FUZZING].iter().all(|it| !page.ends_with(it));
    pages().iter().filter(needs_only_rust).for_each(|page| follow(page));
}

#[test]
#[ignore = "it needs Python and Node, so `.ci/run` asks for it"]
fn the_page_on_other_languages_does_too() {
    follow(Path::new(LANGUAGES));
}

#[test]
#[ignore = "it needs a C compiler with sanitizers, so `.ci/run` asks for it"]
fn the_page_on_ports_does_too() {
    follow(Path::new(PORTS));
}

#[test]
#[ignore = "it needs cargo-fuzz, so `.ci/run` asks for it"]
fn the_page_on_fuzzing_does_too() {
    follow(Path::new(FUZZING));
}

#[test]
fn the_examples_on_the_attributes_pass() {
    let source = read("oracle-macros/src/lib.rs");
    let lines = source.lines().filter_map(|line| line.trim_start().strip_prefix("///"));
    let text: String = lines.map(|line| format!("\n{}", line.trim_start())).collect();
    let module = |(n, block): (usize, Block)| format!("mod example_{n} {{\n{}\n}}\n", block.text);
    let examples: Vec<_> = blocks(&text).enumerate().map(module).collect();
    let project = Project::new("attributes", "", &examples.concat());
    let passed = format!("ok. {} passed", examples.len().max(1));
    let mut command = project.command(env!("CARGO"), &["test", "--test=suites"]);
    Run::of(command.env("ORACLE_CASES", "300")).exits(0).says(&passed);
}

#[test]
fn every_link_leads_somewhere() {
    for page in pages() {
        let text = read(&page);
        for link in text.split("](").skip(1).map(|rest| rest.split_once(')').unwrap().0) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            assert!(target.exists(), "{}: {link}", page.display());
            let has_heading = || {
                read(&target).to_lowercase().contains(&format!("# {}\n", heading.replace('-', " ")))
            };
            assert!(heading.is_empty() || has_heading(), "{}: {link}", page.display());
        }
    }
}

/// Without its lock file, a program may come to need a newer Rust than ours.
#[test]
fn every_install_is_locked() {
    for page in pages() {
        for rest in read(&page).split("cargo install ").skip(1) {
            let line = rest.split(['`', '\n']).next().unwrap();
            assert!(line.contains("--locked"), "{}: cargo install {line}", page.display());
        }
    }
}

#[test]
fn output_that_differs_does_not_fit() {
    assert!(fits("a…c…e", "abcde") && fits("…", "") && fits("a", "a"));
    assert!(!fits("a…d…c…", "abcde") && !fits("a…", "ba") && !fits("a…a", "a") && !fits("a", "ab"));
}

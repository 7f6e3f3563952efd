//! The GitHub Actions workflow.

use std::fs;
use std::path::Path;

use super::shell_word;
use crate::cargo::Selection;
use crate::error::{Error, Result};

pub const PATH: &str = ".github/workflows/oracle.yml";

/// What earlier releases wrote. It runs the code of whoever takes that name in the registry.
pub const FROM_THE_REGISTRY: &str = "cargo install cargo-oracle";

const WHOLE: &str = include_str!("templates/workflow.yml");
const SHARDED: &str = include_str!("templates/sharded.yml");
const STEPS: &str = include_str!("templates/steps.yml");
const DIFF: &str = include_str!("templates/diff.yml");

const CHECK: &str = r#"cargo-oracle check --base "$BASE" --approved "$APPROVED" --time 50m"#;

/// Only the merge has a verdict, and a missing report is UNKNOWN there.
const AS_A_SHARD: &str =
    r#"--format json --shard "$INDEX/@SHARDS@" > "$RUNNER_TEMP/shard-$INDEX.json" || true"#;

/// The command that installs this program in CI, from the source that is `given` or else from its own.
pub fn installer(given: Option<&str>, program: &Path) -> Result<String> {
    let why = match given {
        Some(_) => {
            "`--source` takes a URL with no password in it, `#`, and the whole hash of a commit"
        }
        None => {
            "this cargo-oracle was not installed from an https URL, so it is not known where the \
             workflow can get it; add `--source URL#COMMIT`, with a repository of oracle that CI can clone"
        }
    };
    let source = given.map(str::to_owned).or_else(|| own_source(program));
    source.as_deref().and_then(install_from).ok_or_else(|| Error::Usage(why.into()))
}

/// `cargo install` notes it beside the `bin` folder, as `cargo-oracle VERSION (git+URL?QUERY#COMMIT)`.
fn own_source(program: &Path) -> Option<String> {
    let notes = fs::read_to_string(program.parent()?.with_file_name(".crates.toml")).ok()?;
    let notes: toml::Table = notes.parse().ok()?;
    let start = concat!("cargo-oracle ", env!("CARGO_PKG_VERSION"), " (git+https://");
    let mut packages = notes.get("v1")?.as_table()?.keys();
    let source = packages.find_map(|it| it.strip_prefix(start)?.strip_suffix(')'))?;
    let (url, commit) = source.rsplit_once('#')?;
    Some(format!("https://{}#{commit}", url.split('?').next()?))
}

/// Neither the shell nor YAML may find anything to read in it, and it will be committed.
fn install_from(source: &str) -> Option<String> {
    let (url, commit) = source.rsplit_once('#')?;
    let (scheme, rest) = url.split_once("://")?;
    let user = rest.split('/').next()?.rsplit_once('@').map(|(user, _host)| user);
    let is_sound = url.chars().all(|c| c.is_ascii_alphanumeric() || ":/.-_~%+@".contains(c))
        && user.is_none_or(|user| scheme == "ssh" && !user.contains(':'))
        && [40, 64].contains(&commit.len())
        && commit.chars().all(|c| c.is_ascii_hexdigit());
    is_sound.then(|| format!("cargo install --locked --git {url} --rev {commit} cargo-oracle"))
}

/// `folder` is the workspace root, from the top of the repository.
pub fn text(
    installer: &str,
    folder: &str,
    shards: u64,
    has_submodules: bool,
    diff: Option<&Selection>,
) -> String {
    let matrix: Vec<_> = (1..=shards).map(|index| index.to_string()).collect();
    let (frame, flags) =
        if shards > 1 { (SHARDED, AS_A_SHARD) } else { (WHOLE, "--format github") };
    let text = [frame, diff.map_or("", |_| DIFF)]
        .concat()
        .replace("@STEPS@", STEPS.trim_end())
        .replace("@CHECK@", &format!("{CHECK} {flags}"))
        .replace("@MATRIX@", &matrix.join(", "))
        .replace("@SHARDS@", &shards.to_string())
        .replace("@SUBMODULES@", if has_submodules { "recursive" } else { "false" })
        .replace("@INSTALL@", installer)
        .replace("@FOLDER@", &literal(folder));
    text + &diff
        .map(|it| format!("        run: {}\n", literal(&diff_command(it))))
        .unwrap_or_default()
}

fn diff_command(selection: &Selection) -> String {
    // It compares only libraries, and the number of jobs is for this machine.
    let flags = Selection { bins: false, tests: false, jobs: None, ..selection.clone() }.flags();
    let words =
        flags.iter().flat_map(|it| it.splitn(2, '=')).map(|it| format!(" {}", shell_word(it)));
    format!("cargo-oracle diff HEAD^1 --format github{}", words.collect::<String>())
}

/// A JSON string is a YAML one, but GitHub would still evaluate an expression in it.
fn literal(text: &str) -> String {
    serde_json::Value::from(text.replace("${{", "${{ '$' }}{{")).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";

    #[test]
    fn it_is_installed_from_where_this_one_came_or_not_at_all() {
        let root = tempfile::tempdir().unwrap();
        let from = |source: &str| {
            let package = format!("cargo-oracle {} ({source})", env!("CARGO_PKG_VERSION"));
            let notes = format!("[v1]\n{package:?} = [\"cargo-oracle\"]\n");
            fs::write(root.path().join(".crates.toml"), notes).unwrap();
            installer(None, &root.path().join("bin/cargo-oracle")).ok()
        };
        let url = "https://example.invalid/oracle";
        let command = format!("cargo install --locked --git {url} --rev {COMMIT} cargo-oracle");
        assert_eq!(from(&format!("git+{url}?branch=next#{COMMIT}")), Some(command));
        for source in
            ["path+file:///oracle", "git+file:///oracle", "git+https://key@example.invalid"]
        {
            assert_eq!(from(&format!("{source}#{COMMIT}")), None);
        }
        assert!(install_from(&format!("ssh://git@example.invalid/oracle#{COMMIT}")).is_some());
        for source in [url.to_owned(), format!("{url}#main"), format!("{url} x#{COMMIT}")] {
            assert_eq!(install_from(&source), None);
        }
    }
}

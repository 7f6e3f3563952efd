//! Unified diffs: writing one, and applying a model's, whose line numbers are seldom right.
//!
//! `git apply` and the crates that apply patches refuse a hunk with no numbers, and none can place
//! one that was written against the source without its comments.

use std::path::Path;
use std::time::Duration;

use similar::TextDiff;

use super::snapshot::Snapshot;
use crate::error::Error;
use crate::source::comments::stripped;
use crate::system::platform::is_forbidden_on_windows;

pub struct Patched {
    pub files: Snapshot,
    /// The names of those that now differ.
    pub changed: Vec<String>,
    /// The same change, in a form that `git apply` takes.
    pub text: String,
}

#[derive(Debug, thiserror::Error)]
pub enum BadPatch {
    #[error("the patch is not a unified diff: it has no `---` and `+++` lines")]
    NotADiff,
    #[error("the patch is refused: it may only edit text, and has `{0}`")]
    Unsupported(String),
    #[error("the patch is refused: `{0}` reaches outside the copy")]
    Outside(String),
    #[error("the patch names no file")]
    NoFile,
    #[error("the patch does not apply: there is no text file {0}")]
    Missing(String),
    #[error("the patch adds {0}, which exists")]
    Exists(String),
    #[error("the patch does not apply to {file}: {source}")]
    Hunk { file: String, source: BadHunk },
    #[error(transparent)]
    Read(#[from] Error),
}

#[derive(Debug, thiserror::Error)]
pub enum BadHunk {
    #[error("the lines from `{0}` on are not there")]
    NotFound(String),
    #[error("a hunk with no line number fits in two places")]
    Ambiguous,
}

struct Hunk<'a> {
    /// Where it says that it starts, from 0.
    line: Option<usize>,
    /// Each with its mark: a space, `-` or `+`.
    lines: Vec<(char, &'a str)>,
}

struct Section<'a> {
    /// Old and new. `None` is `/dev/null`.
    paths: [Option<&'a str>; 2],
    hunks: Vec<Hunk<'a>>,
}

/// Empty if the two are the same. `None` is a file that does not exist.
pub fn unified(name: &str, old: Option<&str>, new: Option<&str>) -> String {
    let header = |side: &str, text: Option<&str>| match text {
        Some(_) => format!("{side}/{name}"),
        None => "/dev/null".to_owned(),
    };
    let mut config = TextDiff::configure();
    // Past that, it gives a longer diff, and never a wrong one.
    let diff =
        config.timeout(Duration::from_secs(5)).diff_lines(old.unwrap_or(""), new.unwrap_or(""));
    diff.unified_diff().header(&header("a", old), &header("b", new)).to_string()
}

/// Nothing is written.
pub fn apply(patch: &str, original: &Snapshot) -> Result<Patched, BadPatch> {
    let (mut files, mut names) = (original.clone(), Vec::new());
    for Section { paths: [old, new], hunks } in sections(patch)? {
        let [old, new] = [old, new].map(|path| path.map(|path| name_of(path, &files)).transpose());
        let (old, new) = (old?, new?);
        let name = new.clone().or(old.clone()).ok_or(BadPatch::NoFile)?;
        let text = match &old {
            Some(_) => files.text(&name)?.ok_or_else(|| BadPatch::Missing(name.clone()))?,
            None if files.has(&name) => return Err(BadPatch::Exists(name)),
            None => String::new(),
        };
        let text = hunks.iter().try_fold(text, |text, hunk| hunk.apply(&text));
        let text = text.map_err(|source| BadPatch::Hunk { file: name.clone(), source })?;
        files.set(&name, new.map(|_| text.into()));
        names.push(name);
    }
    names.sort();
    names.dedup();
    let (mut changed, mut text) = (Vec::new(), String::new());
    for name in names {
        let (old, new) = (original.text(&name)?, files.text(&name)?);
        text += &unified(&name, old.as_deref(), new.as_deref());
        changed.extend((old != new).then_some(name));
    }
    Ok(Patched { files, changed, text })
}

fn sections(patch: &str) -> Result<Vec<Section<'_>>, BadPatch> {
    const UNSUPPORTED: [&str; 5] =
        ["rename from ", "copy from ", "old mode ", "new file mode 120000", "GIT binary patch"];
    let (mut sections, mut is_in_hunk) = (Vec::<Section>::new(), false);
    let mut lines = patch.trim_end().lines().peekable();
    while let Some(line) = lines.next() {
        if line.starts_with("--- ")
            && let Some(next) = lines.next_if(|next| next.starts_with("+++ "))
        {
            let paths = [line, next].map(|header| {
                let path = header[4..].split('\t').next().unwrap_or_default();
                Some(path.trim().trim_matches('"')).filter(|path| *path != "/dev/null")
            });
            sections.push(Section { paths, hunks: Vec::new() });
            is_in_hunk = false;
        } else if UNSUPPORTED.iter().any(|start| line.starts_with(start)) {
            return Err(BadPatch::Unsupported(line.into()));
        } else if let (Some(range), Some(section)) = (line.strip_prefix("@@"), sections.last_mut())
        {
            let start = range.trim_start_matches([' ', '-']).split([',', ' ']).next();
            let line = start.and_then(|it| it.parse::<usize>().ok()).map(|it| it.saturating_sub(1));
            section.hunks.push(Hunk { line, lines: Vec::new() });
            is_in_hunk = true;
        } else if let Some(hunk) = sections.last_mut().and_then(|it| it.hunks.last_mut()) {
            let mut chars = line.chars();
            match chars.next().unwrap_or(' ') {
                mark @ (' ' | '-' | '+') if is_in_hunk => hunk.lines.push((mark, chars.as_str())),
                mark => is_in_hunk &= mark == '\\',
            }
        }
    }
    if sections.is_empty() && !patch.trim().is_empty() {
        return Err(BadPatch::NotADiff);
    }
    Ok(sections)
}

/// A path may start with `a/` or `b/`, and be from the workspace root or the top of the repository.
fn name_of(path: &str, files: &Snapshot) -> Result<String, BadPatch> {
    let bare = path.strip_prefix("a/").or(path.strip_prefix("b/")).unwrap_or(path);
    let bare = bare.trim_start_matches("./");
    let mut ways = [bare.to_owned(), path.to_owned(), files.name(bare)].into_iter();
    let name = ways.find(|name| files.has(name)).unwrap_or_else(|| bare.to_owned());
    let is_stray = |part: &str| ["", ".", "..", ".git"].contains(&&*part.to_lowercase());
    let is_link = |way: &Path| files.is_link(&way.to_string_lossy());
    if name.split('/').any(is_stray)
        || name.split('/').any(is_forbidden_on_windows)
        || Path::new(&name).ancestors().any(is_link)
    {
        return Err(BadPatch::Outside(path.into()));
    }
    Ok(name)
}

impl Hunk<'_> {
    /// A hunk is placed by what it says is there. The critic may have seen that with no comments.
    fn apply(&self, text: &str) -> Result<String, BadHunk> {
        let lines: Vec<_> = text.split_inclusive('\n').collect();
        let start = match self.place(text)? {
            Some(start) => Some(start),
            None => stripped(text).map_or(Ok(None), |text| self.place(&text))?,
        };
        let first = self.old_lines().find(|line| !line.is_empty()).unwrap_or_default();
        let start = start.ok_or_else(|| BadHunk::NotFound(first.into()))?;
        let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let (mut new, mut rest) = (lines[..start].concat(), lines[start..].iter().copied());
        for (mark, line) in &self.lines {
            match mark {
                ' ' => new.extend(rest.next()),
                '-' => _ = rest.next(),
                _ if new.is_empty() || new.ends_with('\n') => new.extend([line, line_end]),
                _ => new.extend([line_end, line, line_end]),
            }
        }
        new.extend(rest);
        Ok(new)
    }

    fn old_lines(&self) -> impl Iterator<Item = &str> {
        self.lines.iter().filter(|(mark, _)| *mark != '+').map(|(_, line)| line.trim())
    }

    fn place(&self, text: &str) -> Result<Option<usize>, BadHunk> {
        let (old, lines): (Vec<_>, Vec<_>) =
            (self.old_lines().collect(), text.lines().map(str::trim).collect());
        if old.is_empty() {
            return Ok(Some(self.line.map_or(lines.len(), |line| lines.len().min(line + 1))));
        }
        let windows = lines.windows(old.len()).enumerate();
        let starts: Vec<_> = windows.filter(|it| it.1 == old).map(|it| it.0).collect();
        match self.line {
            None if starts.len() > 1 => Err(BadHunk::Ambiguous),
            line => Ok(starts.into_iter().min_by_key(|start| start.abs_diff(line.unwrap_or(0)))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = "fn f() {\r\n    // Why.\r\n    a(); // How.\r\n    b();\r\n}\r\nb();";

    fn applied(path: &str, hunk: &str) -> Result<String, String> {
        let patch = format!("```diff\n--- {path}\n+++ {path}\n{hunk}\n```");
        let patched = apply(&patch, &Snapshot::holding(&[("src/f.rs", SOURCE), ("../up.rs", "")]))
            .map_err(|why| why.to_string())?;
        Ok(patched.files.text("src/f.rs").unwrap().unwrap())
    }

    #[test]
    fn a_hunk_is_placed_by_its_lines() {
        let first = SOURCE.replacen("b()", "c()", 1);
        for (path, hunk) in [
            ("a/src/f.rs", "@@ -1,9 +1,2 @@\n-    b();\n+    c();"),
            ("crate/src/f.rs", "@@\n-b();\n+    c();\n }"),
            ("./src/f.rs", "@@ -90 +90 @@\n fn f() {\n\n     a();\n-    b();\n+    c();"),
        ] {
            assert_eq!(applied(path, hunk), Ok(first.clone()), "{hunk}");
        }
        assert!(
            applied("src/f.rs", "@@ -6 +6 @@\n-b();\n+c();").unwrap().ends_with("}\r\nc();\r\n")
        );
        assert!(applied("src/f.rs", "@@\n-b();").unwrap_err().contains("two places"));
        assert!(applied("src/f.rs", "@@ -1 +1 @@\n-z();").unwrap_err().contains("not there"));
    }

    #[test]
    fn a_path_outside_is_refused() {
        for path in
            ["/etc/x", "a/../up.rs", "up.rs", "b/src/../../x", ".GIT/hooks/x", "C:\\x", "a//x"]
        {
            assert!(applied(path, "@@\n+x").unwrap_err().contains("is refused"), "{path}");
        }
        assert!(applied("src/f.rs", "new file mode 120000").unwrap_err().contains("is refused"));
    }
}

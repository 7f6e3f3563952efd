//! The files behind a reference in another language, as their tokens.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::digest::seal;
use crate::paths::normalize;

/// With comments and strings as C has them.
const LIKE_C: [&str; 12] =
    ["js", "mjs", "cjs", "ts", "java", "c", "h", "cc", "cpp", "go", "kt", "cs"];

/// The digest of each file that the suite names, and of each that those import from beside them.
pub fn files(text: &str, package_root: &Path) -> BTreeMap<PathBuf, String> {
    let words = shlex::split(text).unwrap_or_default();
    let named = words.iter().flat_map(|word| {
        let target = word.rsplit_once(':').map_or(&**word, |(target, _function)| target);
        let module = target.replace('.', "/");
        [target.to_owned(), format!("{module}.py"), format!("{module}/__init__.py")]
    });
    // Not an interpreter, which differs from machine to machine.
    let is_own = |path: &String| Path::new(path).is_relative() && !path.contains("/bin/");
    let mut pending: Vec<_> = named.filter(is_own).map(|path| package_root.join(path)).collect();
    let mut files = BTreeMap::new();
    while let Some(path) = pending.pop().map(|path| normalize(&path)) {
        let Some(bytes) = (!files.contains_key(&path)).then(|| fs::read(&path).ok()).flatten()
        else {
            continue;
        };
        let digest = match oracle_core::__cli::decode_text(bytes.clone()) {
            Ok(text) if !text.contains('\0') => {
                let text = text.replace("\r\n", "\n");
                let extension = path.extension().and_then(|it| it.to_str()).unwrap_or_default();
                let words = words_of(&text, extension);
                let folder = path.parent().unwrap_or(package_root);
                for import in imports(&words, extension) {
                    pending.extend([folder.join(&import), package_root.join(&import)]);
                }
                seal(words)
            }
            // A built program differs from machine to machine too.
            _ => continue,
        };
        files.insert(path, digest);
    }
    files
}

fn imports(words: &[String], extension: &str) -> Vec<String> {
    if extension != "py" {
        let strings = words.iter().filter_map(|word| word.strip_prefix("\".")?.strip_suffix('"'));
        let endings = ["", ".js", ".mjs", ".cjs", ".ts", "/index.js"];
        return strings.flat_map(|path| endings.map(|ending| format!(".{path}{ending}"))).collect();
    }
    let statements = words.split(|word| word.starts_with('\n') || word == ";");
    let mut modules = Vec::new();
    for statement in
        statements.filter(|it| it.first().is_some_and(|it| it == "import" || it == "from"))
    {
        let line = statement.join(" ").replace(" . ", "/").replace("from/", "from ");
        let mut names = line.split([' ', ',']).map(|name| name.trim_matches('/')).skip(1);
        let first = names.next().unwrap_or_default().to_owned();
        modules.extend(names.flat_map(|name| [name.to_owned(), format!("{first}/{name}")]));
        modules.push(first);
    }
    modules.iter().flat_map(|it| [format!("{it}.py"), format!("{it}/__init__.py")]).collect()
}

/// Digests of this are stored, so what it gives for any source must never change. In a language that
/// it does not know, only blank lines are left out.
fn words_of(text: &str, extension: &str) -> Vec<String> {
    let is_python = extension == "py";
    if !is_python && !LIKE_C.contains(&extension) {
        return text.lines().filter(|line| !line.trim().is_empty()).map(str::to_owned).collect();
    }
    let (mut words, mut rest, mut depth) = (Vec::<String>::new(), text, 0_usize);
    let (mut indents, mut line_start) = (vec![0], Some(0));
    while let Some(first) = rest.chars().next() {
        let length = comment_length(rest, is_python).unwrap_or(0);
        if length > 0 || first.is_whitespace() || (first == '\\' && rest[1..].starts_with('\n')) {
            line_start = match first {
                '\n' if depth == 0 => Some(0),
                _ => line_start.map(|column| column + 1),
            };
            rest = &rest[length.max(if first == '\\' { 2 } else { first.len_utf8() })..];
            continue;
        }
        // Python's blocks go by indentation, but not by its width.
        if let Some(column) = line_start.take().filter(|_| is_python) {
            indents.retain(|&outer| outer < column);
            indents.push(column);
            words.push(format!("\n{}", indents.len()));
        }
        let (word, after) = rest.split_at(word_length(rest, words.last(), is_python));
        rest = after;
        match word {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => {
                depth = depth.saturating_sub(1);
                let is_tuple = is_python && word == ")" && is_tuple_of_one(&words);
                words.pop_if(|last| last == "," && !is_tuple);
            }
            _ => {}
        }
        let is_docstring = word.len() >= 6
            && (word.starts_with("\"\"\"") || word.starts_with("'''"))
            && words.last().is_some_and(|last| last.starts_with('\n'))
            && rest.trim_start_matches(' ').starts_with('\n');
        match word.strip_prefix('\'').and_then(|word| word.strip_suffix('\'')) {
            _ if is_docstring => drop(words.pop()),
            Some(inside) if !inside.contains(['"', '\'']) && extension.ends_with(['y', 's']) => {
                words.push(format!("\"{inside}\""));
            }
            _ => words.push(word.to_owned()),
        }
    }
    words
}

fn comment_length(text: &str, is_python: bool) -> Option<usize> {
    if text.starts_with(if is_python { "#" } else { "//" }) {
        return Some(text.find('\n').unwrap_or(text.len()));
    }
    text.strip_prefix("/*").filter(|_| !is_python)?.find("*/").map(|end| end + 4)
}

fn word_length(text: &str, last: Option<&String>, is_python: bool) -> usize {
    let is_name = |c: char| c.is_alphanumeric() || c == '_';
    let follows_value = last.is_some_and(|last| {
        last != "return" && last.ends_with(|c: char| is_name(c) || ")]\"'`".contains(c))
    });
    let quotes = ["\"\"\"", "'''", "\"", "'", "`", "/"];
    let is_quote = |quote: &&&str| {
        text.starts_with(**quote) && (**quote != "/" || !(is_python || follows_value))
    };
    let Some(quote) = quotes.iter().find(is_quote) else {
        let name = text.find(|c| !is_name(c)).unwrap_or(text.len());
        return name.max(text.chars().next().map_or(0, char::len_utf8));
    };
    let mut inside = text.char_indices().skip(quote.len());
    while let Some((at, c)) = inside.next() {
        if c == '\\' {
            inside.next();
        } else if text[at..].starts_with(quote) {
            return at + quote.len();
        }
    }
    text.len()
}

/// Whether words that end in a comma are `(x,`, and not those of a call.
fn is_tuple_of_one(words: &[String]) -> bool {
    let mut depth = 0;
    for (at, word) in words.iter().enumerate().rev().skip(1) {
        match (&**word, depth) {
            (",", 0) => return false,
            ("(", 0) => {
                let before = at.checked_sub(1).map_or("", |at| &words[at]);
                let is_name = before.starts_with(|c: char| c.is_alphabetic() || c == '_');
                return !is_name
                    || ["return", "in", "yield", "else", "or", "and"].contains(&before);
            }
            (")" | "]" | "}", _) => depth += 1,
            ("(" | "[" | "{", _) => depth -= 1,
            _ => {}
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn layout_and_comments_are_left_out() {
        for (extension, a, b) in [
            (
                "py",
                "def f(a,b):\n  return g(a,'x')\n",
                "# Top\ndef f(\n    a,\n    b,\n):\n    \"\"\"Doc.\"\"\"\n\n    return g(a, \"x\")  # why\n",
            ),
            (
                "mjs",
                "export const f=(a)=>[a/2,'x']",
                "/* Top */\nexport const f = (a) => [\n  a / 2, // half\n  \"x\",\n]",
            ),
            ("rb", "a\nb", "a\n\nb\n"),
        ] {
            assert_eq!(words_of(a, extension), words_of(b, extension));
        }
    }

    #[test]
    fn all_else_is_kept() {
        for (extension, a, b) in [
            ("py", "if a:\n  b\n  c\n", "if a:\n  b\nc\n"),
            ("py", "x = '#' + a", "x = '#' + b"),
            ("py", "x = a // 2", "x = a // 3"),
            ("py", "return (a,)", "return (a)"),
            ("py", "x = \"\"\"a\"\"\"\n", "x = \"\"\"b\"\"\"\n"),
            ("js", "s.split(/\\//).map(f)", "s.split(/\\//).map(g)"),
            ("js", "`a // b`", "`a // c`"),
            ("java", "'a' + 1", "\"a\" + 1"),
        ] {
            assert_ne!(words_of(a, extension), words_of(b, extension));
        }
    }

    #[test]
    fn what_a_reference_imports_is_part_of_it() {
        let root = tempfile::tempdir().unwrap();
        fs::create_dir_all(root.path().join("ref/lib")).unwrap();
        for (path, text) in [
            ("ref/a.py", "import os, b\nfrom lib.c import f\nfrom . import d\n"),
            ("ref/b.py", "import a"),
            ("ref/lib/c.py", ""),
            ("ref/d.py", ""),
            ("ref/other.py", ""),
            ("ref/a.mjs", "import { f } from './lib/b.mjs'"),
            ("ref/lib/b.mjs", ""),
        ] {
            fs::write(root.path().join(path), text).unwrap();
        }
        assert_eq!(files("ref/a.py:f", root.path()).len(), 4);
        assert_eq!(files("ref/a.mjs:f", root.path()).len(), 2);
        assert_eq!(files("textwrap:wrap", root.path()).len(), 0);
    }
}

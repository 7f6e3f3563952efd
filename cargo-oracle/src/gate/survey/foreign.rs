//! The files behind a reference in another language.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::words::words_of;
use crate::system::digest::seal;
use crate::system::paths::normalize;

/// The digest of each file that the suite names, and of each that those import from beside them.
pub fn files(text: &str, package_root: &Path) -> BTreeMap<PathBuf, String> {
    let words = shlex::split(&text.replace('\\', "/")).unwrap_or_default();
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
        let digest = match oracle_core::__cli::decode_text(&bytes) {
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

#[cfg(test)]
mod tests {
    use super::*;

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

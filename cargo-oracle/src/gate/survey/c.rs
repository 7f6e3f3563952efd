//! The files behind a side in C.
//!
//! They are found in the text and not by the compiler, so that they are the same on any machine: a
//! header counts whichever `#if` it is under.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use oracle_core::__cli::decode_text;

use super::words::words_of;
use crate::system::digest::seal;
use crate::system::paths::normalize;

/// The flags that a path may be joined to.
const WITH_A_PATH: [&str; 7] =
    ["-I", "-iquote", "-isystem", "-idirafter", "-include", "-imacros", "-L"];

fn path_in(argument: &str) -> &str {
    let joined = WITH_A_PATH.iter().find_map(|flag| argument.strip_prefix(flag));
    joined.unwrap_or(argument)
}

pub fn is_absolute(argument: &str) -> bool {
    Path::new(path_in(argument)).is_absolute()
}

/// The digest of each file that a compiler's `arguments` name, and of each that those may include.
pub fn files(arguments: &[String], package_root: &Path) -> BTreeMap<PathBuf, String> {
    let paths = arguments.iter().map(|argument| package_root.join(path_in(argument)));
    let is_own = |(path, argument): &(PathBuf, &String)| {
        !is_absolute(argument) || path.starts_with(package_root)
    };
    let paths = paths.zip(arguments).filter(is_own).map(|(path, _)| path);
    let (folders, mut pending): (Vec<_>, Vec<_>) = paths.partition(|path| path.is_dir());
    let anywhere = |name: &str, beside: &Path| -> Vec<_> {
        let folders = folders.iter().map(|it| &**it).chain([beside]);
        folders.filter(|_| Path::new(name).is_relative()).map(|folder| folder.join(name)).collect()
    };
    // A flag may name a header, as in `-DCONFIG="config.h"`.
    let mut defined: Vec<_> = arguments.iter().flat_map(|it| it.rsplit('=').next()).collect();
    defined.iter_mut().for_each(|it| *it = it.trim_matches(['"', '<', '>']));
    let mut files = BTreeMap::new();
    pending.extend(defined.iter().flat_map(|name| anywhere(name, package_root)));
    while let Some(path) = pending.pop().map(|path| normalize(&path)) {
        let bytes = (!files.contains_key(&path) && path.is_file()).then(|| fs::read(&path).ok());
        let Some(bytes) = bytes.flatten() else { continue };
        // A compiler lets any byte stand in a comment or a string.
        let latin = |_| bytes.iter().map(|&byte| char::from(byte)).collect();
        let text = decode_text(&bytes).unwrap_or_else(latin);
        // A built library differs from machine to machine.
        if text.contains('\0') {
            continue;
        }
        let text = text.replace("\r\n", "\n").replace("\\\n", "");
        // Each is one token, and not the same as two that stand apart.
        let joined = text.replace("++", "\u{1}").replace("--", "\u{2}").replace("&&", "\u{3}");
        let (mut words, beside) = (words_of(&joined, "c"), path.parent().unwrap_or(package_root));
        // A comment may come before the `#`, and a macro may put the quotes round a name.
        for (_, rest) in text.lines().filter_map(|line| line.split_once('#')) {
            let quoted = rest.split(['"', '<', '>']).skip(1).step_by(2);
            let bare = rest.split([' ', '\t', '(', ')', ',']).filter(|it| it.contains('.'));
            let names = quoted.chain(bare).chain(defined.iter().copied());
            pending.extend(names.flat_map(|name| anywhere(name, beside)));
        }
        for directive in text.lines().filter_map(|line| line.trim_start().strip_prefix('#')) {
            // Here the end of the line matters, and so does a space after a macro's name.
            let name = directive.split_whitespace().nth(1).filter(|_| directive.contains("define"));
            words.push(format!(
                "{} {}",
                words_of(directive, "c").len(),
                name.is_some_and(|it| it.contains('('))
            ));
        }
        files.insert(path, seal(words));
    }
    files
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sources_and_headers_are_locked_by_their_meaning() {
        let root = tempfile::tempdir().unwrap();
        let write = |path: &str, text: &[u8]| {
            fs::create_dir_all(root.path().join(path).parent().unwrap()).unwrap();
            fs::write(root.path().join(path), text).unwrap();
        };
        write(
            "c/a.c",
            b"/* */ #include \"a.h\"\n#ifdef _WIN32\n# include STR(deep/b.h)\n#endif\n#include CONFIG\n",
        );
        write("c/a.h", b"/* \xe9 */\n#define TWICE(x) (2 * (x))\n");
        for path in
            ["inc/deep/b.h", "inc/config.h", "c/more.c", "c/forced.h", "c/other.c", "inc/other.h"]
        {
            write(path, b"#include <stdio.h>\n");
        }
        let arguments = [
            "c/a.c",
            "c/more.c",
            "-Iinc",
            "-I/usr/include",
            "-DCONFIG=\"config.h\"",
            "-include",
            "c/forced.h",
        ];
        let locked = || files(&arguments.map(str::to_owned), root.path());
        let before = locked();
        let names: Vec<_> = before.keys().filter_map(|path| path.file_name()).collect();
        assert_eq!(names, ["a.c", "a.h", "forced.h", "more.c", "config.h", "b.h"]);
        write("c/a.h", b"\xef\xbb\xbf\r\n#define TWICE(x) \\\r\n  (2*(x)) // Tidied.\r\n");
        assert_eq!(locked(), before);
        for changed in [
            "#define TWICE (x) (2 * (x))",
            "#define TWICE(x)\n(2 * (x))",
            "#define TWICE(x) (3 * (x))",
        ] {
            write("c/a.h", changed.as_bytes());
            assert_ne!(locked(), before, "{changed}");
        }
        let [first, second] = ["a++ + b", "a + ++b"].map(|it| {
            write("c/a.h", it.as_bytes());
            locked()
        });
        assert_ne!(first, second);
    }
}

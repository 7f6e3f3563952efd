//! The flags that the user gives libFuzzer.

use crate::error::{Error, Result};

/// With these, a failing input would be written where no one looks, or by a process that no one
/// watches.
const OURS: [&str; 8] = [
    "artifact_prefix",
    "exact_artifact_path",
    "fork",
    "ignore_remaining_args",
    "jobs",
    "merge",
    "minimize_crash",
    "workers",
];

/// As a worker must have them, which runs in its package's root.
pub fn for_workers(flags: &[String]) -> Result<Vec<String>> {
    let for_workers = |flag: &String| {
        let refuse = |why: &str| Err(Error::Usage(format!("`{flag}` {why}")));
        let parts = flag.strip_prefix('-').and_then(|flag| flag.split_once('='));
        match parts.filter(|(name, _)| !name.starts_with('-')) {
            None => refuse("is no flag of libFuzzer's, which are written `-name=value`"),
            Some((name, _)) if OURS.contains(&name) => {
                refuse("could lose a finding; use `--jobs` or `--merge`, or plain `cargo fuzz`")
            }
            Some(("dict", path)) => std::path::absolute(path)
                .map(|path| format!("-dict={}", path.display()))
                .map_err(Error::io("find", path)),
            Some(_) => Ok(flag.clone()),
        }
    };
    flags.iter().map(for_workers).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flag_that_moves_artifacts_or_is_none_is_refused() {
        let read = |flag: &str| for_workers(&[flag.to_owned()]);
        assert_eq!(read("-max_len=9").unwrap(), ["-max_len=9"]);
        let dictionary = std::env::current_dir().unwrap().join("words");
        assert_eq!(read("-dict=words").unwrap(), [format!("-dict={}", dictionary.display())]);
        for flag in ["-artifact_prefix=a/", "--max_len=9", "-max_len", "corpus"] {
            assert!(read(flag).is_err(), "{flag}");
        }
    }
}

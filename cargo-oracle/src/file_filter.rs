//! Files chosen by name, folder or glob.

use std::path::Path;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

/// With no pattern, it admits every file.
pub struct FileFilter(GlobSet);

impl FileFilter {
    pub fn new(patterns: &[String]) -> Result<Self, globset::Error> {
        let mut set = GlobSetBuilder::new();
        for pattern in patterns {
            // As in `.gitignore`, a bare name is looked for at any depth.
            let depth = if pattern.contains('/') { "" } else { "**/" };
            for glob in [format!("{depth}{pattern}"), format!("{depth}{pattern}/**")] {
                set.add(GlobBuilder::new(&glob).literal_separator(true).build()?);
            }
        }
        set.build().map(Self)
    }

    pub fn admits(&self, shown: &str, path: &Path) -> bool {
        self.0.is_empty() || self.0.is_match(shown) || self.0.is_match(path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_filter_takes_files_folders_and_globs() {
        let admits = |pattern: &str| {
            let filter = FileFilter::new(&[pattern.to_owned()]).unwrap();
            filter.admits("game/src/scan.rs", Path::new("/home/game/src/scan.rs"))
        };
        for pattern in ["game/src/scan.rs", "game/src", "scan.rs", "**/s*.rs", "/home/game"] {
            assert!(admits(pattern), "{pattern}");
        }
        for pattern in ["can.rs", "game/*.rs", "game/sr", "/game"] {
            assert!(!admits(pattern), "{pattern}");
        }
    }
}

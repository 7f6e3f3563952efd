//! The headers of the hunks of a unified diff.

use std::ops::RangeInclusive;

/// The lines that a hunk header says are new, if any are.
pub fn new_lines(header: &str) -> Option<RangeInclusive<usize>> {
    let new = header.strip_prefix("@@ ")?.split(' ').nth(1)?.strip_prefix('+')?;
    let (start, count) = new.split_once(',').unwrap_or((new, "1"));
    let (start, count): (usize, usize) = (start.parse().ok()?, count.parse().ok()?);
    Some(start..=start.checked_add(count.checked_sub(1)?)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hunk_header_gives_its_new_lines() {
        assert_eq!(new_lines("@@ -3 +4 @@ fn f() {"), Some(4..=4));
        assert_eq!(new_lines("@@ -3,0 +4,3 @@"), Some(4..=6));
        assert_eq!(new_lines("@@ -3,2 +2,0 @@"), None);
        assert_eq!(new_lines(&format!("@@ -3 +{},2 @@", usize::MAX)), None);
        assert_eq!(new_lines("+@@ -3 +4 @@"), None);
    }
}

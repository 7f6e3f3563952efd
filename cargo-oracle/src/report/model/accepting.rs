//! Saying that a change is intended: by `NAME`, or for one change alone by `NAME@FINGERPRINT`.

use super::{Comparison, FunctionReport, Report, Unrun};

/// The key of the line in a commit's message that does so.
pub const TRAILER: &str = "Oracle-Accept";

impl Report {
    /// Marks what each flag and each trailer stands for. A name is a whole path, or its end.
    pub fn accept(&mut self, flags: &[String], trailers: &[String]) {
        let Some(revisions) = &mut self.revisions else { return };
        let ends_in = |path: &str, end: &str| path == end || path.ends_with(&format!("::{end}"));
        let given = flags.iter().map(|it| (it, true)).chain(trailers.iter().map(|it| (it, false)));
        let mut idle = Vec::new();
        for (text, is_flag) in given {
            let shown =
                if is_flag { format!("`--accept {text}`") } else { format!("`{TRAILER}: {text}`") };
            let (name, fingerprint) =
                text.rsplit_once('@').map_or((&**text, None), |(name, it)| (name, Some(it)));
            // It would go on excusing whatever later commits do.
            if !is_flag && fingerprint.is_none() {
                self.warnings.push(format!("{shown} has no fingerprint, so it accepts nothing"));
                continue;
            }
            let differing = revisions.functions.iter_mut();
            let differing = differing.filter(|it| it.differs() && ends_in(&it.path(), name));
            let unrun = revisions.unrun.iter_mut();
            let unrun = unrun.filter(|it| ends_in(&it.name, name) || ends_in(name, &it.name));
            let (matching, others): (Vec<_>, Vec<_>) = differing
                .map(|it| (&it.fingerprint, &mut it.accepted))
                .chain(unrun.map(|it| (&it.fingerprint, &mut it.accepted)))
                .partition(|it| fingerprint.is_none() || it.0.as_deref() == fingerprint);
            match (matching.is_empty(), others.is_empty()) {
                (false, _) => matching.into_iter().for_each(|it| *it.1 = true),
                (true, false) => idle.push((name, shown)),
                // A trailer may be for a package that is not selected.
                (true, true) => self.warnings.extend(
                    is_flag.then(|| format!("{shown} matches nothing that differs or was not run")),
                ),
            }
        }
        // A later trailer may have taken its place.
        for (name, shown) in idle {
            let open = revisions.objections().map(FunctionReport::path);
            let unrun = revisions.unrun.iter().filter(|it| !it.accepted).map(|it| it.name.clone());
            if open.chain(unrun).any(|it| ends_in(&it, name) || ends_in(name, &it)) {
                self.warnings
                    .push(format!("{shown} is for another change than the one there is now"));
            }
        }
    }
}

fn acceptance(name: &str, fingerprint: Option<&str>) -> String {
    fingerprint.map_or_else(|| name.to_owned(), |it| format!("{name}@{it}"))
}

impl FunctionReport {
    pub fn differs(&self) -> bool {
        !self.differences.is_empty() || self.outcome == Comparison::Removed
    }

    /// What accepts this change to it, and no other.
    pub fn acceptance(&self) -> String {
        acceptance(&self.path(), self.fingerprint.as_deref())
    }
}

impl Unrun {
    pub fn acceptance(&self) -> String {
        acceptance(&self.name, self.fingerprint.as_deref())
    }
}

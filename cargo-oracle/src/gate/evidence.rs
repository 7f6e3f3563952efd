//! Each run's report, kept under the hash of the tree that it checked.

use std::ffi::OsString;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use std::{fs, io};

use oracle_core::__cli::{Arrange, Shard, write_atomically};
use serde_json::json;

use super::baseline::Baseline;
use super::variables;
use crate::cargo;
use crate::error::Result;
use crate::project::tree::Tree;
use crate::report::gate::Gate;
use crate::report::{Report, Row, Severity};
use crate::system::digest::seal;
use crate::system::paths::slashed;
use crate::system::walk::walk;

/// Beyond this, the oldest reports are removed.
const MOST_BYTES: u64 = 256 << 20;

pub struct Evidence {
    folder: PathBuf,
    /// Of all but the tree that the result depends on.
    key: String,
    root: PathBuf,
}

impl Evidence {
    pub fn new(
        baseline: &Baseline,
        tree: &Tree,
        gate: &Gate,
        shard: Option<Shard>,
    ) -> Result<Self> {
        let Baseline { workspace, local_packages, .. } = baseline;
        let selection = &workspace.selection;
        let access = [selection.offline, selection.locked, selection.frozen];
        let request = json!([gate.level, baseline.filter, shard, gate.base, baseline.is_approved]);
        let mut parts: Vec<OsString> = vec![
            json!([request, selection.flags(), access, gate.environment]).to_string().into(),
            salt(&workspace.oracle_dir()).into(),
            cargo::this_program()?.1.into(),
            tree.hash_of(|path| !tree.counts(path)).into(),
        ];
        parts.extend(variables::private().into_iter().flat_map(<[_; 2]>::from));
        // Cargo also reads what git ignores, and packages that lie outside the repository.
        let mut files: Vec<_> = cargo_config2::Walk::new(&workspace.root).collect();
        let roots = local_packages.iter().chain([&workspace.root]);
        let is_outermost =
            |root: &&PathBuf| !roots.clone().any(|it| it != *root && root.starts_with(it));
        for root in roots.clone().filter(is_outermost) {
            let is_wanted = |path: &Path| {
                let inside = path.strip_prefix(root).unwrap_or(path);
                let is_hidden = inside.iter().any(|name| name.as_encoded_bytes().starts_with(b"."));
                !is_hidden && !workspace.outputs().iter().any(|it| path.starts_with(it))
            };
            files.extend(walk(root, &is_wanted));
        }
        files.arrange();
        files.dedup();
        for path in files {
            let shown = slashed(path.strip_prefix(&tree.top).unwrap_or(&path));
            if !tree.files.contains_key(&shown) {
                // They may be many and large, so each is known by its size and time.
                let stamp = |file: fs::Metadata| (file.len(), file.modified().ok().map(since_1970));
                parts.push(json!([shown, fs::metadata(&path).ok().map(stamp)]).to_string().into());
            }
        }
        let folder = workspace.oracle_dir().join("evidence").join(&gate.tree);
        let key = seal(parts.iter().map(|part| part.as_encoded_bytes()))[..16].to_owned();
        Ok(Self { folder, key, root: workspace.root.clone() })
    }

    /// The latest report of a run like this one, if that left nothing unknown.
    pub fn stored(&self) -> Option<Report> {
        let files = fs::read_dir(&self.folder).ok()?.flatten().map(|entry| entry.path());
        let ending = format!("-{}.json", self.key);
        let latest = files.filter(|path| path.to_string_lossy().ends_with(&ending)).max()?;
        let mut report = Report::from_json(&fs::read_to_string(latest).ok()?).ok()?;
        report.gate.as_mut()?.reused = true;
        // An open criterion stays open until the tree changes.
        let is_settled = |row: &Row| row.severity != Severity::Unknown || row.rule == "criterion";
        (report.rows().iter().all(is_settled) && !variables::has_a_random_seed()).then_some(report)
    }

    pub fn record(&self, report: &mut Report) {
        let time = since_1970(SystemTime::now()).as_millis();
        let path = self.folder.join(format!("{time}-{}-{}.json", std::process::id(), self.key));
        let shown = slashed(path.strip_prefix(&self.root).unwrap_or(&path));
        report.gate.get_or_insert_default().evidence = Some(shown.clone());
        if let Err(error) = write_atomically(&path, &report.to_json()) {
            report.gate.get_or_insert_default().evidence = None;
            report.unknown(
                format!("the evidence could not be written to {shown}: {error}"),
                "make that folder writable, and run it again",
            );
        }
        keep_latest(&self.folder.with_file_name(""), MOST_BYTES);
    }
}

/// Each report's name starts with its time. The very latest stays, however large.
fn keep_latest(evidence: &Path, mut bytes: u64) {
    let mut reports = walk(evidence, &|path| path.extension().is_some_and(|it| it == "json"));
    reports.arrange_by(|a, b| b.file_name().cmp(&a.file_name()));
    for (place, path) in reports.iter().enumerate() {
        bytes = bytes.saturating_sub(fs::metadata(path).map_or(0, |it| it.len()));
        if bytes == 0 && place > 0 {
            let _ = fs::remove_file(path).and_then(|()| fs::remove_dir(path.with_file_name("")));
        }
    }
}

fn since_1970(time: SystemTime) -> Duration {
    time.duration_since(UNIX_EPOCH).unwrap_or_default()
}

/// A report shows the key. With this in it, nobody can try guesses of a password against that. It is
/// kept outside the folder of evidence, which CI may publish. If it can't be kept, nothing is reused.
fn salt(folder: &Path) -> String {
    let new = seal([0, 1, 2, 3].map(|it| RandomState::new().hash_one(it).to_le_bytes()));
    let path = folder.join("salt");
    let keep = || {
        fs::create_dir_all(folder)?;
        let draft = tempfile::NamedTempFile::new_in(folder)?;
        fs::write(&draft, &new)?;
        // Of two runs at once, the first decides.
        io::Result::Ok(draft.persist_noclobber(&path)?)
    };
    let kept = fs::read_to_string(&path).or_else(|_| {
        let _another_was_first = keep();
        fs::read_to_string(&path)
    });
    kept.ok().filter(|kept| kept.len() == new.len()).unwrap_or(new)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_oldest_reports_make_room() {
        let folder = tempfile::tempdir().unwrap();
        let paths = ["c/1.json", "a/2.json", "b/3.json"].map(|it| folder.path().join(it));
        paths.iter().for_each(|path| write_atomically(path, "12345").unwrap());
        for (bytes, left) in [(16, [true; 3]), (12, [false, true, true]), (1, [false, false, true])]
        {
            keep_latest(folder.path(), bytes);
            assert_eq!(paths.each_ref().map(|it| it.with_file_name("").exists()), left);
        }
    }

    #[test]
    fn each_target_folder_has_a_salt_of_its_own() {
        let [a, b] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        assert_eq!(salt(a.path()), salt(a.path()));
        assert_ne!(salt(a.path()), salt(b.path()));
    }
}

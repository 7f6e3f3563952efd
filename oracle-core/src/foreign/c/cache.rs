//! What the compiler has made, kept under the target folder by all that went into it.
//!
//! A file appears under its name only once it is whole, so any number of processes may build at once.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, SystemTime};
use std::{env, fs, io, process};

use crate::sync::locked;
use crate::sys::worker::{create_program, is_public};
use crate::text::stable_hash;

/// Each edit leaves a program behind. One that is still wanted after this long is built again.
const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 3600);

pub(super) struct Cache {
    /// The target folder's, and then a temporary one for a sandbox, which can only read the first.
    folders: Vec<PathBuf>,
    /// What the paths of the sources are relative to.
    root: PathBuf,
}

pub(super) struct Made {
    pub path: PathBuf,
    /// What it was made from.
    pub sources: Vec<String>,
}

impl Cache {
    #[inline]
    pub fn new(root: &Path) -> Cache {
        let program = env::current_exe().unwrap_or_default();
        let is_target =
            |it: &&Path| it.join("CACHEDIR.TAG").exists() || it.join(".rustc_info.json").exists();
        let target = program.ancestors().find(is_target).or(program.parent());
        let temporary = Some(env::temp_dir()).filter(|folder| !is_public(folder));
        let folders = target.map(Path::to_owned).into_iter().chain(temporary);
        Cache { folders: folders.map(|it| it.join("oracle-c")).collect(), root: root.to_owned() }
    }

    /// `make` writes the file that it is given, and gives the files that it read.
    pub fn get<E: From<io::Error>>(
        &self,
        recipe: &str,
        make: &dyn Fn(&Path) -> Result<Vec<String>, E>,
    ) -> Result<Made, E> {
        // So that the suites of one process do not all compile what they share.
        static TURNS: [Mutex<()>; 16] = [const { Mutex::new(()) }; 16];
        let hash = stable_hash(recipe.as_bytes());
        let (key, _turn) = (format!("{hash:016x}"), locked(&TURNS[hash as usize % TURNS.len()]));
        for folder in &self.folders {
            let Ok(list) = fs::read_to_string(folder.join(&key)) else { continue };
            let sources: Vec<_> = list.lines().map(str::to_owned).collect();
            let path = folder.join(self.name(&key, &sources));
            if age(&path).is_some_and(|age| age < KEPT_FOR) {
                return Ok(Made { path, sources });
            }
        }
        let (draft, began) = (self.draft(&key)?, SystemTime::now());
        let sources = make(&draft).inspect_err(|_| _ = fs::remove_file(&draft))?;
        let path = draft.with_file_name(self.name(&key, &sources));
        // An edit during the build would leave the old code under the name of the new.
        let is_edited = |source: &String| {
            modified(&self.root.join(source))
                .is_some_and(|time| time > began && time.elapsed().is_ok())
        };
        if sources.iter().any(is_edited) {
            return Ok(Made { path: draft, sources });
        }
        sweep(&draft);
        fs::rename(&draft, &path)?;
        fs::write(&draft, sources.join("\n"))?;
        fs::rename(&draft, draft.with_file_name(key))?;
        Ok(Made { path, sources })
    }

    /// The system's headers are many, and change only by being replaced, so their times will do.
    #[inline]
    fn name(&self, key: &str, sources: &[String]) -> String {
        let mut state = String::new();
        for source in sources {
            let path = self.root.join(source);
            state += &match is_system(source) {
                true => format!("{source} {:?}\n", modified(&path)),
                false => format!("{source} {:?}\n", fs::read(path).ok().map(|it| stable_hash(&it))),
            };
        }
        format!("{key}-{:016x}.o", stable_hash(state.as_bytes()))
    }

    /// An empty file of our own.
    #[inline]
    fn draft(&self, key: &str) -> io::Result<PathBuf> {
        static DRAFTS: AtomicU64 = AtomicU64::new(0);
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let name = format!("{key}-{}-{}-{now}.o", process::id(), DRAFTS.fetch_add(1, Relaxed));
        let mut first_error = None;
        for folder in &self.folders {
            match fs::create_dir_all(folder).and_then(|()| create_program(&folder.join(&name))) {
                Ok(()) => return Ok(folder.join(name)),
                Err(error) => {
                    _ = first_error.get_or_insert(format!("{}: {error}", folder.display()))
                }
            }
        }
        Err(io::Error::other(first_error.unwrap_or_default()))
    }
}

#[inline]
pub(super) fn is_system(source: &str) -> bool {
    let folders =
        ["/usr/include/", "/usr/lib/", "/usr/lib64/", "/usr/bin/../", "/Library/Developer/"];
    folders.iter().any(|folder| source.starts_with(folder))
}

#[inline]
fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

#[inline]
fn age(path: &Path) -> Option<Duration> {
    Some(modified(path)?.elapsed().unwrap_or_default())
}

/// Removes what was made long ago, beside `draft`. For a day before, nothing has started to use it.
#[inline]
fn sweep(draft: &Path) {
    for entry in draft.with_file_name("").read_dir().into_iter().flatten().flatten() {
        if age(&entry.path()) > Some(KEPT_FOR + Duration::from_secs(24 * 3600)) {
            let _only_space_is_lost = fs::remove_file(entry.path());
        }
    }
}

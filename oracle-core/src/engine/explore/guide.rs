//! What `cargo oracle` adds to a search when it has instrumented the code under test.

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock};
use std::time::Duration;
use std::{env, fs, io};

use crate::generate::Part;
use crate::json::Json;
use crate::order::Arrange;
use crate::store::corpus::MARK;
use crate::sync::locked;
use crate::sys::coverage::Recorder;
use crate::text::stable_hash;
use crate::vecs::CollectVec;

/// From each folder.
const MAX_STORED: usize = 4096;

/// The CLI's orders.
#[derive(Json)]
#[allow(missing_docs, reason = "public only for the CLI")]
pub struct Guidance {
    /// The file that says which edges are in the code under test.
    pub map: String,
    /// The file in which to say which of them were reached.
    pub reached: String,
    /// Folders of inputs to start from, in the fuzzer's layout.
    pub corpora: Vec<String>,
    /// The folder that gets those that are kept.
    pub kept: Option<String>,
    /// How long to go on after the generated cases, at least.
    pub time: Option<Duration>,
}

impl Guidance {
    /// It holds them as JSON.
    pub const VARIABLE: &str = "ORACLE_GUIDANCE";
}

pub(crate) struct Guide {
    pub orders: Guidance,
    pub recorder: Recorder,
    /// The edges that were reached before the count last began anew.
    earlier: Mutex<Vec<u8>>,
}

impl Guide {
    /// What is reached is noted from the first call on.
    pub fn get() -> Option<&'static Guide> {
        static GUIDE: OnceLock<Option<Guide>> = OnceLock::new();
        let load = || {
            let text = env::var(Guidance::VARIABLE).ok()?;
            let orders = Guidance::from_value(&serde_json::from_str(&text).ok()?).ok()?;
            let recorder = Recorder::load(&fs::read(&orders.map).ok()?)?;
            let earlier = Mutex::new(vec![0; recorder.reached().len()]);
            Some(Guide { recorder, orders, earlier })
        };
        GUIDE.get_or_init(load).as_ref()
    }

    /// How many edges have been reached since the count began anew.
    pub fn reached(&self) -> u32 {
        self.recorder.reached().iter().map(|edge| u32::from(edge.load(Relaxed))).sum()
    }

    pub fn count_anew(&self) {
        for (earlier, edge) in locked(&self.earlier).iter_mut().zip(self.recorder.reached()) {
            *earlier |= edge.swap(0, Relaxed);
        }
    }

    pub fn tell_reached(&self) {
        self.count_anew();
        let _the_cli_says_so = fs::write(&self.orders.reached, &*locked(&self.earlier));
    }

    /// A corpus only saves time, so what can't be read is passed over.
    pub fn stored(&self) -> Vec<Vec<u8>> {
        let folders = self.orders.corpora.iter();
        let files = folders.flat_map(|folder| files_in(folder).into_iter().take(MAX_STORED));
        let mut inputs = files.filter_map(|file| fs::read(file).ok()).collect_vec();
        inputs.arrange();
        inputs.dedup();
        inputs
    }

    /// Puts `kept` in the place of what the last run kept.
    pub fn store(&self, kept: &mut dyn Iterator<Item = Vec<Part>>) -> io::Result<()> {
        let Some(folder) = &self.orders.kept else { return Ok(()) };
        fs::create_dir_all(folder)?;
        let mut stale = files_in(folder);
        for parts in kept {
            let bytes = parts.iter().map(Part::bytes).collect_vec().join(&MARK[..]);
            let path = Path::new(folder).join(format!("{:016x}", stable_hash(&bytes)));
            match stale.binary_search(&path) {
                Ok(at) => drop(stale.remove(at)),
                Err(_) => fs::write(path, bytes)?,
            }
        }
        stale.iter().try_for_each(fs::remove_file)
    }
}

fn files_in(folder: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files = entries.map(|entry| entry.path()).collect_vec();
    files.arrange();
    files
}

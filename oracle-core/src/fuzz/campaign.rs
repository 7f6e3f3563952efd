//! A target's side of `cargo oracle fuzz`: it writes each failure down and goes on.
//!
//! They talk through files, since what the suite's code prints is dropped.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;
use std::{env, process, thread};

use super::{say, seeds};
use crate::engine::evaluate::fault::{self, Fault, Key};
use crate::engine::evaluate::harness::Harness;
use crate::engine::evaluate::input_maker::InputMaker;
use crate::json::Json;
use crate::protocol::campaign::{CampaignOrders, VARIABLE};
use crate::store::write_atomically;
use crate::suite::settings::Settings;
use crate::sync::locked;
use crate::sys;
use crate::text::stable_hash;

const BETWEEN_COUNTS: Duration = Duration::from_millis(100);

static EXECUTED: AtomicU64 = AtomicU64::new(0);
static CHECKED: AtomicU64 = AtomicU64::new(0);
static COUNTS: Mutex<Option<File>> = Mutex::new(None);

pub(super) struct Campaign {
    artifacts: PathBuf,
    /// `None` stands for an input that makes the run unknown.
    seen: Vec<Option<Key>>,
}

impl Campaign {
    /// `None` under plain `cargo fuzz run`.
    pub fn orders() -> Option<CampaignOrders> {
        Json::from_value(&env::var(VARIABLE).ok()?.parse().ok()?).ok()
    }

    /// If the orders are to write seeds, it does that and exits.
    pub fn join(maker: &mut InputMaker, settings: &Settings, orders: CampaignOrders) -> Campaign {
        *locked(&COUNTS) = orders.counts.as_ref().map(|path| {
            File::create(path).unwrap_or_else(|error| give_up(Path::new(path), &error))
        });
        let parent = sys::parent_id();
        thread::spawn(move || keep_in_touch(parent));
        sys::fuzzing::at_exit(publish_counts);
        if let Some(folder) = &orders.seeds {
            let written = seeds::write(maker, settings, Path::new(folder));
            written.unwrap_or_else(|error| give_up(Path::new(folder), &error));
            process::exit(0);
        }
        Campaign { artifacts: orders.artifacts.into(), seen: Vec::new() }
    }

    pub fn count(&self, was_checked: bool) {
        EXECUTED.fetch_add(1, Relaxed);
        CHECKED.fetch_add(was_checked.into(), Relaxed);
    }

    #[cold]
    pub fn note(&mut self, harness: &Harness, faults: &[Fault], bytes: &[u8]) {
        for fault in faults {
            if !self.seen.iter().flatten().any(|seen| *seen == fault.key) {
                self.write(fault::identify(harness, fault).0.name(), Some(&fault.key), bytes);
            }
        }
    }

    #[cold]
    pub fn note_unknown(&mut self, cause: &str, bytes: &[u8]) {
        if !self.seen.contains(&None) {
            self.write(cause, None, bytes);
        }
    }

    /// Named for the failure, so that each has one file however many workers come on it.
    fn write(&mut self, kind: &str, key: Option<&Key>, bytes: &[u8]) {
        let id = key.map_or("None".to_owned(), |key| format!("Some({key})"));
        let hash = stable_hash(id.as_bytes()) >> 16;
        let path = self.artifacts.join(format!("{kind}-{hash:012x}"));
        write_atomically(&path, bytes).unwrap_or_else(|error| give_up(&path, &error));
        self.seen.push(key.cloned());
    }
}

/// Publishes the counts for as long as the campaign lives.
///
/// On a thread of its own, since libFuzzer would take a look at the clock for new coverage.
fn keep_in_touch(parent: Option<u32>) {
    while sys::parent_id() == parent {
        thread::sleep(BETWEEN_COUNTS);
        publish_counts();
    }
    sys::exit(1)
}

extern "C" fn publish_counts() {
    if let Some(file) = &mut *locked(&COUNTS) {
        let words = [&CHECKED, &EXECUTED].map(|count| count.load(Relaxed).to_le_bytes());
        let _then_none_count = file.rewind().and_then(|()| file.write_all(words.as_flattened()));
    }
}

fn give_up(path: &Path, error: &io::Error) -> ! {
    say(&format!("oracle: cannot write {}: {error}\n", path.display()));
    process::exit(1)
}

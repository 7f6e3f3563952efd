//! One bracket round a whole process, for a test that has no engine to arm the switch.
//!
//! The orders come in a variable, so a program that the test starts obeys them too.

use std::cell::Cell;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Once, OnceLock};
use std::{env, process};

use crate::VARIANT_MASK;

/// Its value comes from [`orders`].
pub const VARIABLE: &str = "__ORACLE_SWITCH";

/// In the place of a mutant's switch: run the original, and log what it reaches and burns.
pub const TRACE: u64 = u64::MAX;

/// The log is a list of numbers. A probe has none of these bits.
const GRANT: u64 = 1;
const RAN_DRY: u64 = 2;

pub(crate) struct Orders {
    pub switch: u64,
    pub fuel: u64,
    path: PathBuf,
    log: OnceLock<Option<File>>,
}

static STARTED: Once = Once::new();
static ORDERS: OnceLock<Orders> = OnceLock::new();

/// The probes that are in the log. It takes no allocation, since the allocator may be rewritten code.
static LOGGED: [AtomicU64; 1 << 17] = [const { AtomicU64::new(0) }; 1 << 17];

thread_local! {
    static IS_READING: Cell<bool> = const { Cell::new(false) };
}

/// A `switch` of 0 is the original. A trace is granted twice the fuel each time that it runs out.
pub fn orders(switch: u64, fuel: u64, log: &Path) -> String {
    format!("{switch} {fuel} {}", log.display())
}

/// What all the processes that had the same orders have logged.
#[derive(Debug, Default)]
pub struct Log {
    pub probes: Vec<u64>,
    /// The most that a trace had to be granted.
    pub fuel: u64,
    pub ran_dry: bool,
}

impl Log {
    pub fn read(bytes: &[u8]) -> Self {
        let mut log = Self::default();
        for entry in bytes.as_chunks().0.iter().map(|&entry| u64::from_le_bytes(entry)) {
            match entry & VARIANT_MASK {
                0 => log.probes.push(entry),
                GRANT => log.fuel = log.fuel.max(entry & !VARIANT_MASK),
                _ => log.ran_dry = true,
            }
        }
        log.probes.sort_unstable();
        log.probes.dedup();
        log
    }
}

/// The first call hands the orders to `obey`, if there are any. Other threads wait for that.
#[inline]
pub(crate) fn start(obey: fn(&Orders)) {
    if !STARTED.is_completed() {
        read(obey);
    }
}

#[cold]
fn read(obey: fn(&Orders)) {
    let parsed = || {
        let text = env::var(VARIABLE).ok()?;
        let mut words = text.splitn(3, ' ');
        let (switch, fuel) = (words.next()?.parse().ok()?, words.next()?.parse().ok()?);
        let orders = Orders { switch, fuel, path: words.next()?.into(), log: OnceLock::new() };
        if switch == TRACE {
            orders.log();
        }
        Some(orders)
    };
    // Reading allocates, which may lead back here.
    if !IS_READING.replace(true) {
        STARTED.call_once(|| parsed().into_iter().for_each(|it| obey(ORDERS.get_or_init(|| it))));
    }
}

/// `None` where an engine works the switch.
pub(crate) fn given() -> Option<&'static Orders> {
    ORDERS.get()
}

impl Orders {
    fn log(&self) -> Option<&File> {
        self.log.get_or_init(|| File::options().append(true).open(&self.path).ok()).as_ref()
    }

    /// At once, since nothing tells us when the process ends.
    fn write(&self, entry: u64) {
        let _ = self.log().map(|mut log| log.write_all(&entry.to_le_bytes()));
    }

    pub fn log_probe(&self, probe: u64) {
        let first = (probe >> VARIANT_MASK.count_ones()) as usize % LOGGED.len();
        for slot in LOGGED[first..].iter().take(64) {
            match slot.compare_exchange(0, probe, Relaxed, Relaxed) {
                Ok(_) => break,
                Err(known) if known == probe => return,
                Err(_) => {}
            }
        }
        self.write(probe);
    }

    /// Returns only in a trace, which is to have `total` from now on. Unwinding would not do, since
    /// a test may catch that, or expect it.
    pub fn run_dry(&self, total: u64) {
        if self.switch != TRACE {
            self.write(RAN_DRY);
            process::exit(113);
        }
        self.write(total & !VARIANT_MASK | GRANT);
    }
}

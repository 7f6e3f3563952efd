//! One libFuzzer process for each job. They share the corpus, and one that dies is replaced.
//!
//! libFuzzer's own `-fork` and `-jobs` pass paths through a shell unquoted, so they are not used.

use std::time::{Duration, Instant};
use std::{fs, thread};

use oracle_core::__cli::campaign::CampaignOrders;

use super::TICK;
use super::fuzzer::{Fuzzer, Process};
use crate::error::{Error, Result};

pub struct FuzzWorkers<'a> {
    fuzzer: &'a Fuzzer<'a>,
    /// How many have yet to finish.
    jobs: usize,
    flags: &'a [String],
    /// Each with its place in `counts`.
    running: Vec<(Process, usize)>,
    /// The file in which each process, past or present, has its counts.
    counts: Vec<String>,
    pub deaths: usize,
}

impl<'a> FuzzWorkers<'a> {
    pub fn new(fuzzer: &'a Fuzzer, jobs: usize, flags: &'a [String]) -> Self {
        Self { fuzzer, jobs, flags, running: Vec::new(), counts: Vec::new(), deaths: 0 }
    }

    pub fn keep_running(&mut self) -> Result<()> {
        self.bury()?;
        while self.running.len() < self.jobs {
            let (fuzzer, number) = (self.fuzzer, self.counts.len());
            let counts = fuzzer.scratch.path().join(format!("{number}.counts"));
            let counts = counts.to_string_lossy().into_owned();
            let mut command = fuzzer.command(&fuzzer.binary, &fuzzer.target.artifacts());
            // A quieter worker would not say that it has finished.
            command.args(self.flags).arg("-verbosity=1");
            // What is new goes in the first folder.
            command.args([fuzzer.target.corpus(), fuzzer.seeds()]);
            let orders = CampaignOrders { counts: Some(counts.clone()), ..fuzzer.orders.clone() };
            self.running.push((fuzzer.start(&mut command, &number.to_string(), &orders)?, number));
            self.counts.push(counts);
        }
        Ok(())
    }

    pub fn have_finished(&self) -> bool {
        self.jobs == 0
    }

    fn bury(&mut self) -> Result<()> {
        for place in (0..self.running.len()).rev() {
            let Some(status) = self.running[place].0.wait(Duration::ZERO)? else { continue };
            let (process, _) = self.running.swap_remove(place);
            if status.success() && process.has_finished() {
                self.jobs -= 1;
                continue;
            }
            let Some(artifact) = process.artifact() else {
                let said = process.last_words();
                let what = format!("a worker ended ({status}) and named no input:\n{said}");
                return Err(Error::Build(what));
            };
            self.deaths += 1;
            self.fuzzer.withdraw(&artifact)?;
        }
        Ok(())
    }

    fn counts_of(&self, number: usize) -> [u64; 2] {
        match fs::read(&self.counts[number]).unwrap_or_default().as_chunks().0 {
            &[checked, executed] => [checked, executed].map(u64::from_le_bytes),
            _ => [0, 0],
        }
    }

    /// How many inputs were checked, and how many were run.
    pub fn counts(&self) -> [u64; 2] {
        let each = (0..self.counts.len()).map(|number| self.counts_of(number));
        each.fold([0, 0], |[a, b], [checked, executed]| [a + checked, b + executed])
    }

    /// Ends each worker once it is seen to move on. One that is stuck may have found a hang, so it
    /// is left until libFuzzer writes that input down.
    pub fn finish(&mut self) -> Result<()> {
        let before: Vec<_> = (0..self.counts.len()).map(|number| self.counts_of(number)).collect();
        // libFuzzer looks at the clock every half of the timeout.
        let (began, patience) = (Instant::now(), 2 * self.fuzzer.timeout + 50 * TICK);
        while !self.running.is_empty() {
            if began.elapsed() > patience {
                return Err(Error::Build("a worker is stuck, and named no input".into()));
            }
            thread::sleep(TICK);
            self.bury()?;
            let mut running = std::mem::take(&mut self.running);
            running.retain(|&(_, number)| self.counts_of(number) == before[number]);
            self.running = running;
        }
        Ok(())
    }
}

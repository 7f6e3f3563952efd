//! Runs programs on both versions, each in a process and a sandbox of its own.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use oracle_driver::wire::{Limits, NO_OBSERVER, Orders, Record, Status, Step, Summary, Writer};
use tempfile::TempDir;

use crate::error::{Error, Result};
use crate::system::files::temporary_folder;
use crate::system::process::children;
use crate::system::process::parallel::both;
use crate::system::process::sandbox::Sandbox;

/// After this many deaths, the rest of a batch is given up. A hang counts for all of them.
const MOST_DEATHS: usize = 16;

/// What became of one program.
#[derive(Clone, Default)]
pub struct Transcript {
    /// Each with what it printed.
    pub steps: Vec<(Step, String)>,
    pub summary: Summary,
}

pub struct Side {
    harness: PathBuf,
    pub orders: Orders,
    scratch: TempDir,
    pub sandbox: Option<Sandbox>,
    /// Paths that are no difference between the versions, each with what stands for it.
    pub paths: Vec<(String, &'static str)>,
}

/// A program as the harness reads it, with its limits in each version.
pub type Job<'a> = (&'a [u8], [Limits; 2]);

impl Side {
    /// `top` is the folder of its source.
    pub fn new(harness: PathBuf, top: &Path, orders: Orders, is_sandboxed: bool) -> Result<Self> {
        let scratch = temporary_folder()?;
        let work = scratch.path().join("work");
        fs::create_dir(&work).map_err(Error::io("create", &work))?;
        let paths =
            [(&work, "."), (&harness, "harness"), (&top.join(""), ""), (&top.to_owned(), ".")];
        let paths = paths.map(|(path, stand_in)| (path.display().to_string(), stand_in)).into();
        Ok(Self {
            sandbox: is_sandboxed.then(|| Sandbox::new(vec![work])),
            harness,
            orders,
            scratch,
            paths,
        })
    }

    /// From now on its harness is a copy, which no other build will replace.
    pub fn detach(&mut self) -> Result<()> {
        let copy = self.scratch.path().join(self.harness.file_name().unwrap_or_default());
        if copy != self.harness {
            fs::copy(&self.harness, &copy).map_err(Error::io("copy", &self.harness))?;
            self.paths.insert(0, (copy.display().to_string(), "harness"));
            self.harness = copy;
        }
        Ok(())
    }

    /// There may be fewer transcripts than jobs. Unless it `is_guided`, nothing new is reported.
    fn run(&self, version: usize, jobs: &[Job], is_guided: bool) -> Result<Vec<Transcript>> {
        let (mut transcripts, mut deaths) = (Vec::new(), 0);
        while transcripts.len() < jobs.len() && deaths < MOST_DEATHS {
            let mut input = Writer::default();
            match is_guided {
                true => self.orders.write(&mut input),
                false => {
                    Orders { known: Default::default(), ..self.orders.clone() }.write(&mut input)
                }
            }
            for (program, limits) in &jobs[transcripts.len()..] {
                limits[version].write(&mut input);
                input.bytes(program);
            }
            let (output, status) = self.start(&input.0).map_err(Error::io("run", &self.harness))?;
            let (mut rest, mut steps, count) = (&output[..], Vec::new(), transcripts.len());
            let last_words = loop {
                let (printed, record) = Record::take(&mut rest);
                let printed = String::from_utf8_lossy(printed).into_owned();
                match record {
                    Some(Record::Step(step)) => steps.push((step, printed)),
                    Some(Record::Summary(summary)) => {
                        transcripts.push(Transcript { steps: std::mem::take(&mut steps), summary })
                    }
                    None => break printed,
                }
            };
            // What ran until then may hold a difference.
            if children::interrupted() {
                break;
            }
            let has_rested = status.success() && steps.is_empty() && transcripts.len() > count;
            if has_rested || transcripts.len() == jobs.len() {
                continue;
            }
            if steps.last().is_some_and(|it| it.0.status == Status::OutOfTime) {
                deaths = MOST_DEATHS;
            } else {
                let is_full = last_words.contains("memory allocation of");
                let text = match last_words.contains("overflowed its stack") {
                    true => "overflows the stack".into(),
                    false => format!("ends the process, with {status}"),
                };
                let status = if is_full { Status::OutOfMemory } else { Status::Died };
                steps.push((Step::new(status, vec![(NO_OBSERVER, text)]), String::new()));
                deaths += 1;
            }
            transcripts.push(Transcript { steps, summary: Summary::default() });
            // It had no time to clear up.
            let work = self.scratch.path().join("work");
            fs::remove_dir_all(&work)
                .and_then(|()| fs::create_dir(&work))
                .map_err(Error::io("empty", &work))?;
        }
        Ok(transcripts)
    }

    fn start(&self, input: &[u8]) -> io::Result<(Vec<u8>, std::process::ExitStatus)> {
        let (mut stdin, path) = (tempfile::tempfile()?, self.scratch.path().join("output"));
        stdin.write_all(input).and_then(|()| stdin.rewind())?;
        // What it prints goes between its records, in order.
        let mut output = File::options().read(true).append(true).create(true).open(&path)?;
        let mut command = Command::new(&self.harness);
        command.current_dir(self.scratch.path().join("work")).env("RUST_BACKTRACE", "0");
        command.stdin(stdin).stdout(output.try_clone()?).stderr(output.try_clone()?);
        let mut child = match &self.sandbox {
            Some(sandbox) => sandbox.spawn(&mut command)?,
            None => children::spawn(&mut command)?,
        };
        let (status, mut bytes) = (child.wait()?, Vec::new());
        drop(child);
        output
            .rewind()
            .and_then(|()| output.read_to_end(&mut bytes))
            .and_then(|_| fs::remove_file(path))?;
        Ok((bytes, status))
    }
}

/// The transcripts of the jobs that both versions came to.
pub fn run(sides: &[Side; 2], jobs: &[Job], is_guided: bool) -> Result<Vec<[Transcript; 2]>> {
    let [old, new] = both(|version| sides[version].run(version, jobs, is_guided));
    Ok(old?.into_iter().zip(new?).map(Into::into).collect())
}

//! The `[commands]` of oracle.toml.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use oracle_core::__cli::{Shard, grouped, locked};

use super::baseline::Baseline;
use super::variables::WITHHELD;
use crate::error::{Error, Result};
use crate::project::config::{self, Level};
use crate::project::git;
use crate::report::gate::{CommandRun, Status};
use crate::report::shard::share_of;
use crate::report::{Place, Report};
use crate::system::process::children;
use crate::system::process::deadline::poll;
use crate::system::{platform, progress};

/// This much is kept of the start of the output, and as much of its end.
const KEPT: usize = 64 << 10;

pub fn run_all(
    baseline: &Baseline,
    level: Level,
    shard: Option<Shard>,
    report: &mut Report,
) -> Result<()> {
    let due = baseline.config.commands.iter().filter(|(_, command)| command.level <= level);
    for (name, command) in share_of(shard, due) {
        let line = config::line_of(&format!("commands.{name}.run"), &baseline.own_config.text);
        let (place, mut shell) = (Place::new(config::FILE, line), platform::shell(&command.run));
        shell.current_dir(&baseline.workspace.root);
        let run = run(name, &command.run, place, shell, command.timeout);
        report.gate.get_or_insert_default().commands.push(run);
        if children::interrupted() {
            return Err(Error::Interrupted);
        }
    }
    Ok(())
}

/// `line` is how a person would type `command`.
pub fn run(
    name: &str,
    line: &str,
    place: Place,
    command: Command,
    timeout: Duration,
) -> CommandRun {
    progress::say(&format!("running `{line}`"));
    let (start, output) = (Instant::now(), Arc::default());
    let (verdict, ending) = finish(command, timeout, &output)
        .unwrap_or_else(|error| (Status::Unknown, format!("could not be run: {error}")));
    CommandRun {
        name: name.to_owned(),
        command: line.to_owned(),
        place,
        verdict,
        ending,
        output: locked(&output).text(),
        duration_ms: start.elapsed().as_millis() as u64,
        is_ordinary_tests: false,
    }
}

pub fn set_variables(command: &mut Command) -> &mut Command {
    git::leave_the_hook(command).envs(WITHHELD.map(|name| (name, "")))
}

fn finish(
    mut command: Command,
    timeout: Duration,
    output: &Arc<Mutex<Ends>>,
) -> io::Result<(Status, String)> {
    let (mut reader, writer) = io::pipe()?;
    set_variables(&mut command).stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    let mut child = children::spawn(&mut command)?;
    drop(command);
    let shared = output.clone();
    let listener = thread::spawn(move || {
        let mut buffer = [0; 8192];
        while let Ok(count @ 1..) = reader.read(&mut buffer) {
            locked(&shared).add(&buffer[..count]);
        }
    });
    let status = children::wait_for(&mut child, timeout)?;
    drop(child);
    // Not joined outright: a server that the command left behind may keep the pipe open.
    poll(Duration::from_secs(1), || io::Result::Ok(listener.is_finished().then_some(())))?;
    Ok(match status.map(|it| (it, it.code().filter(|_| platform::signal_of(it).is_none()))) {
        Some((_, Some(0))) => (Status::Pass, "passed".into()),
        Some((_, Some(code))) if platform::NOT_RUN.contains(&code) => {
            (Status::Unknown, format!("could not be run: the shell exited with {code}"))
        }
        Some((_, Some(code))) => (Status::Fail, format!("exited with {code}")),
        Some((status, None)) => (Status::Unknown, format!("was ended by {status}")),
        None => {
            let limit = humantime::format_duration(timeout);
            (Status::Unknown, format!("was stopped at its `timeout` of {limit}"))
        }
    })
}

/// The two ends of a stream of any length.
#[derive(Default)]
struct Ends {
    start: Vec<u8>,
    end: VecDeque<u8>,
    left_out: u64,
}

impl Ends {
    fn add(&mut self, bytes: &[u8]) {
        let (first, later) = bytes.split_at(bytes.len().min(KEPT - self.start.len()));
        self.start.extend(first);
        self.end.extend(later);
        self.left_out += self.end.drain(..self.end.len().saturating_sub(KEPT)).len() as u64;
    }

    fn text(&self) -> String {
        let mut bytes = self.start.clone();
        if self.left_out > 0 {
            bytes.extend(format!("\n… ({} bytes left out) …\n", grouped(self.left_out)).bytes());
        }
        bytes.extend(&self.end);
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

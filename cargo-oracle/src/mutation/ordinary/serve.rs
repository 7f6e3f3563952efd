//! This program as a worker. It enters the sandbox once, and then starts one test process after
//! another, which costs far less than confining each.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, PipeReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, thread};

use oracle_switch::process::{Log, VARIABLE, orders};
use serde::Serialize;

use super::protocol::{Containment, Ending, Program, Reply, Request, Setup, WORKER};
use crate::system::platform;

/// A longer line of output is read in pieces.
const MAX_LINE: u64 = 1 << 16;

/// For the output to end once the tests have. A process that they left may hold it open.
const GRACE: Duration = Duration::from_secs(1);

/// Does a worker's job, if that is what this process was started for.
pub fn intercept() -> Option<ExitCode> {
    env::args_os().nth(1).filter(|argument| argument == WORKER)?;
    Some(serve().map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS))
}

fn serve() -> io::Result<()> {
    let mut lines = io::stdin().lines();
    let entered = enter(serde_json::from_str(&lines.next().transpose()?.unwrap_or_default())?);
    answer(&entered.as_ref().err().map(ToString::to_string))?;
    let (writable, mut program) = (entered?, None);
    for line in lines {
        let mut request: Request = serde_json::from_str(&line?)?;
        program = request.program.take().or(program);
        let program = program.as_ref().ok_or(io::ErrorKind::InvalidInput)?;
        let reply = run(program, &request, &writable[0]);
        writable.iter().for_each(|folder| empty(folder));
        answer(&reply.map_err(|error| error.to_string()))?;
    }
    Ok(())
}

fn answer(message: &impl Serialize) -> io::Result<()> {
    io::stdout().write_all((serde_json::to_string(message)? + "\n").as_bytes())
}

/// Gives the folders that tests may write in. The first is for `TMPDIR`.
fn enter(Setup { containment, scratch, covered }: Setup) -> io::Result<Vec<PathBuf>> {
    platform::limit_tests();
    let own: Vec<_> = (0..=covered.len()).map(|place| scratch.join(place.to_string())).collect();
    own.iter().try_for_each(fs::create_dir)?;
    let mut writable = vec![own[covered.len()].clone()];
    match containment {
        Containment::None => {}
        Containment::Sandbox => platform::confine_tests(&writable, None)?,
        Containment::Namespaces => {
            // The last may hide the scratch folder itself.
            let is_hidden = covered.last().is_some_and(|last| scratch.starts_with(last));
            writable.truncate(usize::from(!is_hidden));
            writable.extend(covered.iter().rev().cloned());
            let covers: Vec<_> = own.into_iter().zip(covered).collect();
            platform::confine_tests(&writable, Some(&covers))?;
        }
    }
    Ok(writable)
}

/// So that no run finds what another has left.
fn empty(folder: &Path) {
    for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
    }
}

fn run(program: &Program, request: &Request, temporary: &Path) -> io::Result<Reply> {
    let log_path = temporary.join(".oracle-log");
    fs::create_dir_all(temporary)?;
    let mut log = File::options().read(true).append(true).create(true).open(&log_path)?;
    let mut command = Command::new(&program.path);
    command.current_dir(&program.folder).envs(program.env.iter().map(|(name, text)| (name, text)));
    command.envs(platform::TEMPORARY.iter().map(|name| (name, temporary)));
    command.env(VARIABLE, orders(request.switch, request.fuel, &log_path));
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    if !request.tests.is_empty() {
        command.args(["--exact", "--test-threads=1", "--color=never"]).args(&request.tests);
    }
    let pipe = (request.tests.len() > 1).then(io::pipe).transpose()?;
    let output = pipe.map(|(reader, writer)| (reader, command.stdout(writer)).0);

    let start = Instant::now();
    let mut child = platform::spawn_leader(&mut command)?;
    drop(command);
    let (group, time, tests) = (child.id(), request.time, request.tests.clone());
    let (starts, started) = mpsc::channel();
    drop(output.map(|output| thread::spawn(move || follow(output, &tests, group, starts))));
    let (running, ended) = mpsc::channel::<()>();
    let watchdog = thread::spawn(move || {
        let is_late = ended.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
        platform::kill_group(group);
        is_late
    });
    let (status, time) = (child.wait()?, start.elapsed());
    drop(running);
    let is_late = watchdog.join().unwrap_or(true);
    let started = std::iter::from_fn(|| started.recv_timeout(GRACE).ok()).collect();

    let mut bytes = Vec::new();
    log.read_to_end(&mut bytes)?;
    let Log { probes, fuel, ran_dry } = Log::read(&bytes);
    let ending = match status.success() {
        false if is_late => Ending::OutOfTime,
        false if ran_dry => Ending::OutOfFuel,
        has_succeeded if has_succeeded != program.should_fail => Ending::Passed,
        _ if platform::signal_of(status).is_some() => Ending::Killed(status.to_string()),
        _ => Ending::Failed,
    };
    Ok(Reply { ending, started, probes, fuel, time })
}

/// Tells which test has started, and ends the process at the first that fails. Tests can print
/// anything, so this is only a hint of which one to run alone.
fn follow(output: PipeReader, tests: &[String], group: u32, starts: mpsc::Sender<usize>) {
    let (mut output, mut line) = (BufReader::new(output), Vec::new());
    let places: std::collections::HashMap<_, _> = tests.iter().map(|it| &**it).zip(0..).collect();
    while output.by_ref().take(MAX_LINE).read_until(b'\n', &mut line).is_ok_and(|read| read > 0) {
        let text = String::from_utf8_lossy(&line);
        let name = text.strip_prefix("test ").and_then(|rest| Some(rest.split_once(" ... ")?.0));
        if let Some(&place) = name.and_then(|it| places.get(it.trim_end_matches(" - should panic")))
        {
            let _ = starts.send(place);
        }
        if text.trim_end().ends_with("FAILED") {
            return platform::kill_group(group);
        }
        line.clear();
    }
}

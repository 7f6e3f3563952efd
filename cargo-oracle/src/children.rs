//! Child processes that can be killed together with all that they started.
//!
//! Killing cargo alone leaves its compilers running, so each child leads a process group. That also
//! hides it from the terminal's Ctrl-C, so a handler of that signal must call [`kill_all`].

use std::io;
use std::ops::{Deref, DerefMut};
use std::process::{self, Command, ExitStatus};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::platform;

struct Registry {
    leaders: Vec<u32>,
    closed: bool,
}

static REGISTRY: Mutex<Registry> = Mutex::new(Registry { leaders: Vec::new(), closed: false });

fn registry() -> MutexGuard<'static, Registry> {
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A running process. Dropping it kills its whole tree.
#[derive(Debug)]
pub struct Child(process::Child);

/// Starts a child. After [`kill_all`] this fails with [`io::ErrorKind::Interrupted`].
pub fn spawn(command: &mut Command) -> io::Result<Child> {
    platform::lead_own_group(command);
    // Held while spawning, so that `kill_all` cannot miss a child that is just starting.
    let mut registry = registry();
    if registry.closed {
        return Err(io::ErrorKind::Interrupted.into());
    }
    let child = command.spawn()?;
    registry.leaders.push(child.id());
    Ok(Child(child))
}

/// `None` if it is still running after `limit`.
pub fn wait_for(child: &mut Child, limit: Duration) -> io::Result<Option<ExitStatus>> {
    let start = Instant::now();
    loop {
        match child.try_wait()? {
            None if start.elapsed() < limit => std::thread::sleep(Duration::from_millis(5)),
            status => return Ok(status),
        }
    }
}

/// Kills every child's tree, and lets no more start.
pub fn kill_all() {
    let mut registry = registry();
    registry.closed = true;
    registry.leaders.iter().copied().for_each(platform::kill_tree);
}

/// Whether [`kill_all`] was called.
pub fn interrupted() -> bool {
    registry().closed
}

impl Drop for Child {
    fn drop(&mut self) {
        let leader = self.0.id();
        platform::kill_tree(leader);
        registry().leaders.retain(|&other| other != leader);
        let _ = self.0.wait();
    }
}

impl Deref for Child {
    type Target = process::Child;

    fn deref(&self) -> &process::Child {
        &self.0
    }
}

impl DerefMut for Child {
    fn deref_mut(&mut self) -> &mut process::Child {
        &mut self.0
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::io::{BufRead, BufReader, Read};
    use std::process::{Command, Stdio};
    use std::time::{Duration, Instant};

    #[test]
    fn dropping_a_child_kills_its_descendants() {
        let mut shell = Command::new("sh");
        shell.args(["-c", "sleep 30 & echo started; wait"]).stdout(Stdio::piped());
        let mut child = super::spawn(&mut shell).unwrap();
        let mut output = BufReader::new(child.stdout.take().unwrap());
        output.read_line(&mut String::new()).unwrap();

        let start = Instant::now();
        drop(child);
        // The pipe stays open for as long as `sleep` lives.
        output.read_to_end(&mut Vec::new()).unwrap();
        assert!(start.elapsed() < Duration::from_secs(20));
    }
}

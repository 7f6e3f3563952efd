//! Runs cargo, rustc or git to its end.

use std::io::{self, BufRead, BufReader, IsTerminal, Read};
use std::process::{Command, Stdio};
use std::thread;

use super::children;
use crate::error::{Error, Result};
use crate::system::progress;

/// The lines of cargo's that tell a waiting user what is going on.
const PROGRESS: [&str; 4] = ["Compiling ", "Blocking ", "Downloading ", "Updating "];

pub struct ToolOutput {
    pub success: bool,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

/// Runs a tool to its end, as a child that an interruption kills.
pub fn run_tool(command: &mut Command) -> Result<ToolOutput> {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let output = children::spawn(command).and_then(|mut child| {
        let stderr = child.stderr.take().expect("stderr is piped");
        let stderr = thread::spawn(move || show_progress(stderr));
        let mut stdout = Vec::new();
        child.stdout.take().expect("stdout is piped").read_to_end(&mut stdout)?;
        let success = child.wait()?.success();
        Ok(ToolOutput { success, stdout, stderr: stderr.join().unwrap_or_default() })
    });
    if children::interrupted() {
        return Err(Error::Interrupted);
    }
    output.map_err(Error::io("run", command.get_program()))
}

/// Passes progress on to a terminal, and returns the other lines.
fn show_progress(stderr: impl Read) -> String {
    let mut rest = String::new();
    for line in BufReader::new(stderr).split(b'\n').map_while(io::Result::ok) {
        let line = String::from_utf8_lossy(&line);
        if !PROGRESS.iter().any(|verb| line.trim_start().starts_with(verb)) {
            rest.extend([&line, "\n"]);
        } else if io::stderr().is_terminal() {
            progress::pass_on(&line);
        }
    }
    rest
}

//! How a call of C died, in words and with its lines.

use std::collections::HashMap;
use std::path::Path;
use std::process::{Command, Stdio};

use super::cache::is_system;
use super::function::CFunction;
use super::glue::{CHECK, GLUE};
use crate::call::Remote;
use crate::sys::Death;

const MAX_FRAMES: usize = 8;

/// For each address, its function and `file:line`, and those that it was inlined in.
#[derive(Default)]
pub(super) struct Lines(HashMap<String, Vec<(String, String)>>);

impl Lines {
    /// The frames that are in the user's code, the innermost first.
    #[inline]
    fn frames(&mut self, addresses: &[&str], program: &Path, root: &Path) -> Vec<(String, String)> {
        let new: Vec<_> = addresses.iter().filter(|it| !self.0.contains_key(**it)).collect();
        let read = |tool| {
            let mut command = Command::new(tool);
            command
                .args(["-a", "-f", "-i", "-C", "-e"])
                .arg(program)
                .args(&new)
                .stdin(Stdio::null());
            command.output().ok().filter(|output| output.status.success())
        };
        if !new.is_empty() {
            let output = ["addr2line", "llvm-addr2line"].into_iter().find_map(read);
            let text = format!(
                "\n{}",
                String::from_utf8_lossy(&output.map(|it| it.stdout).unwrap_or_default())
            );
            let mut answers = text.split("\n0x").skip(1);
            for address in new {
                let lines: Vec<_> = answers.next().unwrap_or_default().lines().skip(1).collect();
                let frames = lines.as_chunks().0.iter();
                let frames = frames.filter_map(|[function, place]| {
                    Some(((*function).to_owned(), users(place, root)?))
                });
                self.0.insert((*address).to_owned(), frames.collect());
            }
        }
        addresses.iter().flat_map(|address| self.0[*address].clone()).collect()
    }
}

/// `file:line` as a report shows it, unless it is unknown or none of the user's.
#[inline]
fn users(place: &str, root: &Path) -> Option<String> {
    let (file, line) = place.split(" (discriminator").next()?.rsplit_once(':')?;
    let is_ours = [GLUE, CHECK, "libsanitizer/", "compiler-rt/"].iter().any(|it| file.contains(it));
    line.parse::<u32>().ok().filter(|&line| line > 0 && !is_ours && !is_system(file))?;
    let file = Path::new(file).strip_prefix(root).unwrap_or(Path::new(file));
    let file: std::path::PathBuf = file.iter().filter(|part| *part != ".").collect();
    Some(format!("{}:{line}", file.display()))
}

/// Addresses differ from run to run.
#[inline]
fn without_addresses(text: &str) -> String {
    let is_address = |word: &str| word.starts_with("0x") && word.len() > 9;
    let words: Vec<_> =
        text.split(' ').map(|word| if is_address(word) { "0x…" } else { word }).collect();
    words.join(" ")
}

/// A check's name in `-fno-sanitize=`, from its name in a report.
#[inline]
fn flag_for(check: &str) -> &str {
    match check {
        "misaligned-pointer-use" => "alignment",
        "null-pointer-use" => "null",
        "out-of-bounds-index" => "bounds",
        "insufficient-object-size" => "object-size",
        "invalid-null-argument" => "nonnull-attribute",
        "invalid-bool-load" => "bool",
        "invalid-enum-load" => "enum",
        "invalid-builtin-use" => "builtin",
        "non-positive-vla-index" => "vla-bound",
        "unreachable-call" => "unreachable",
        "missing-return" => "return",
        _ if check.starts_with("nullptr-") => "pointer-overflow",
        _ => check.trim_start_matches("invalid-"),
    }
}

/// From the driver's `put_death`.
#[inline]
pub(super) fn read(
    record: &str,
    function: &CFunction,
    lines: &mut Lines,
    program: &Path,
    root: &Path,
) -> Remote {
    let fields: Vec<_> = record.split('\n').collect();
    let [kind, code, what, check, file, ref addresses @ ..] = fields[..] else {
        return Remote { death: Some(Death::Silent), ..Remote::default() };
    };
    let (code, mut frames) =
        (code.parse::<i32>().unwrap_or(0), lines.frames(addresses, program, root));
    let verb = |is_write: i32| if is_write == 1 { "wrote" } else { "read" };
    let argument = function.parameters.get(code as usize / 2);
    let argument = argument.map_or("the result's length".into(), |it| format!("`{}`", it.0));
    let (death, told) = match kind {
        "past" => {
            (Death::MemoryError, format!("{} past the end of {argument} ({what})", verb(code % 2)))
        }
        "before" => (
            Death::MemoryError,
            format!("{} before the start of {argument} ({what})", verb(code % 2)),
        ),
        "memory" if code > 0 => {
            (Death::MemoryError, format!("{} where it may not ({what})", verb(code - 1)))
        }
        "memory" => (Death::MemoryError, format!("misused memory ({what})")),
        "oversized" => {
            (Death::MemoryError, "gave a length below 0, or a result of more than 64 MiB".into())
        }
        "undefined" => {
            let (first, rest) = what.split_at_checked(1).unwrap_or(("", what));
            (
                Death::Undefined,
                format!(
                    "failed UBSan's check `{}` ({}{})",
                    flag_for(check),
                    first.to_lowercase(),
                    without_addresses(rest)
                ),
            )
        }
        "assert" => (Death::Signal(code), format!("failed the assertion `{what}`")),
        "signal" => (Death::Signal(code), Death::Signal(code).describe()),
        "stack" => (Death::StackOverflow, Death::StackOverflow.describe()),
        "hang" => (Death::Hang, "was still running".into()),
        "exit" => (Death::Exit, format!("called `exit({code})`")),
        _ => (Death::OutOfMemory, Death::OutOfMemory.describe()),
    };
    if death == Death::StackOverflow {
        // Which frame is the last to fit is a matter of chance.
        let all = frames.clone();
        frames.retain(|frame| {
            all.len() < MAX_FRAMES || all.iter().filter(|it| *it == frame).count() > 1
        });
        frames.sort();
    }
    frames.dedup();
    let reported = users(&format!("{file}:{code}"), root).filter(|_| death == Death::Undefined);
    let place = reported.or(frames.first().map(|frame| frame.1.clone()));
    let stack =
        frames.iter().take(MAX_FRAMES).map(|(function, place)| format!("{function} at {place}"));
    Remote {
        told: format!("{told}{}", place.as_ref().map(|at| format!(" at {at}")).unwrap_or_default()),
        // One loop or one recursion may be stopped at any of its lines.
        identity: place.filter(|_| !death.is_exhaustion()).unwrap_or_default(),
        is_exception: false,
        traceback: (frames.len() > 1).then(|| stack.collect::<Vec<_>>().join("\n")),
        death: Some(death),
    }
}

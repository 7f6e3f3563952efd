//! Progress on standard error: a bar on a terminal, and now and then a line elsewhere.

use std::io::{self, IsTerminal, Write};
use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use oracle_core::__cli::{escaped, grouped};

const BETWEEN_LINES: Duration = Duration::from_secs(5);

/// Several may be under way at once, and lines are printed above them.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

pub struct Progress {
    bar: ProgressBar,
    /// When the last line was printed, if lines are printed.
    last_line: Option<Mutex<Instant>>,
}

pub fn say(line: &str) {
    pass_on(&format!("oracle: {}", escaped(line)));
}

/// Prints a line as it is. A log that is closed must not end the run.
pub fn pass_on(line: &str) {
    let _ = BARS.suspend(|| writeln!(io::stderr(), "{line}"));
}

impl Progress {
    pub fn new(steps: usize) -> Self {
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed} {wide_msg}");
        let bar = BARS.add(ProgressBar::new(steps as u64).with_finish(ProgressFinish::AndClear));
        bar.set_style(style.expect("the template is valid").progress_chars("=> "));
        let has_lines = !io::stderr().is_terminal() || bar.is_hidden();
        if !has_lines {
            bar.enable_steady_tick(Duration::from_millis(500));
        }
        Self { bar, last_line: has_lines.then(|| Mutex::new(Instant::now())) }
    }

    /// Says what the next steps are.
    pub fn begin(&self, what: &str) {
        self.bar.set_message(escaped(what));
        if self.last_line.is_some() {
            say(what);
        }
    }

    /// For work that is told better in words than in steps.
    pub fn update(&self, done: u64, state: &str) {
        self.bar.set_position(done);
        self.bar.set_message(escaped(state));
        self.now_and_then(|| state.to_owned());
    }

    pub fn step(&self) {
        self.bar.inc(1);
        let (done, steps) = (self.bar.position(), self.bar.length().unwrap_or(0));
        self.now_and_then(|| format!("{} of {} done", grouped(done), grouped(steps)));
    }

    fn now_and_then(&self, line: impl FnOnce() -> String) {
        let Some(Ok(mut last_line)) = self.last_line.as_ref().map(Mutex::lock) else { return };
        if last_line.elapsed() > BETWEEN_LINES {
            *last_line = Instant::now();
            say(&line());
        }
    }
}

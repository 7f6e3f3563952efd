//! Runs a batch of programs, and writes a record as each statement ends, so that a crash loses none.

use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;
use std::{fs, mem, process, thread};

use oracle_switch::{Mode, STACK_LIMIT, arm, disarm, take_reached};

use crate::context::{Context, OBSERVER, Shim};
use crate::coverage::{Interface, Recorder};
use crate::memory;
use crate::panics::{record_panics, take_panic};
use crate::text::Text;
use crate::wire::{Instruction, Limits, NO_OBSERVER, Orders, Reader, Record, Status, Step};

const TICK: u64 = 20;

/// Programs leak what they are lent. After this many bytes, the CLI starts a process for the rest.
const BYTES_FOR_A_PROCESS: u64 = 1 << 30;

/// The milliseconds that the running statement has left.
static TIME_LEFT: AtomicU64 = AtomicU64::new(u64::MAX);

pub fn run(shims: &'static [Option<Shim>], interface: Option<&'static Interface>) -> ! {
    let mut input = Vec::new();
    io::stdin().read_to_end(&mut input).expect("the CLI gives a file");
    record_panics();
    let worker = thread::Builder::new().stack_size(16 * STACK_LIMIT).spawn(move || {
        batch(Reader(input.leak()), shims, interface);
        process::exit(0);
    });
    let worker = worker.expect("there is room for a stack");
    // Ticks are counted, so a machine that is too busy to run this thread ends nothing.
    while TIME_LEFT.fetch_sub(TICK, Relaxed) > TICK && !worker.is_finished() {
        thread::sleep(Duration::from_millis(TICK));
    }
    let step =
        Step { kept: OBSERVER.load(Relaxed) as u64, ..Step::new(Status::OutOfTime, Vec::new()) };
    // The other thread may hold the lock of standard output. Both are one file.
    let _ = io::stderr().write_all(&Record::Step(step).encode());
    process::exit(0)
}

fn write(record: &Record) {
    let mut out = io::stdout().lock();
    // Apart from what was printed, since its buffer would split a record at a line's end.
    let written = out.flush().and_then(|()| io::stderr().write_all(&record.encode()));
    written.expect("the CLI gives a file");
}

fn batch(
    mut from: Reader<'static>,
    shims: &'static [Option<Shim>],
    interface: Option<&'static Interface>,
) {
    let orders = Orders::read(&mut from);
    let mut recorder = interface.and_then(|interface| Recorder::load(interface, &orders));
    let (mut context, mut allocated) = (Context::new(shims, orders.muted.clone()), 0);
    let mode = if orders.mutant == 0 { Mode::Trace } else { Mode::Mutant(orders.mutant) };
    while !from.0.is_empty() && allocated < BYTES_FOR_A_PROCESS {
        let (limits, mut program) = (Limits::read(&mut from), Reader(from.bytes()));
        context.begin_program(limits.items as usize);
        memory::allow(limits.bytes);
        recorder.iter().for_each(Recorder::begin);
        let (mut ran_changed_code, mut fuel) = (false, 0);
        while !program.0.is_empty() {
            let instruction = Instruction::read(&mut program);
            let mut step = execute(&instruction, mode, &limits, &mut context, &mut fuel);
            step.path.extend(
                step.reached.iter().filter(|probe| orders.traced.binary_search(probe).is_ok()),
            );
            step.reached.retain(|probe| orders.watched.binary_search(probe).is_ok());
            recorder.iter().for_each(|it| it.take_edges(&orders.watched, &mut step.reached));
            ran_changed_code |= !step.reached.is_empty();
            let is_last = !matches!(step.status, Status::Returned | Status::PassedOver);
            if is_last || instruction.call.is_none() {
                let mut files = Vec::new();
                clear(Path::new("."), &mut files);
                if !is_last && !files.is_empty() {
                    files.sort();
                    step.texts[0].1 = format!("leaves the files {{{}}}", files.join(", "));
                } else if let count = context.undropped()
                    && count != 0
                    && !is_last
                {
                    step.texts[0].1 =
                        format!("references left to the `Arc`s that it was given: {count}");
                }
                program.0 = &[];
            }
            write(&Record::Step(step));
        }
        let mut summary = recorder.as_mut().map(|it| it.end(ran_changed_code)).unwrap_or_default();
        let bytes = memory::take_allocated();
        allocated += bytes;
        summary.work = summary.work.max(fuel) + bytes / 64;
        write(&Record::Summary(summary));
    }
}

fn execute(
    instruction: &Instruction<'static>,
    mode: Mode,
    limits: &Limits,
    context: &mut Context,
    fuel: &mut u64,
) -> Step {
    TIME_LEFT.store(limits.milliseconds, Relaxed);
    OBSERVER.store(NO_OBSERVER, Relaxed);
    arm(mode, limits.fuel);
    let result = catch_unwind(AssertUnwindSafe(|| context.execute(instruction)));
    let (spent, mut reached) = (disarm(), Vec::new());
    TIME_LEFT.store(u64::MAX, Relaxed);
    take_reached(&mut reached);
    *fuel += spent.fuel;
    let texts = mem::replace(&mut context.text, Text::new()).finish(instruction.arguments);
    let panic = take_panic();
    let (status, texts) = match result {
        _ if spent.ran_dry => (Status::OutOfFuel, Vec::new()),
        Ok(true) => (Status::Returned, texts),
        Ok(false) => (Status::PassedOver, Vec::new()),
        Err(_) => {
            (Status::Panicked, vec![(NO_OBSERVER, panic.unwrap_or_else(|| "panicked".into()))])
        }
    };
    Step { kept: context.kept, reached, ..Step::new(status, texts) }
}

/// Empties a folder, and notes each file with a hash of its contents.
fn clear(folder: &Path, files: &mut Vec<String>) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        let name = path.strip_prefix(".").unwrap_or(&path);
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            files.push(format!("{name:?}"));
            clear(&path, files);
            let _ = fs::remove_dir(&path);
        } else {
            let contents =
                path.is_file().then(|| fs::read(&path).ok()).flatten().unwrap_or_default();
            let mut hasher = DefaultHasher::new();
            hasher.write(&contents);
            files.push(format!(
                "{name:?}: {} bytes #{:08x}",
                contents.len(),
                hasher.finish() as u32
            ));
            let _ = fs::remove_file(&path);
        }
    }
}

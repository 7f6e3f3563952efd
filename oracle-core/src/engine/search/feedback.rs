//! What a source may want to know of its cases, beyond whether they failed.

use std::fmt::{self, Write};
use std::sync::Arc;

use crate::call::activity::Activity;
#[cfg(feature = "switch")]
use crate::call::bracket::under;
use crate::call::case::Case;
use crate::engine::evaluate::fault::Fault;
use crate::engine::evaluate::{Answer, Evaluator};
use crate::engine::explain::Outcome;
use crate::sys::Death;
use crate::sys::coverage::{Recorder, Recording};
use crate::text::{Kind, Token, tokens};

/// A hash of one thing that a case did, such as giving a certain variant.
pub(crate) type Feature = u16;

pub(crate) const SHAPES: usize = 1 << Feature::BITS;

/// For each feature, whether some case has had it.
pub(crate) type Features = Vec<bool>;

/// How many pieces of an output's text are looked at.
const PIECES: usize = 48;

#[derive(Clone)]
pub(crate) enum Watch {
    /// Whether each case was accepted, and its features that are not among these.
    Outputs(Arc<Features>),
    /// The same, and what the code under test did. Its features follow those of the outputs.
    Coverage(Arc<Features>, &'static Recorder),
    /// Whether a side could not take the size of the input, which is no failure. And if asked, how
    /// large the input is seen to be, and how many steps it takes.
    Size { measures: bool, counts: bool, recorder: Option<&'static Recorder> },
}

#[derive(Clone, Debug)]
pub(crate) struct Feedback {
    pub index: u64,
    /// Some side gave a value that is not `Err`, `None` or `false`.
    pub is_accepted: bool,
    pub has_failed: bool,
    pub features: Vec<Feature>,
    pub recording: Recording,
}

/// What a watch has seen of some cases.
#[derive(Clone, Debug, Default)]
pub(crate) struct Watched {
    pub feedback: Vec<Feedback>,
    pub exhausted: Option<Death>,
    pub printed: Option<u64>,
    pub steps: u64,
}

impl Watch {
    /// Evaluates a case, and looks at it. False if it is not to count.
    #[inline(never)]
    pub(super) fn evaluate(
        &self,
        evaluator: &mut Evaluator,
        (case, input): (&Case, usize),
        texts: &dyn Fn() -> Vec<String>,
        watched: &mut Watched,
    ) -> bool {
        match self {
            Watch::Outputs(known) => {
                evaluator.evaluate(case, input);
                watched.feedback.push(feedback(evaluator, case, known));
            }
            Watch::Coverage(known, recorder) => {
                let record = |evaluator: &mut Evaluator, wants_operands| {
                    let mut run = || _ = evaluator.evaluate(case, input);
                    recorder.record(&known[SHAPES..], wants_operands, &mut run)
                };
                let mut recording = record(evaluator, false);
                // Only a second run counts. Which case fills a cache first is a matter of timing.
                if matches!(Outcome::of(evaluator), Outcome::Fails | Outcome::Dies) {
                    recording.features.clear();
                } else if !recording.features.is_empty() {
                    evaluator.clear();
                    recording = record(evaluator, true);
                }
                watched.feedback.push(Feedback { recording, ..feedback(evaluator, case, known) });
            }
            Watch::Size { measures, counts, recorder } => {
                let mut run = || _ = evaluator.evaluate(case, input);
                match recorder {
                    _ if !counts => run(),
                    Some(recorder) => watched.steps = recorder.count(&mut run),
                    #[cfg(feature = "switch")]
                    None => {
                        let usage = under(oracle_switch::Mode::Original, u64::MAX, run);
                        watched.steps = usage.fuel;
                        watched.exhausted = usage.ran_dry.then_some(Death::StackOverflow);
                    }
                    #[cfg(not(feature = "switch"))]
                    None => run(),
                }
                watched.printed = measures.then(|| size_of(&texts().join(" ")));
                let death = evaluator.last.faults.iter().find_map(exhaustion);
                watched.exhausted = watched.exhausted.or(death);
            }
        }
        watched.exhausted.is_none()
    }
}

/// The characters of its strings, and its other values.
fn size_of(text: &str) -> u64 {
    let size = |token: &Token| match token.kind {
        Kind::Str => token.chars().len() as u64,
        kind => u64::from(kind != Kind::Punct),
    };
    tokens(text).iter().map(size).sum()
}

fn exhaustion(fault: &Fault) -> Option<Death> {
    // In Python, JavaScript and Java it is an exception.
    let remote = fault.panic.as_ref().filter(|panic| panic.remote.is_some());
    let says =
        |words: &[&str]| remote.is_some_and(|it| words.iter().any(|w| it.message.contains(w)));
    match fault.key.death() {
        Some(death) => Some(death).filter(|death| death.is_exhaustion()),
        None if says(&["RecursionError", "call stack size", "StackOverflowError"]) => {
            Some(Death::StackOverflow)
        }
        None => says(&["MemoryError"]).then_some(Death::OutOfMemory),
    }
}

fn feedback(evaluator: &Evaluator, case: &Case, known: &Features) -> Feedback {
    let mut shape = ShapeWriter::new(known);
    let mut is_accepted = false;
    let last = &evaluator.last;
    // The sides agree, or there is a finding, so one output stands for all.
    if let (Some(Answer::Value(_)), None) = (last.answers.first(), &last.skipped) {
        let output = evaluator.outputs.output(evaluator.bank);
        let _cut_short =
            evaluator.heartbeat.guard(Activity::Handle, || write!(shape, "{output:?}"));
        is_accepted = !shape.is_refusal;
    }
    Feedback {
        index: case.index,
        is_accepted,
        has_failed: false,
        features: shape.features,
        recording: Recording::default(),
    }
}

/// Takes `Debug` text in the pieces in which it is written. A feature is a piece with the name
/// before it, where numbers and strings count only by their rough size.
struct ShapeWriter<'a> {
    known: &'a Features,
    features: Vec<Feature>,
    pieces: usize,
    name: u32,
    /// Inside a string, how long it is so far.
    string: Option<usize>,
    is_refusal: bool,
}

impl ShapeWriter<'_> {
    fn new(known: &Features) -> ShapeWriter<'_> {
        ShapeWriter {
            known,
            features: Vec::new(),
            pieces: 0,
            name: 0,
            string: None,
            is_refusal: false,
        }
    }

    fn add(&mut self, piece: u32) {
        let feature =
            ((self.name ^ piece.rotate_left(13)).wrapping_mul(0x9e37_79b1) >> 16) as Feature;
        if !self.known[usize::from(feature)] {
            self.features.push(feature);
        }
    }
}

fn hash(word: &[u8]) -> u32 {
    let (mut hash, mut at) = (0x811c_9dc5_u32, 0);
    while at < word.len() && at < 16 {
        hash = (hash ^ word[at] as u32).wrapping_mul(0x0100_0193);
        at += 1;
    }
    hash
}

impl Write for ShapeWriter<'_> {
    fn write_str(&mut self, piece: &str) -> fmt::Result {
        if self.pieces == 0 {
            self.is_refusal = matches!(piece, "Err" | "None" | "false");
        }
        self.pieces += 1;
        match (piece.as_bytes(), self.string) {
            ([b'"' | b'\''], None) => self.string = Some(0),
            ([b'"' | b'\''], Some(length)) => {
                self.add(length.min(2) as u32);
                self.string = None;
            }
            (bytes, Some(length)) => {
                // The first words of an error's message tell one error from another.
                if self.is_refusal && length == 0 && bytes.len() > 16 {
                    self.add(hash(&bytes[..12]));
                }
                self.string = Some(length + bytes.len());
            }
            ([b'0'], _) => self.add(3),
            (digits @ [b'0'..=b'9', ..], _) => self.add(4 + digits.len().ilog2()),
            (word @ [b'a'..=b'z' | b'A'..=b'Z', ..], _) => {
                let word = hash(word);
                self.add(word);
                self.name = word;
            }
            ([mark @ (b'-' | b',' | b']'), ..], _) => self.add(*mark as u32),
            _ => {}
        }
        if self.pieces < PIECES { Ok(()) } else { Err(fmt::Error) }
    }
}

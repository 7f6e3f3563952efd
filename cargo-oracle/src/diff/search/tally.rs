//! What the inputs of a call did.

use std::collections::HashSet;

use oracle_driver::wire::{ADDRESS, NO_OBSERVER, Status, UNSEEN};

use super::corpus::is_refusal;
use super::program::Program;
use super::runner::Transcript;

#[derive(Clone, Default)]
pub struct Tally {
    /// The cases on which both versions returned the same.
    pub agreed: u64,
    /// Of those, the ones that gave an `Err` or a `None`, and a value that could not be seen.
    pub refused: u64,
    pub unseen: u64,
    /// The cases on which both panicked, on which both died, and on which one took too much.
    pub panicked: u64,
    pub died: u64,
    pub exhausted: u64,
    /// The cases on which the versions differed, and then did not in the same way again.
    pub unsteady: u64,
    /// On some case both panicked, but only one from a check that a release build lacks.
    pub one_overflowed: bool,
    /// In each version, what was reached of all that is watched, by cases that were compared.
    pub reached: [HashSet<u64>; 2],
}

impl Tally {
    pub fn add(&mut self, other: &Self) {
        self.agreed += other.agreed;
        self.refused += other.refused;
        self.unseen += other.unseen;
        self.panicked += other.panicked;
        self.died += other.died;
        self.exhausted += other.exhausted;
        self.unsteady += other.unsteady;
        self.reached.iter_mut().zip(&other.reached).for_each(|(own, more)| own.extend(more));
    }

    pub fn tried(&self) -> u64 {
        self.agreed + self.panicked + self.died + self.exhausted + self.unsteady
    }

    pub fn ran_changed_code(&self) -> bool {
        self.reached.iter().any(|it| !it.is_empty())
    }

    pub fn note_reached(&mut self, transcripts: &[Transcript; 2], at: usize) {
        for (reached, transcript) in self.reached.iter_mut().zip(transcripts) {
            reached.extend(transcript.steps.get(at).into_iter().flat_map(|it| &it.0.reached));
        }
    }
}

fn is_overflow(panic: &str) -> bool {
    panic.contains(": attempt to ") && panic.ends_with(" with overflow")
}

/// Counts the first `agreed` steps of a program. What its end runs is counted with its last call.
pub fn count(
    tallies: &mut [Tally],
    program: &Program,
    transcripts: &[Transcript; 2],
    agreed: usize,
) {
    let mut last = None;
    for (at, (step, _)) in transcripts[1].steps[..agreed]
        .iter()
        .enumerate()
        .filter(|it| it.1.0.status != Status::PassedOver)
    {
        let statement = program.0.get(at);
        last = statement.map(|it| it.call).or(last);
        let Some(own) = last else { return };
        tallies[own].note_reached(transcripts, at);
        if step.status == Status::Panicked {
            let [old, new] =
                transcripts.each_ref().map(|it| is_overflow(&it.steps[at].0.texts[0].1));
            tallies[own].one_overflowed |= old != new;
            tallies[own].panicked += 1;
            continue;
        }
        for (observer, text) in step.texts.iter().filter(|_| statement.is_some()) {
            let tally = &mut tallies[if *observer == NO_OBSERVER { own } else { *observer }];
            tally.agreed += 1;
            tally.refused += u64::from(is_refusal(text));
            // An error may say by an address where it arose, and is a rejection all the same.
            let is_hidden = text.contains(ADDRESS) && !is_refusal(text);
            tally.unseen += u64::from(is_hidden || text.contains(UNSEEN));
        }
    }
}

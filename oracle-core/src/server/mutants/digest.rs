//! A digest of an output's `Debug` text, which sees the changes that a comparison lets through.

use std::fmt::{self, Write};
use std::hash::{DefaultHasher, Hasher};

use crate::call::activity::Activity;
use crate::engine::evaluate::evidence::describe;
use crate::engine::evaluate::input_maker::InputMaker;
use crate::engine::evaluate::{Answer, Evaluator};

pub(super) fn digest(maker: &InputMaker, evaluator: &Evaluator, side: usize) -> u64 {
    struct Digest(DefaultHasher);
    impl Write for Digest {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0.write(text.as_bytes());
            Ok(())
        }
    }
    let mut digest = Digest(DefaultHasher::new());
    if let Some(answer) = evaluator.last.answers.get(side) {
        let write = || match answer {
            Answer::Value(_) => writeln!(digest, "{:?}", evaluator.outputs.output(side)),
            _ => writeln!(digest, "{}", describe(maker, evaluator, side, 0, answer).text),
        };
        let _as_far_as_it_got = evaluator.heartbeat.guard(Activity::Handle, write);
    }
    digest.0.finish()
}

/// The same, of an output that has been printed.
pub(super) fn digest_of_text(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    [text, "\n"].iter().for_each(|part| hasher.write(part.as_bytes()));
    hasher.finish()
}

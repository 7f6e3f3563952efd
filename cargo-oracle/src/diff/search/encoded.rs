//! Inputs from the library's own encoders, since chance seldom makes what a decoder accepts.

use std::collections::BTreeSet;

use oracle_core::__cli::Leaf;
use oracle_driver::wire::Status;

use super::generate::Generator;
use super::given::returned_text;
use super::runner::run;
use super::{LARGE, Search};
use crate::error::Result;

/// The calls that the encoders share.
const CALLS: usize = 512;

impl Search<'_> {
    /// Nothing is compared here. An encoder that may reach a change is a target as well.
    pub(super) fn run_encoders(&mut self) -> Result<()> {
        let (plan, generator) = (self.plan, &mut self.generator);
        let encoders = Vec::from_iter(plan.encoders().filter(|&it| generator.is_usable[it]));
        let mut codes = BTreeSet::new();
        for &call in encoders.iter().cycle().take(CALLS) {
            let mut program = generator.program(call);
            program.0.iter_mut().for_each(|it| generator.tame(it, LARGE));
            codes.insert((program.encode(plan), program.0.iter().position(|it| it.call == call)));
        }
        let limits = |code: &[u8]| [self.limits(&Default::default(), code.len()); 2];
        let jobs = Vec::from_iter(codes.iter().map(|(code, _)| (&code[..], limits(code))));
        let mut texts = BTreeSet::new();
        for ((_, at), transcripts) in codes.iter().zip(run(&self.sides, &jobs, false)?) {
            let steps = transcripts.iter().filter_map(|it| Some(&it.steps.get((*at)?)?.0));
            let results = steps.filter(|it| it.status == Status::Returned);
            texts.extend(results.filter_map(|it| returned_text(&it.texts[0].1)));
        }
        self.generator.encoded = texts.into_iter().collect();
        Ok(())
    }
}

impl Generator<'_> {
    /// One time in `count`, what an encoder gave, if that can stand for `like`.
    pub(super) fn encoded(&mut self, like: &Leaf, count: usize) -> Option<Leaf> {
        let &Leaf::Text { is_utf8, .. } = like else { return None };
        if self.encoded.is_empty() || !self.one_in(count) {
            return None;
        }
        let value = self.encoded[self.values.below(self.encoded.len())].clone();
        (!is_utf8 || str::from_utf8(&value).is_ok()).then_some(Leaf::Text { is_utf8, value })
    }
}

//! What a suite does on its fixed inputs, in the few numbers that the gate locks.

mod line_ends;

use std::collections::BTreeSet;

use super::effect::{self, Effect, Examiner, Sign};
use crate::call::case::{Case, Origin};
use crate::engine::evaluate::input_maker::InputMaker;
use crate::protocol::mutants::{CasesProfile, ProfileRequest, Replayed, SuiteProfile, TextDigest};
use crate::text::{Kind, canonical, stable_hash, tokens};

/// Raise it when a seed comes to give other inputs, so that the gate does not blame that on the user.
const GENERATOR: u64 = 0;

impl TextDigest {
    /// The names of fields are left out, since renaming one changes no value.
    fn add(&mut self, texts: &[String]) {
        let mut bytes = self.0.to_le_bytes().to_vec();
        for text in texts {
            let (text, mut kept) = (canonical(text), 0);
            let tokens = if text.contains(" { ") { tokens(&text) } else { Vec::new() };
            // For each open bracket, whether it is a struct's.
            let mut open = Vec::new();
            for [before, token, after] in tokens.windows(3).map(|it| [it[0], it[1], it[2]]) {
                match token.kind {
                    Kind::Open => open.push(token.text == "{" && before.kind == Kind::Word),
                    Kind::Close => _ = open.pop(),
                    Kind::Word if after.text == ":" && open.last() == Some(&true) => {
                        bytes.extend(text[kept..token.start].bytes());
                        kept = token.end();
                    }
                    _ => {}
                }
            }
            bytes.extend(text[kept..].bytes().chain([0]));
        }
        self.0 = stable_hash(&bytes);
    }
}

impl CasesProfile {
    fn add(&mut self, maker: &mut InputMaker, case: &Case) {
        self.cases += 1;
        let Some(input) = maker.open(case) else {
            self.skipped += 1;
            return self.inputs.add(&[]);
        };
        self.inputs.add(&maker.texts(&*input, 0));
        let mut evaluator = maker.evaluator(&*input);
        let last = evaluator.evaluate(case, 0);
        self.skipped += u64::from(last.skipped.is_some());
        // Counted for each side, so one check may be there several times.
        for item in last.unevaluated.iter().map(|skip| skip.0).collect::<BTreeSet<_>>() {
            *self.skipped_by.entry(maker.harness.outline.items[item].name.clone()).or_default() +=
                1;
        }
        self.waived += u64::from(last.waived);
        self.waived += u64::from(maker.is_excused(&evaluator, case, &*input));
        let texts = effect::texts(maker, &evaluator);
        self.outputs.add(&texts);
        for (side, text) in maker.harness.sides.iter().zip(&texts).filter(|_| texts.len() > 1) {
            self.sides.entry(side.name.clone()).or_default().add(std::slice::from_ref(text));
        }
    }
}

impl SuiteProfile {
    pub(super) fn new() -> SuiteProfile {
        SuiteProfile { generator: GENERATOR, ..SuiteProfile::default() }
    }

    pub(super) fn add(&mut self, maker: &mut InputMaker, case: &Case, request: &ProfileRequest) {
        match &case.origin {
            Origin::Generated => self.generated.add(maker, case),
            Origin::Sample(_) if request.samples != Some(self.data.cases) => {
                self.data.add(maker, &line_ends::apply(request, case.clone(), &mut self.with_crlf));
            }
            Origin::Saved(file) => {
                self.saved.entry(file.shown_path.clone()).or_default().add(maker, case);
            }
            _ => {}
        }
    }
}

pub(super) fn of_witness(
    maker: &mut InputMaker,
    examiner: &Examiner,
    case: &Case,
) -> Option<Replayed> {
    let input = maker.open(case)?;
    let exam = examiner.examine(maker, maker.harness, case, &*input);
    let mut outputs = TextDigest::default();
    outputs.add(&effect::texts(maker, &exam.evaluator));
    let failed = exam.effect.signs().iter().filter_map(|sign| match sign {
        Sign::Check(check) => Some(check.clone()),
        _ => None,
    });
    Some(Replayed {
        failed: failed.collect(),
        is_missed: exam.effect == Effect::Changed,
        inputs: if case.is_example() { Vec::new() } else { maker.texts(&*input, 0) },
        outputs: outputs.to_string(),
    })
}

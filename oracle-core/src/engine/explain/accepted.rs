//! The causes that a person has accepted, at work in a run.

use super::{Known, Outcome, Seen};
use crate::call::case::{Case, Origin};
use crate::cause::Symptom;
use crate::cause::difference::Difference;
use crate::engine::evaluate::Evaluator;
use crate::engine::evaluate::fault::Key;
use crate::engine::evaluate::input_maker::InputMaker;
use crate::generate::Recipe;
use crate::report::{Cause, Problem};
use crate::store::accepted::{AcceptedCause, Example};
use crate::store::fingerprint;
use crate::suite::definition::InputBatch;
use crate::text::layout::shortened;
use crate::text::tokens;
use crate::vecs::CollectVec;

/// What the accepted causes make of a failing case.
pub(crate) enum Excuse {
    None,
    /// It has these, by their places in the file, and nothing else.
    Known(Vec<usize>),
    /// With them taken out it is this case, which fails in another way.
    Hides(Case),
}

/// What became of the accepted examples when they were run again.
#[derive(Default)]
pub(crate) struct Review {
    pub warnings: Vec<String>,
    pub problems: Vec<Problem>,
    /// Those that now panic, hang or fail a check.
    pub failing: Vec<(Origin, Recipe)>,
}

enum Standing {
    Holds(Symptom),
    Gone,
    Changed(Vec<String>),
    /// It panics, hangs, or fails a check.
    Fails,
    /// The lines under it are not true of it.
    Miswritten,
    Unchecked,
}

impl InputMaker<'_> {
    /// For the case that `evaluator` has just evaluated.
    pub fn excuse(
        &self,
        evaluator: &Evaluator,
        case: &Case,
        input: (&dyn InputBatch, usize),
    ) -> Excuse {
        if self.harness.accepted.is_empty()
            || !matches!(Outcome::of(evaluator), Outcome::Diverges(_))
        {
            return Excuse::None;
        }
        let (seen, heartbeat) = (self.seen(evaluator, case, input), &self.worker.heartbeat);
        let (inputs, in_hand) = (seen.inputs.clone(), heartbeat.cases());
        let explained =
            InputMaker::new(self.harness, self.worker).causes_of(seen, &self.accepted(), None);
        heartbeat.take_up(&in_hand);
        heartbeat.turn_to(case.index);
        match explained {
            Ok(causes) => Excuse::Known(causes),
            Err(seen) if seen.inputs == inputs => Excuse::None,
            Err(seen) => Excuse::Hides(seen.case),
        }
    }

    /// Whether the case just evaluated has accepted causes and nothing else.
    #[cfg(any(feature = "switch", feature = "fuzz"))]
    pub fn is_excused(&self, evaluator: &Evaluator, case: &Case, input: &dyn InputBatch) -> bool {
        matches!(self.excuse(evaluator, case, (input, 0)), Excuse::Known(_))
    }

    /// Whether it seems so, with no more runs. The reducer must not end at such a case.
    pub fn looks_accepted(
        &self,
        evaluator: &Evaluator,
        case: &Case,
        input: &dyn InputBatch,
    ) -> bool {
        !self.harness.accepted.is_empty() && {
            let seen = self.seen(evaluator, case, (input, 0));
            !seen.differences.is_empty()
                && seen.unexplained(&seen.matching(&self.accepted()), true).is_none()
        }
    }

    /// The symptoms in force: those that a review left standing, or else all.
    pub fn accepted(&self) -> Vec<Known> {
        let known = |(cause, symptom): &(usize, Symptom)| Known {
            cause: *cause,
            symptom: symptom.clone(),
            edges: Vec::new(),
        };
        let all = || {
            let causes = self.harness.accepted.iter().enumerate();
            let examples =
                causes.flat_map(|(at, cause)| cause.examples.iter().map(move |it| (at, it)));
            examples.map(|(at, example)| (at, self.renamed(example))).collect_vec()
        };
        self.harness.in_force.get_or_init(all).iter().map(known).collect_vec()
    }

    /// Runs each example. One that no longer differs as it did excuses nothing.
    pub fn review(&mut self) -> Review {
        let (harness, mut review, mut in_force) = (self.harness, Review::default(), Vec::new());
        let path = AcceptedCause::path(&harness.outline.id);
        for (at, AcceptedCause { id, reason, examples, .. }) in harness.accepted.iter().enumerate()
        {
            let (name, known) = (format!("the accepted cause `{id}` ({reason})"), in_force.len());
            let mut is_changed = false;
            for example in examples {
                let inputs = example.inputs.iter().map(|it| it.1.as_str()).collect_vec();
                let inputs = shortened(&inputs.join(", "), 200);
                match self.standing(example) {
                    Standing::Holds(symptom) => in_force.push((at, symptom)),
                    Standing::Gone => {}
                    Standing::Changed(now) => {
                        is_changed = true;
                        let what = format!(
                            "{name} differs in another way now: on {inputs} the outputs are {}",
                            shortened(&now.join(" and "), 400)
                        );
                        let cure =
                            format!("if that is meant, delete it from {path} and accept it again");
                        review.problems.push(Problem::new(Cause::Configuration, what, cure));
                    }
                    Standing::Fails => {
                        is_changed = true;
                        let recipe = Recipe::Parts(example.token.parts.clone());
                        review.failing.push((Origin::Sample(path.as_str().into()), recipe));
                    }
                    Standing::Miswritten => {
                        is_changed = true;
                        let what = format!(
                            "in {path}, {name} has a `when` or `differs` line that is not true of its example {inputs}"
                        );
                        let cure = "mend that line, or delete the cause and accept it again";
                        review.problems.push(Problem::new(Cause::Configuration, what, cure));
                    }
                    Standing::Unchecked => {
                        in_force.push((at, self.renamed(example)));
                        review.warnings.push(format!("{name} may be gone, since its example {inputs} can no longer be run; delete it from {path} to see"));
                    }
                }
            }
            if in_force.len() == known && !is_changed {
                review.warnings.push(format!("{name} is gone; delete it from {path}"));
            }
        }
        let _an_earlier_search_has = harness.in_force.set(in_force);
        review
    }

    fn standing(&mut self, example: &Example) -> Standing {
        let (parts, count) = (&example.token.parts, self.harness.outline.arguments.len());
        let case =
            Case { index: 0, origin: Origin::Generated, recipe: Recipe::Parts(parts.clone()) };
        let seen = (parts.len() == count).then(|| self.run(&case, None)).flatten();
        let Some(Seen { outcome, outputs, mut differences, inputs, facts, .. }) = seen else {
            return Standing::Unchecked;
        };
        let fields = renamed_fields(example, &inputs);
        if fingerprint(parts, &inputs) != example.token.fingerprint && fields.is_empty() {
            return Standing::Unchecked;
        }
        let pairs = match outcome {
            Outcome::Diverges(Key::Divergence { pairs, .. }) => pairs,
            Outcome::Agrees => return Standing::Gone,
            Outcome::Fails | Outcome::Dies => return Standing::Fails,
            _ => return Standing::Unchecked,
        };
        // Such as a time that the comparison leaves out.
        let again = self.run(&case, None).map(|it| it.differences).unwrap_or_default();
        differences.retain(|it| again.contains(it));
        let then = example.outputs.iter().map(|output| output.1.clone()).collect_vec();
        let before =
            if then.len() == outputs.len() { Difference::all(&then, &pairs) } else { Vec::new() };
        // The same values at another place are a field that was renamed or moved. A place that is
        // missing belonged to another cause, which has been mended.
        let mut symptom = self.renamed(example);
        for subject in symptom.when.iter_mut().map(|condition| &mut condition.subject) {
            let Some((argument, field)) = subject.split_once('.') else { continue };
            if let Some((_, now)) = fields.iter().find(|it| it.0 == field) {
                *subject = format!("{argument}.{now}");
            }
        }
        if !symptom.admits(&facts)
            || !(before.is_empty() || before.iter().any(|it| symptom.fits(it)))
        {
            return Standing::Miswritten;
        }
        let old_places = symptom.differs.iter().map(|it| it.place.clone()).collect_vec();
        for now in &differences {
            let alike = || before.iter().filter(|then| then.values == now.values);
            let Some(then) = alike().find(|then| then.place == now.place).or(alike().next()) else {
                return Standing::Changed(outputs);
            };
            if let Some(at) = old_places.iter().position(|place| *place == then.place) {
                symptom.differs[at].place.clone_from(&now.place);
            }
        }
        match differences.iter().any(|now| symptom.at(&now.place).is_some()) {
            true => Standing::Holds(symptom),
            false => Standing::Gone,
        }
    }

    /// Its symptom, with the names that the arguments have now.
    fn renamed(&self, example: &Example) -> Symptom {
        let (arguments, mut symptom) = (&self.harness.outline.arguments, example.symptom.clone());
        for subject in symptom.when.iter_mut().map(|condition| &mut condition.subject) {
            let end = subject.find('.').unwrap_or(subject.len());
            let place = example.inputs.iter().position(|input| input.0 == subject[..end]);
            if let Some(now) = place.and_then(|place| arguments.get(place))
                && arguments.iter().all(|argument| argument.name != &subject[..end])
            {
                subject.replace_range(..end, now.name);
            }
        }
        symptom
    }
}

/// The old and the new name of each field of the input. There are none if anything else has changed.
fn renamed_fields(example: &Example, inputs: &[String]) -> Vec<(String, String)> {
    let then = Vec::from_iter(example.inputs.iter().map(|it| &*it.1)).join(",");
    let now = inputs.join(",");
    let (then, now, mut fields) = (tokens(&then), tokens(&now), Vec::new());
    for (at, (old, new)) in
        then.iter().zip(&now).enumerate().filter(|(_, it)| it.0.text != it.1.text)
    {
        if then.len() != now.len() || now.get(at + 1).is_none_or(|it| it.text != ":") {
            return Vec::new();
        }
        fields.push((old.text.to_owned(), new.text.to_owned()));
    }
    fields
}

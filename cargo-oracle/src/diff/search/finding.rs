//! A difference as a report has it.

use oracle_driver::wire::{Status, Step};

use super::judge::{Mismatch, without_paths};
use super::print::print;
use super::triage::Case;
use super::{Finding, Search};
use crate::diff::calls::{NUMBER, Role};
use crate::diff::change::{NEW, OLD};
use crate::report::Difference;

const OPAQUE: &str = " { .. }";

/// The numbers of an enum's variants are shown only if they are all that differs.
fn with_numbers(texts: [String; 2]) -> [String; 2] {
    let without = texts.each_ref().map(|it| it.split(NUMBER).step_by(2).collect::<String>());
    if without[OLD] == without[NEW] { texts.map(|it| it.replace(NUMBER, "")) } else { without }
}

impl Search<'_> {
    /// A value with no public part says more in its own words.
    fn own_text(&self, step: &Step, text: &str) -> String {
        let role = |it: &&(usize, String)| self.plan.calls[it.0].role;
        let said = step
            .texts
            .iter()
            .skip(1)
            .take(2)
            .filter(|it| role(it) <= Role::Debug && it.1.len() < 200)
            .max_by_key(role);
        match (text.split_once(OPAQUE), said) {
            (Some((before, after)), Some(said))
                if !after.contains(OPAQUE) && role(&said) == Role::Debug =>
            {
                format!(
                    "{}{}{after}",
                    before.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_'),
                    said.1
                )
            }
            (Some((before, after)), Some(said)) if !after.contains(OPAQUE) => {
                format!("{before}({}){after}", said.1)
            }
            _ => text.to_owned(),
        }
    }

    pub(super) fn finding(&self, case: &Case) -> Finding {
        let (Mismatch { at, observer, gravity, .. }, is_call) =
            (case.mismatch, case.mismatch.at < case.program.0.len());
        let (steps, texts) = (case.transcripts.each_ref().map(|it| &it.steps[at]), case.texts());
        let prints_alike = steps[OLD].1 == steps[NEW].1;
        let [old, new] = with_numbers([OLD, NEW].map(|version| {
            let ((step, printed), text) = (steps[version], texts[version]);
            let text = match (step.status, observer) {
                (Status::OutOfFuel | Status::OutOfTime, _) => {
                    "(does not finish, or recurses too deeply)".into()
                }
                (Status::OutOfMemory, _) => "(runs out of memory)".into(),
                (Status::PassedOver, _) => "(is not called)".into(),
                (_, Some(it)) => format!(
                    "{}, for which `{}` gives {text}",
                    step.texts[0].1, self.plan.calls[it].name
                ),
                _ if !is_call && text.is_empty() => "(all is dropped)".into(),
                _ => self.own_text(step, text),
            };
            let printed =
                if prints_alike { String::new() } else { format!(", and prints {printed:?}") };
            without_paths(&(text + &printed), &self.sides[version])
        }));
        let is_plain = steps[OLD].0.status == Status::Returned
            && observer.is_none()
            && is_call
            && prints_alike;
        let printed = print(&case.program, self.plan, is_plain.then_some(&old));
        let (arguments, inputs) = printed.arguments.into_iter().unzip();
        Finding {
            call: case.blamed(),
            gravity,
            difference: Difference { arguments, inputs, code: Some(printed.code), old, new },
        }
    }
}

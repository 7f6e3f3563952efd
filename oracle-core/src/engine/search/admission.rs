//! Cases that can't be run: those with no input, and stored ones whose input has changed.

use super::tally::Tally;
use crate::call::case::{Case, Origin};
use crate::engine::evaluate::Skip;
use crate::engine::evaluate::input_maker::InputMaker;
use crate::generate::{Recipe, Rejection};
use crate::report::{Cause, Problem};
use crate::store::fingerprint;
use crate::suite::definition::InputBatch;
use crate::suite::outline::Outline;

/// Whether a saved or replayed case still gives the input that it was stored for.
pub(crate) fn is_as_meant(
    maker: &InputMaker,
    (inputs, input): (&dyn InputBatch, usize),
    case: &Case,
    tally: &mut Tally,
) -> bool {
    let (parts, expected) = match (&case.recipe, &case.origin) {
        (Recipe::Parts(parts), Origin::Saved(saved)) => {
            (parts, fingerprint(parts, &saved.kept.texts()))
        }
        (Recipe::Parts(parts), Origin::Replay(expected)) => (parts, *expected),
        _ => return true,
    };
    let texts = maker.texts(inputs, input);
    let is_same = fingerprint(parts, &texts) == expected;
    if !is_same {
        let why =
            format!("its generator or `Debug` has changed, and now gives {}", texts.join(", "));
        reject(case, Rejection::Broken(why.into()), tally);
    }
    is_same
}

/// Sees that an input is as it was before it was evaluated, when it printed as `before`.
pub(crate) fn note_change(
    maker: &InputMaker,
    (inputs, input): (&dyn InputBatch, usize),
    before: &str,
    tally: &mut Tally,
) {
    let after = maker.texts(inputs, input).join(", ");
    if after != before {
        tally.problem(Problem::new(
            Cause::ChangedInput,
            format!("an input was changed through a shared reference, so later calls and checks did not get the original: {before} became {after}"),
            "take the argument by value or by `&mut`, so that each call gets a copy",
        ));
    }
}

/// Counts a case that has no input, and says what is wrong if it should have had one.
pub(crate) fn reject(case: &Case, rejection: Rejection, tally: &mut Tally) {
    let why: String = match (rejection, &case.origin) {
        (Rejection::Skipped(why), Origin::Generated | Origin::Fuzzed(_)) => {
            return tally.skip(&Skip::Reason(why.reason().into()));
        }
        (Rejection::Skipped(why), _) => format!("its generator has changed: {}", why.reason()),
        (Rejection::Broken(why), _) => why.into(),
    };
    tally.skip(&Skip::Reason("the input could not be made".into()));
    tally.problem(match &case.origin {
        Origin::Saved(saved) => saved.unloadable(&why),
        Origin::Sample(place) => crate::store::data::bad_sample(place, &why),
        Origin::Replay(_) => Problem::new(
            Cause::Replay,
            format!("the token in ORACLE_REPLAY no longer gives its input: {why}"),
            "replay it on the code that printed it, or write the input down as an `#[example]`",
        ),
        Origin::Generated | Origin::Fuzzed(_) | Origin::Example(_) => Problem::new(
            Cause::Generator,
            format!("an input could not be made: {why}"),
            "mend the attribute or the generator, which must give a value or an `Err` for any bytes",
        ),
    });
}

/// Outputs were taken to agree by a `Debug` text that may leave something out, for the reason `gap`.
pub(crate) fn hidden_field(outline: &Outline, gap: &str) -> Problem {
    let what =
        format!("outputs were compared by their `Debug` text, which may hide a difference: {gap}");
    let cure = match (&outline.interface, outline.source) {
        (Some(_), _) => {
            "derive `Debug` or `Serialize` with no field skipped, or have the method return the fields"
        }
        (None, "") => "derive `Debug`, or say what agreeing means with `compare`",
        (None, _) => {
            "derive `Debug` there or `Serialize` on the output, with no field skipped, or give the fields to compare with `#[normalize]` in a `#[suite]`"
        }
    };
    Problem::new(Cause::HiddenField, what, cure)
}
